const upload = document.getElementById("upload");
upload?.addEventListener("change", ({ target }) => {
  const { limit, tooLarge } = target.dataset;
  target.setCustomValidity(target.files[0]?.size > Number(limit) ? tooLarge : "");
});
upload?.addEventListener("submit", () => (document.getElementById("sending").hidden = false));
upload?.addEventListener("unsent", () => (document.getElementById("sending").hidden = true));

// Only the bar is replaced while the job runs, so that the keyboard's focus stays where it is.
async function follow(delay) {
  await new Promise((resolve) => setTimeout(resolve, delay));
  const html = await fetch(location.href)
    .then((reply) => (reply.status < 500 ? reply.text() : null))
    .catch(() => null);
  if (html !== null) {
    const working = new DOMParser().parseFromString(html, "text/html").getElementById("working");
    if (!working) return location.reload();
    document.getElementById("working").replaceWith(working);
  }
  follow(1000);
}
if (document.getElementById("working")) follow(400);
