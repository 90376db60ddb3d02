// Turning selected words into a note. Every run of text names its byte offset in data-at.

const bytes = (text) => new TextEncoder().encode(text).length;

// selected returns the selection's place in the raw text of the passage where it starts, or null.
function selected() {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  const passage = $$("[data-note-at]").find((element) => range.intersectsNode(element));
  const pieces = [];
  for (const run of passage ? $$("[data-at]", passage) : []) {
    if (!range.intersectsNode(run) || run.closest(".note")) continue;
    const inside = new Range();
    inside.selectNodeContents(run);
    const before = inside.cloneRange();
    if (run.contains(range.startContainer)) inside.setStart(range.startContainer, range.startOffset);
    if (run.contains(range.endContainer)) inside.setEnd(range.endContainer, range.endOffset);
    before.setEnd(inside.startContainer, inside.startOffset);
    const start = Number(run.dataset.at) + bytes(before.toString());
    if (inside.toString().trim()) pieces.push({ start, end: start + bytes(inside.toString()), run });
  }
  return pieces.length ? { passage, range, start: pieces[0].start, end: pieces.at(-1).end, last: pieces.at(-1).run } : null;
}

async function noteOnSelection() {
  const at = selected();
  if (!at) return;
  const range = at.range.cloneRange();
  // The note's box appears at once, so that words typed before the server answers are kept.
  const draft = Object.assign(document.createElement("textarea"), { className: "note", rows: 1, ariaLabel: "Note" });
  (at.last.closest(".line") ?? at.passage.closest(".message, .preview") ?? at.passage).after(draft);
  getSelection().empty();
  draft.focus();
  try {
    const response = await fetch(`${at.passage.dataset.noteAt}&start=${at.start}&end=${at.end}`, { headers: { "HX-Request-Type": "partial" } });
    if (!response.ok) throw new Error(await response.text());
    draft.insertAdjacentHTML("afterend", await response.text());
  } catch (error) {
    toast(error instanceof TypeError ? unreachable : error.message);
    if (!draft.value) draft.remove();
    return;
  }
  const form = draft.nextElementSibling;
  form.elements.text.value = draft.value;
  draft.remove();
  form.elements.text.focus();
  if (form.elements.text.value) saveSoon(form, typingPause);
  if (CSS.highlights) CSS.highlights.set("new-note", (CSS.highlights.get("new-note") ?? new Highlight()).add(range));
}

const addNote = Object.assign(document.createElement("button"), { id: "add-note", className: "primary", hidden: true });
addNote.append("Add a note", Object.assign(document.createElement("kbd"), { textContent: "n" }));
addNote.addEventListener("mousedown", (event) => event.preventDefault()); // would clear the selection
addNote.addEventListener("click", noteOnSelection);
$("main").append(addNote);

function offerNote() {
  const at = selected();
  addNote.hidden = !at;
  if (!at) return;
  const box = [...at.range.getClientRects()].at(-1);
  addNote.style.top = `${box.bottom + scrollY + 6}px`;
  addNote.style.left = `${Math.min(box.right + scrollX, innerWidth - 160)}px`;
}

// The button waits for the drag to end, so that it never comes under the pointer.
let dragging = false;
document.addEventListener("pointerdown", (event) => (dragging = !addNote.contains(event.target)));
document.addEventListener("pointerup", () => {
  dragging = false;
  setTimeout(offerNote);
});
document.addEventListener("selectionchange", () => (dragging ? (addNote.hidden = true) : offerNote()));
document.addEventListener("htmx:after:swap", (event) => {
  if (event.target.matches?.(".line-picker")) $$("#line-notes textarea").at(-1)?.focus();
});
