// Shows only the settings of the chosen rule and kind of question, and those that hold an error.
document.addEventListener("DOMContentLoaded", () => {
  const uses = (option) => option.dataset.uses.split(" ").filter(Boolean);
  for (const select of document.querySelectorAll("select:has([data-uses])")) {
    const show = () => {
      const wanted = uses(select.selectedOptions[0]);
      for (const name of [...select.options].flatMap(uses)) {
        const row = select.form.querySelector(`.form-row.field-${name}`);
        row?.classList.toggle("hidden", !wanted.includes(name) && !row.querySelector(".errorlist"));
      }
    };
    select.addEventListener("change", show);
    show();
  }
});

// Asks the server what the settings mean, and keeps the number, delta and threshold in step.
document.addEventListener("DOMContentLoaded", () => {
  const agreeing = document.querySelector("[data-meaning]");
  const words = document.querySelector("#meaning");
  const form = agreeing.form;
  let asking, numberLeads = false;

  form.addEventListener("input", async ({ target }) => {
    if (!target.matches("select, [type=number], [type=checkbox]")) return;
    if (["agreeing", "delta", "threshold"].includes(target.name)) numberLeads = target === agreeing;
    const address = new URL(agreeing.dataset.meaning, location);
    for (const field of form.querySelectorAll(":is(select, [type=number], [type=checkbox]):not([name^=labels-])")) {
      address.searchParams.set(field.name, field.type === "checkbox" ? field.checked : field.value);
    }
    for (const name of numberLeads ? ["delta", "threshold"] : ["agreeing"]) address.searchParams.delete(name);
    asking?.abort();
    asking = new AbortController();
    const answer = await fetch(address, { signal: asking.signal }).then((r) => r.json()).catch(() => null);
    if (!answer) return;
    if (words) words.textContent = answer.words;
    for (const [name, value] of Object.entries(answer.fields)) {
      if (form.elements[name]) form.elements[name].value = value;
    }
  });
});
