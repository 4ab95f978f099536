// A key presses the button or link that names it in data-key. Answers get the digits.
// Keys work only in a .desk, which shows them.
const answers = document.querySelectorAll(".answer :is(button[name], label)");
[...answers].slice(0, 10).forEach((answer, index) => (answer.dataset.key = (index + 1) % 10));
// On a phone the tabs fill the first screen, and each task would need a scroll.
if (!document.querySelector(".messagelist")) {
  document.querySelector(".desk")?.scrollIntoView({ block: "nearest" });
}
// A text box gets the focus. Otherwise the letters of a word would press buttons.
document.querySelector(".desk .answer [data-focus-first]")?.focus();

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=checkbox]), textarea, select")) return;
  const key = CSS.escape(event.key.toLowerCase());
  const control = document.querySelector(`.desk [data-key="${key}"]`);
  if (!control || control.ariaDisabled) return;
  control.click();
  control.control?.focus(); // With the focus on a tick box, Enter sends the form.
});

// The second half of a double press would decide a task that nobody has seen. It can arrive while
// the next page loads, or just after that page shows, so the controls are locked at both times.
const MILLISECONDS_TO_SEE = 400;
const MILLISECONDS_TO_RETRY = 3000; // A post that hangs or is stopped leaves this page in place.
const controls = document.querySelectorAll("[data-key], .answer button");
const lock = () => controls.forEach((control) => (control.ariaDisabled = "true"));
const unlock = () => controls.forEach((control) => (control.ariaDisabled = null));
const unlockOnceSeen = () => setTimeout(unlock, MILLISECONDS_TO_SEE);

lock();
unlockOnceSeen();
window.addEventListener("pageshow", ({ persisted }) => persisted && unlockOnceSeen());
document.addEventListener("submit", () => {
  lock();
  setTimeout(unlock, MILLISECONDS_TO_RETRY);
});
document.addEventListener("unsent", unlock);
document.addEventListener("click", (event) => {
  if (event.target.closest("[aria-disabled]")) event.preventDefault();
});
