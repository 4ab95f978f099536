// Reloads a page that waits for a job, once the site has something new to show. A blind reload
// would end on the browser's error page if the network dropped, and would clear the messages.
{
  const POLL_MILLISECONDS = 1500;
  const wordsOf = (page) => page.getElementById("content")?.textContent;
  const shown = wordsOf(document);

  async function hasNews() {
    const reply = await fetch(location.href);
    if (reply.status >= 500) return false;
    return wordsOf(new DOMParser().parseFromString(await reply.text(), "text/html")) !== shown;
  }

  async function poll() {
    if (await hasNews().catch(() => false)) location.reload();
    else setTimeout(poll, POLL_MILLISECONDS);
  }
  setTimeout(poll, POLL_MILLISECONDS);
}
