// Forms that take a while, or hold words that would be lost.

on("submit", "[data-busy]", (form, event) => {
  if (form.ariaBusy) return event.preventDefault(); // a second press would pay twice
  form.ariaBusy = "true";
  event.submitter?.append("…");
});

addEventListener("beforeunload", (event) => {
  const unsaved = (field) => field.value !== field.defaultValue && !field.form.ariaBusy;
  if ($$("[data-guard] textarea").some(unsaved)) event.preventDefault();
});

document.addEventListener("click", (event) => $$(".menu[open]").forEach((menu) => (menu.open = menu.firstElementChild.contains(event.target))));
document.addEventListener("keydown", (event) => event.key === "Escape" && $$(".menu[open]").forEach((menu) => (menu.open = false)));

// A search leads here with its words marked.
for (const mark of $$("mark.found")) unfold(mark);
if ($("mark.found") && !location.hash) reveal($$("mark.found").find((mark) => mark.closest(".reply, .files")) ?? $("mark.found"));
