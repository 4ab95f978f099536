// Keys, focus, zoom, retries and the timer of the players' pages. Every form works without this file.
import { $, on } from "./dom.js";
import { guardNewScreen, isTyping } from "./repeats.js";

const retry = $("#retry");
const GUIDE_LINK = "[hx-target='#sheet-body']";
let lastChoice, ticking, focusing;

on("htmx:afterSwap", (event) => {
  if (event.target.id === "stage" || lastChoice?.matches(GUIDE_LINK)) retry.hidden = true;
  if (event.target.id === "sheet-body") {
    $("#sheet").showModal();
    return guardNewScreen();
  }
  focusNewScreen(guardNewScreen());
  startTimer();
});

// A screen reader reads what gets the focus, and a repeated key would cut it short.
function focusNewScreen(keyIgnoredMs) {
  const focus = () => ($("[data-focus-first]") ?? $("[data-focus]"))?.focus({ preventScroll: true });
  clearTimeout(focusing);
  if (!keyIgnoredMs || $("[data-focus-first]")) return focus();
  focusing = setTimeout(() => document.activeElement === document.body && focus(), keyIgnoredMs);
}

on("click", (event) => {
  if (event.target.matches("#sheet, #sheet .close")) {
    $("#sheet").close();
    return guardNewScreen();
  }
  if (event.target.closest(".lens, .zoom")) return zoom(event);
  const choice = event.target.closest("#stage :is(button, a)");
  if (!choice || $("form.htmx-request")) return;
  if (!retry.hidden && choice.matches(GUIDE_LINK)) return; // An answer may still wait to be sent.
  lastChoice?.classList.remove("chosen");
  (lastChoice = choice).classList.add("chosen");
});

on("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if ($("#sheet").open || isTyping(event)) return;
  if (/^\d$/.test(event.key)) document.querySelectorAll(".labels [name=label]")[(+event.key + 9) % 10]?.click();
  if (event.key === "Enter" && event.target.matches("[data-focus], body:has([data-focus])")) $(".primary")?.click();
});

// The server counts a repeated answer only once, so trying again is always safe.
for (const failure of ["htmx:sendError", "htmx:timeout", "htmx:responseError"]) {
  on(failure, ({ detail }) => {
    if (detail.xhr.status === 403) location.reload(); // The form's CSRF token is out of date.
    if (detail.xhr.status === 404) location.assign("/"); // The game is gone.
    retry.hidden = false;
    retry.querySelector("button").focus();
  });
}
const tryAgain = () => retry.hidden || (lastChoice?.isConnected ? lastChoice.click() : location.reload());
retry.querySelector("button").addEventListener("click", tryAgain);
window.addEventListener("online", tryAgain);

function zoom({ target, clientX, clientY }) {
  const lens = $(".lens");
  const box = lens.getBoundingClientRect();
  const zoomed = lens.classList.toggle("zoomed");
  $(".zoom").setAttribute("aria-pressed", zoomed);
  lens.tabIndex = zoomed ? 0 : -1; // With the focus, the arrow keys move the picture.
  // Keep the spot that was tapped in its place.
  const [x, y] = lens.contains(target) ? [(clientX - box.x) / box.width, (clientY - box.y) / box.height] : [0.5, 0.5];
  lens.scrollTo((lens.scrollWidth - box.width) * x, (lens.scrollHeight - box.height) * y);
}

// The timer is only a display. The server keeps the time, and closes the round a second after its end.
function startTimer() {
  clearInterval(ticking);
  const timer = $(".timer");
  if (!timer) return;
  const end = Date.now() + +timer.dataset.left; // performance.now() stops while a phone sleeps.
  ticking = setInterval(() => {
    const left = end - Date.now();
    timer.textContent = Math.max(0, Math.ceil(left / 1000));
    timer.classList.toggle("low", left < 5000);
    if (left > -1100) return;
    clearInterval(ticking);
    htmx.ajax("GET", $("form.card").action, "#stage");
  }, 100);
}
startTimer();
