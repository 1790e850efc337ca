// Creating a passkey, and signing an approval with one. The gateway makes every challenge and checks every signature.
(() => {
  const help = document.querySelector("#passkey-help");
  if (!help) return;
  const form = help.closest("form");
  const address = help.querySelector("input");
  const NONE_HERE = "This browser can’t use passkeys.";
  const DRAFT = "#draft=";
  const available = () => Boolean(window.PublicKeyCredential && navigator.credentials);

  const bytes = (text) => Uint8Array.from(atob(text.replace(/-/g, "+").replace(/_/g, "/")), (c) => c.charCodeAt(0));
  const text = (buffer) =>
    btoa(String.fromCharCode(...new Uint8Array(buffer))).replace(/\+/g, "-").replace(/\//g, "_").replace(/=/g, "");

  async function sign({ challenge, signed_at, nonce }, ids) {
    const { rawId, response } = await navigator.credentials.get({
      publicKey: {
        challenge: bytes(challenge),
        allowCredentials: ids.map((id) => ({ type: "public-key", id: bytes(id) })),
        userVerification: "required",
      },
    });
    return JSON.stringify({
      id: text(rawId),
      signed_at,
      nonce,
      authenticator_data: text(response.authenticatorData),
      client_data: text(response.clientDataJSON),
      signature: text(response.signature),
    });
  }

  // The inputs are taken out again, or a page that the Back button brings back would send them with another answer.
  function send(values) {
    const inputs = Object.entries(values).map(([name, value]) =>
      Object.assign(document.createElement("input"), { type: "hidden", name, value }));
    form.append(...inputs);
    form.submit();
    for (const input of inputs) input.remove();
  }

  // What was typed goes after the # of the link, which another browser gets and no server does.
  function updateLink(origin) {
    const typed = [...new FormData(form)].filter(([name]) => /^(digest$|comment$|note_|field\.)/.test(name));
    const draft = typed.length ? DRAFT + new URLSearchParams(withoutEmptyNotes(typed)) : "";
    history.replaceState(null, "", location.pathname + draft);
    address.value = origin + location.pathname + draft;
  }

  function withoutEmptyNotes(typed) {
    const isEmpty = (at) => typed[at]?.[0] === "note_artifact" && !typed[at + 1][1] && !typed[at + 2][1];
    return typed.filter((_, at) => ![at, at - 1, at - 2].some(isEmpty));
  }

  function restore(draft) {
    // The answers to another version's questions may no longer mean the same.
    const inputs = draft.get("digest") === form.elements.digest.value ? form.querySelectorAll('[name^="field."]') : [];
    for (const input of inputs) {
      if (["radio", "checkbox"].includes(input.type)) input.checked = draft.getAll(input.name).includes(input.value);
      else input.value = draft.get(input.name) ?? "";
    }
    const comments = [draft.get("comment")];
    const filled = new Set();
    draft.getAll("note_artifact").forEach((path, index) => {
      const [quote, comment] = ["note_quote", "note_comment"].map((name) => draft.getAll(name)[index] ?? "");
      let note = [...form.querySelectorAll("[name=note_artifact]")].findLast((one) => one.value === path)?.parentElement;
      if (!note) return comments.push(`On ${path}${quote && `, “${quote}”`}: ${comment}`);
      if (filled.has(path)) note = note.insertAdjacentElement("afterend", note.cloneNode(true));
      filled.add(path);
      note.querySelector("[name=note_quote]").value = quote;
      note.querySelector("[name=note_comment]").value = comment;
      for (let around = note; (around = around.parentElement.closest("details")); ) around.open = true;
    });
    form.elements.comment.value = comments.filter(Boolean).join("\n\n");
  }

  function explain(why, origin, { focus = true } = {}) {
    help.querySelector("[data-why]").textContent = why;
    if (help.hidden) form.addEventListener("input", () => updateLink(origin));
    help.hidden = false;
    updateLink(origin);
    if (focus) help.focus();
  }

  const obstacle = (origin) =>
    location.origin !== origin ? `Passkeys work only at ${origin}.` : available() ? "" : NONE_HERE;

  // Runs `work` once at a time, and offers the way forward if it fails.
  function attempt(origin, failed, work) {
    let busy = false;
    if (obstacle(origin)) explain(obstacle(origin), origin, { focus: false });
    return async () => {
      if (obstacle(origin)) return explain(obstacle(origin), origin);
      if (busy) return;
      busy = true;
      try {
        await work();
      } catch (error) {
        explain(error.name === "NotSupportedError" ? NONE_HERE : failed(), origin);
      } finally {
        busy = false;
      }
    };
  }

  help.querySelector("button").addEventListener("click", async ({ currentTarget }) => {
    address.select();
    await (navigator.clipboard?.writeText(address.value) ?? Promise.reject()).catch(() => document.execCommand("copy"));
    currentTarget.lastChild.textContent = "Copied";
  });

  function enrol() {
    const options = JSON.parse(form.dataset.options);
    let made;
    const failed = () => (made ? "The passkey is made, and still needs its test." : "No passkey was made. You can try again.");
    const run = attempt(options.origin, failed, async () => {
      made ??= await navigator.credentials.create({
        publicKey: {
          rp: { name: "Approvals" },
          user: { ...options.user, id: bytes(options.user.id) },
          challenge: crypto.getRandomValues(new Uint8Array(32)),
          pubKeyCredParams: [-7, -8, -257].map((alg) => ({ type: "public-key", alg })),
          authenticatorSelection: { residentKey: "preferred", userVerification: "required" },
        },
      });
      // Some browsers want a second press before a second prompt.
      form.querySelector(".primary").textContent = "Test the passkey";
      send({ key: text(made.response.getPublicKey()), passkey: await sign(options, [text(made.rawId)]) });
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      run();
    });
  }

  function approve() {
    if (form.elements.comment && location.hash.startsWith(DRAFT)) restore(new URLSearchParams(location.hash.slice(DRAFT.length)));
    const decision = form.querySelector('[value="retract"]') ? "retract" : "approve";
    const failed = () => `Nothing was recorded, because your passkey did not sign. You can ${decision === "approve" ? "press Approve" : "try"} again.`;
    const run = attempt(form.elements.shown.dataset.origin, failed, async () => {
      const body = new FormData(form);
      body.append("decision", decision);
      // Safari allows one fetch between the press and the prompt.
      const answer = await fetch(`${form.action}/challenge`, { method: "POST", body });
      // Posted unsigned, the form comes back with what is wrong.
      if (!answer.ok) return send({ decision });
      const options = await answer.json();
      send({ decision, passkey: await sign(options, options.ids) });
    });
    form.addEventListener("submit", (event) => {
      if (event.submitter?.value !== decision) return;
      event.preventDefault();
      run();
    });
  }

  (form.id === "enrol" ? enrol : approve)();
})();
