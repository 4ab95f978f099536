// Stops a form from being sent twice. The server would ignore the repeat, but the browser would drop
// the first reply, which may show a new API key, and would upload a file again.
{
  const REPEAT_MILLISECONDS = 2000; // After this, a post that was stopped can be sent again.
  let sentAt = -Infinity;
  document.addEventListener("submit", (event) => {
    if (event.defaultPrevented || event.target.method !== "post") return;
    if (event.timeStamp - sentAt < REPEAT_MILLISECONDS) event.preventDefault();
    else sentAt = event.timeStamp;
  });

  // On a quick site, the second click of a double click lands on the next page's button.
  document.addEventListener("click", (event) => {
    const button = event.target.closest("button, input");
    if (event.detail > 1 && button?.type === "submit" && button.form) event.preventDefault();
  });
}
