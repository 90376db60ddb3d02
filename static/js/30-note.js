// Saving notes as they are typed. Each note has one request under way at a time, and names the
// edition it started from, so that neither a slow reply nor another tab can lose words.

const typingPause = 350;
const retryPause = 3000;
const saves = new Map(); // form → { timer, busy, dirty }

function setStatus(form, text, failed = false) {
  $("[role=status]", form).textContent = text;
  form.classList.toggle("unsaved", failed);
}

function saveSoon(form, pause) {
  const state = saves.get(form) ?? {};
  saves.set(form, state);
  state.dirty = true;
  clearTimeout(state.timer);
  if ($(".conflict", form).hidden) state.timer = setTimeout(() => save(form), pause);
}

async function save(form) {
  const state = saves.get(form);
  if (!state?.dirty || state.busy || !$(".conflict", form).hidden) return;
  Object.assign(state, { busy: true, dirty: false });
  const body = new URLSearchParams(new FormData(form));
  try {
    const response = await fetch(form.action, {
      method: "POST",
      body,
      headers: { "HX-Request-Type": "partial" },
      keepalive: body.toString().length < 30000, // lets it outlive the page; browsers cap such requests
    });
    if (!response.ok && response.status !== 409) throw new Error(await response.text());
    const stored = await response.json();
    form.elements.edition.value = stored.edition;
    if (response.status === 409) return showConflict(form, stored.text);
    if (stored.edition > 0) form.classList.remove("blank");
    if (state.dirty) return saveSoon(form, 0);
    saves.delete(form);
    setStatus(form, form.classList.contains("deleted") ? "Deleted" : stored.edition > 0 ? "Saved" : "");
  } catch (error) {
    setStatus(form, `Not saved: ${error instanceof TypeError ? unreachable : error.message} Your words are still here.`, true);
    saveSoon(form, retryPause);
  } finally {
    state.busy = false;
  }
}

function showConflict(form, theirs) {
  saves.get(form).dirty = true;
  form.classList.remove("deleted");
  form.elements.deleted.value = "false";
  $(".conflict q", form).textContent = theirs;
  $(".conflict", form).hidden = false;
  setStatus(form, "Not saved: choose what to keep.", true);
}

function settleConflict(form, merge) {
  const [theirs, mine] = [$(".conflict q", form).textContent, form.elements.text.value];
  form.elements.text.value = merge && !theirs.includes(mine) ? (mine.includes(theirs) ? mine : `${theirs}\n\n${mine}`) : theirs;
  $(".conflict", form).hidden = true;
}

function toggleState(form, name) {
  form.elements[name].value = form.classList.toggle(name);
  // The pressed button has just been hidden, so the keyboard needs a new place.
  $$(".note-foot button", form).find((button) => button.checkVisibility())?.focus();
}

const noteActions = {
  resolve: (form) => toggleState(form, "resolved"),
  delete: (form) => toggleState(form, "deleted"),
  both: (form) => settleConflict(form, true),
  theirs: (form) => settleConflict(form, false),
};

on("input", "[data-note]", (form) => {
  if (!form.classList.contains("unsaved")) setStatus(form, "Saving…");
  saveSoon(form, typingPause);
});
on("focusout", "[data-note]", (form) => save(form));
on("submit", "[data-note]", (_, event) => event.preventDefault());
on("click", "[data-note] [data-do]", (button) => {
  noteActions[button.dataset.do](button.form);
  setStatus(button.form, "Saving…");
  saveSoon(button.form, 0);
});

addEventListener("beforeunload", (event) => {
  for (const [form, state] of saves) {
    if (form.classList.contains("unsaved") || (state.busy && state.dirty)) event.preventDefault();
    save(form);
  }
});
