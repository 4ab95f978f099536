// A picture or a recording that does not load is reported as broken only if its host serves others.
// Otherwise the host may be down, so the card says that it is waiting and keeps trying.
import { $, on } from "./dom.js";

const MEDIA = ".picture, .item .recording";
const SECOND_TRY_MS = 500;
const OUTAGE_TRY_MS = 3000;
const failedOnce = new WeakSet(); // These have failed once while their host was up.
let lastPicture; // The address of the latest one that loaded.
let mayLackCodec = false; // A recording arrived and did not play, and none has played since.

async function failed(media) {
  const isLinked = new URL(media.src).origin !== location.origin;
  const reply = isLinked ? null : await askSite(media.src);
  const isUp = isLinked ? await hostSendsAnother(media.src) : reply?.headers.has("Gwap-Media");
  if (!media.isConnected) return;
  const isUnplayable = media.matches(".recording") && reply?.ok;
  const itsOwnFault = isUp && !(isUnplayable && mayLackCodec);
  const report = $("[value=broken]");
  if (itsOwnFault && failedOnce.has(media) && report) {
    mayLackCodec ||= isUnplayable;
    return report.click();
  }
  const secondTry = itsOwnFault && !failedOnce.has(media);
  if (itsOwnFault) failedOnce.add(media);
  else failedOnce.delete(media);
  if (!secondTry) showWaiting(media, true);
  setTimeout(() => media.isConnected && (media.src = media.src), secondTry ? SECOND_TRY_MS : OUTAGE_TRY_MS);
}

function askSite(address) {
  return fetch(address, { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout?.(15000) }).catch(() => null);
}

// A script cannot read another site's replies, so the host is tested by loading another of its pictures.
async function hostSendsAnother(address) {
  const known = [$(".next-picture")?.src, lastPicture].filter((other) => other && other !== address);
  const onHost = known.map((other) => new URL(other)).filter((url) => url.origin === new URL(address).origin);
  return (await Promise.all(onHost.map(loadsAfresh))).includes(true);
}

function loadsAfresh(url) {
  url.searchParams.set("gwap", Date.now()); // A copy in the browser's cache would prove nothing.
  return new Promise((resolve) => {
    Object.assign(new Image(), { onload: () => resolve(true), onerror: () => resolve(false), src: url });
  });
}

function showWaiting(media, waiting) {
  media.classList.toggle("waiting", waiting);
  $(".not-loaded").hidden = !$(".item .waiting");
}

function loaded(media) {
  if (media.matches(".picture")) lastPicture = media.src;
  else mayLackCodec = false;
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
  if (media.naturalWidth) loaded(media);
  else if (media.error || media.complete) failed(media);
}
