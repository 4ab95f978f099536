// The server does a repeated post once. This keeps the browser on the first reply, which may hold
// a new key, and spares it sending a file twice.
{
  const REPEAT_MILLISECONDS = 2000; // after that, a post that was stopped can be sent again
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
