// Sends a plain form once, and only when the site answers. Forms that htmx sends are left to it.
//
// The server would ignore a repeat, but the browser would drop the first reply, which may show a new
// API key, and would upload a file again. A post that cannot arrive would replace the page, and all
// that was typed in it, with the browser's error page.
{
  const REPEAT_MILLISECONDS = 2000; // After this, a post that was stopped can be sent again.
  const PATIENCE_MILLISECONDS = 15000;
  const ownAddress = document.currentScript.src; // The site serves it without the database.
  let sentAt = -Infinity;
  let checking = false;
  let siteHasAnswered = false;

  document.addEventListener("submit", async (event) => {
    if (siteHasAnswered) return void (sentAt = event.timeStamp);
    const { target: form, submitter } = event;
    const notice = document.getElementById("unreachable");
    notice?.setAttribute("hidden", "");
    if (event.defaultPrevented || form.method !== "post") return;
    if (!AbortSignal.timeout) return; // Safari before 16 could hold a form back, but never send it.
    event.preventDefault();
    if (checking || event.timeStamp - sentAt < REPEAT_MILLISECONDS) return;

    checking = true;
    form.classList.add("checking");
    const answers = await siteAnswers();
    form.classList.remove("checking");
    checking = false;
    if (answers) return send(form, submitter);
    notice.hidden = false;
    notice.animate({ opacity: [0, 1] }, 400); // A second failure must not look like a dead button.
    notice.onclick = () => (notice.hidden = true);
    form.dispatchEvent(new Event("unsent", { bubbles: true }));
  });

  function siteAnswers() {
    const signal = AbortSignal.timeout(PATIENCE_MILLISECONDS);
    return fetch(ownAddress, { method: "HEAD", cache: "no-store", signal }).then(
      (reply) => reply.status < 500, // A proxy replies 502 for a site that is down.
      () => false,
    );
  }

  function send(form, submitter) {
    siteHasAnswered = true;
    form.requestSubmit(submitter);
    siteHasAnswered = false;
  }

  // On a quick site, the second click of a double click lands on the next page's button.
  document.addEventListener("click", (event) => {
    const button = event.target.closest("button, input");
    const isPlain = button?.type === "submit" && button.form?.matches(":not([hx-post], [hx-get])");
    if (event.detail > 1 && isPlain) event.preventDefault();
  });
}
