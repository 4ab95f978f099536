// A double tap, or a key that is pressed twice, does a thing once.
//
// A press is a repeat if it is on the same spot or key as the one that has just changed the screen.
// Any other press counts at once, however early it comes.
import { $, on } from "./dom.js";

const DOUBLE_TAP_MS = 500; // Counted from the first press.
const REACTION_MS = 200; // Counted from the new screen, in case the reply was slow.
const SAME_SPOT_PX = 32;

// The shield covers the spot that was tapped, so that an automated browser waits and loses no click.
const shield = Object.assign(document.createElement("div"), { id: "shield" });
const note = $("#repeated");
let lastPress, uncovering, hidingNote;
let guardedUntil = 0;

export const isTyping = ({ target }) => target.matches("input:not([type=checkbox]), textarea");

// Returns the milliseconds for which the last key is ignored, or 0 after a tap.
export function guardNewScreen() {
  if (!lastPress) return 0;
  const now = performance.now();
  guardedUntil = Math.max(lastPress.timeStamp + DOUBLE_TAP_MS, now + REACTION_MS);
  if (lastPress.key) return guardedUntil - now;
  const { clientX: x, clientY: y } = lastPress;
  Object.assign(shield.style, { left: `${x}px`, top: `${y}px`, padding: `${SAME_SPOT_PX}px` });
  ($("dialog[open]") ?? document.body).append(shield);
  clearTimeout(uncovering);
  uncovering = setTimeout(endGuard, guardedUntil - now);
  return 0;
}

function endGuard() {
  guardedUntil = 0;
  clearTimeout(uncovering);
  shield.remove();
}

function isRepeat(press) {
  if (press.target === shield) return true;
  if (press.timeStamp >= guardedUntil || press.key !== lastPress.key) return false;
  const distance = Math.hypot(press.clientX - lastPress.clientX, press.clientY - lastPress.clientY);
  return Boolean(press.key) || distance < SAME_SPOT_PX;
}

function takeOrIgnore(press) {
  if (!isRepeat(press)) {
    lastPress = press;
    return endGuard();
  }
  press.preventDefault();
  press.stopImmediatePropagation();
  // A quick player may have meant the press, and must see that it was ignored.
  note.hidden = false;
  clearTimeout(hidingNote);
  hidingNote = setTimeout(() => (note.hidden = true), 1500);
}

// A click without `detail` comes from a key, which was judged already, or from a script.
on("click", (event) => event.detail && takeOrIgnore(event));
on("keydown", (event) => {
  if (event.key !== "Enter" && (isTyping(event) || !/^[\d ]$/.test(event.key))) return;
  if (!event.repeat) takeOrIgnore(event);
  else if (event.key === "Enter") event.preventDefault(); // Held down, it would send form after form.
});
on("input", endGuard); // A player who types has seen the new card.
