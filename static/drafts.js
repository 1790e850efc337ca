// Keeps what is typed in this browser until it is on record. A comment is kept under its file's path, never its position.
(() => {
  const page = document.querySelector("#draft")?.dataset;
  if (!page) return;
  const PREFIX = "hitl-draft:";
  const KEEP_FOR = 14 * 24 * 3600 * 1000;
  const form = document.querySelector("#comment")?.form;

  // Storage may be full or switched off, and the page works without it.
  function stored(use) {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  }
  const read = (key) => stored((storage) => JSON.parse(storage.getItem(key)));
  const forget = (key) => stored((storage) => storage.removeItem(key));
  for (const key of stored(Object.keys) ?? []) {
    if (key.startsWith(PREFIX) && !(Date.now() - read(key)?.at < KEEP_FOR)) forget(key);
  }

  const key = PREFIX + page.key;
  let draft = read(key);
  if (draft?.sent && Number(page.said) > draft.said) {
    // A question takes only the comment with it.
    draft = draft.sent === "question" ? { ...draft, comment: "", sent: "" } : null;
    if (!draft) forget(key);
  }
  if (!form) return showUnsent();

  // The request closed while this was being written.
  function showUnsent() {
    if (!draft || !("fresh" in page)) return;
    const text = [draft.comment, ...draft.notes.map(inWords)].filter(Boolean).join("\n\n");
    if (!text) return;
    const card = document.querySelector("#unsent");
    card.querySelector(".bubble").textContent = text;
    card.hidden = false;
  }

  function inWords([path, quote, comment]) {
    return `On ${path}${quote && `, “${quote}”`}: ${comment}`;
  }

  const all = (selector, within = form) => [...within.querySelectorAll(selector)];
  const part = (note, name) => note.querySelector(`[name=note_${name}]`);
  const isTick = (input) => ["radio", "checkbox"].includes(input.type);
  const fields = new Map();
  for (const input of all('[name^="field."]')) fields.set(input.name, [...(fields.get(input.name) ?? []), input]);
  const given = (inputs) => inputs.filter((one) => !isTick(one) || one.checked).map((one) => one.value);
  // A value typed for another version holds only while its field reads and starts the same.
  const shape = (inputs) => JSON.stringify([
    (inputs[0].closest("fieldset") ?? inputs[0].closest(".field"))?.querySelector(".field-label")?.textContent,
    inputs.map((one) => (isTick(one) ? [one.value, one.defaultChecked] : one.defaultValue)),
  ]);

  function save(sent = "") {
    const notes = all(".note").map((note) => ["artifact", "quote", "comment"].map((name) => part(note, name).value));
    const now = {
      at: Date.now(),
      said: Number(page.said),
      sent,
      digest: form.elements.digest.value,
      comment: form.elements.comment.value,
      notes: notes.filter(([, quote, comment]) => quote || comment),
      values: [...fields].map(([name, inputs]) => [name, shape(inputs), given(inputs)]),
    };
    stored((storage) => storage.setItem(key, JSON.stringify(now)));
  }

  function restoreNotes(notes) {
    const loose = [];
    for (const box of all(".note textarea")) box.value = "";
    for (const [path, quote, comment] of notes) {
      const ofFile = all(".note").filter((note) => part(note, "artifact").value === path);
      let note = ofFile.find((one) => !part(one, "quote").value && !part(one, "comment").value);
      note ??= ofFile.at(-1)?.insertAdjacentElement("afterend", ofFile[0].cloneNode(true));
      if (!note) {
        loose.push(inWords([path, quote, comment]));
        continue;
      }
      part(note, "quote").value = quote;
      part(note, "comment").value = comment;
      for (let around = note; (around = around.parentElement.closest("details")); ) around.open = true;
    }
    return loose;
  }

  function restore() {
    const { comment } = form.elements;
    comment.value = [draft.comment, ...restoreNotes(draft.notes)].filter(Boolean).join("\n\n");
    if (comment.value) comment.closest("details")?.setAttribute("open", "");
    for (const [name, was, values] of draft.values) {
      const inputs = fields.get(name);
      if (!inputs || (draft.digest !== form.elements.digest.value && was !== shape(inputs))) continue;
      for (const input of inputs) {
        if (isTick(input)) input.checked = values.includes(input.value);
        else input.value = values[0] ?? "";
      }
    }
  }

  // A form that the gateway sent back, or a draft that came in the link, is newer than what is kept here.
  const fresh = "fresh" in page && !location.hash.startsWith("#draft=");
  if (fresh && draft) restore();
  if (draft || !("fresh" in page)) save();
  // A reload then fetches the page instead of posting the form again.
  if (!("fresh" in page) && read(key)) history.replaceState(null, "", location.href);
  form.addEventListener("input", () => save());
  form.addEventListener("submit", (event) => save(event.submitter?.value ?? "answer"));
})();
