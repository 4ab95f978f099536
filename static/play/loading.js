// A picture or a recording that does not load is reported only if the fault is its own.
// In an outage the card waits, says so, and keeps trying.
import { $, on } from "./dom.js";

const MEDIA = ".picture, .item .recording";
const SECOND_TRY_MS = 500;
const OUTAGE_TRY_MS = 3000;
const suspects = new WeakSet(); // They have failed once while the site answered.
const failingKinds = new Set(); // Of elements, from a failure until one of that kind loads.

async function failed(media) {
  const itsOwnFault = (await siteAnswersFor(media)) && !(await othersFailToo(media));
  if (!media.isConnected) return;
  const report = $("[value=broken]");
  if (itsOwnFault && suspects.has(media) && report) {
    failingKinds.add(media.tagName);
    return report.click();
  }
  const secondTry = itsOwnFault && !suspects.has(media);
  if (itsOwnFault) suspects.add(media);
  else suspects.delete(media);
  if (!secondTry) showWaiting(media, true);
  setTimeout(() => media.isConnected && (media.src = media.src), secondTry ? SECOND_TRY_MS : OUTAGE_TRY_MS);
}

// Whether the site sends the file, or says that it has none. A page in its place is a proxy's.
async function siteAnswersFor(media) {
  const isLinked = new URL(media.src).origin !== location.origin; // Its host cannot be asked.
  const address = isLinked ? $("link[rel=icon]").href : media.src;
  try {
    const reply = await fetch(address, { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(15000) });
    return reply.status === 404 || (reply.ok && !reply.headers.get("Content-Type")?.startsWith("text/html"));
  } catch {
    return false;
  }
}

// A lost folder, or a linked host that is down, fails the neighbouring cards as well.
async function othersFailToo(media) {
  if (failingKinds.has(media.tagName)) return true;
  const next = $(".next-picture")?.src;
  if (!next || next === media.src) return false;
  const nextFails = await new Promise((resolve) => {
    Object.assign(new Image(), { onload: () => resolve(false), onerror: () => resolve(true), src: next });
  });
  if (nextFails) failingKinds.add("IMG");
  return nextFails;
}

function showWaiting(media, waiting) {
  media.classList.toggle("waiting", waiting);
  $(".not-loaded").hidden = !$(".item .waiting");
}

function loaded(media) {
  failingKinds.delete(media.tagName);
  showWaiting(media, false);
}

on("error", ({ target }) => target.matches?.(MEDIA) && failed(target));
on("load", ({ target }) => target.matches?.(MEDIA) && loaded(target));
on("loadedmetadata", ({ target }) => {
  // A browser that lacks a video's codec may play its sound alone.
  if (target.matches(".item video") && !target.videoWidth) failed(target);
  else if (target.matches(MEDIA)) loaded(target);
});
for (const media of document.querySelectorAll(MEDIA)) {
  if (media.error || (media.complete && !media.naturalWidth)) failed(media);
}
