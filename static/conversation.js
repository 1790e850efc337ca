// Asks in place what the gateway would otherwise ask on a new page, which could not keep the chosen files.
(() => {
  const dialog = document.querySelector("dialog.confirm");
  if (!dialog) return;
  const form = dialog.closest("form");
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  function confirmRejection() {
    const back = make("button", { type: "button", className: "button", onclick: () => dialog.close() }, "Go back");
    const reject = make("button", { className: "button danger", name: "decision", value: "reject" }, "Yes, reject");
    dialog.replaceChildren(
      make("h2", { id: "confirm-title" }, "Reject this request?"),
      make("p", { className: "muted" }, dialog.dataset.warning),
      make("div", { className: "confirm-buttons" }, back, reject),
    );
    dialog.showModal();
  }
  // The Back button may bring the page back as it was left.
  addEventListener("pageshow", () => dialog.open && dialog.close());

  function say(message, text, input) {
    message.textContent = text;
    message.hidden = !text;
    if (text) input.focus();
  }

  const chooser = form.elements.attachment;
  function filesFit() {
    const files = [...chooser.files];
    const bytes = files.reduce((sum, file) => sum + file.size, 0);
    const fit = files.length <= chooser.dataset.files && bytes <= chooser.dataset.bytes;
    if (!fit) chooser.closest("details").open = true;
    say(form.querySelector("#attachment-error"), fit ? "" : chooser.dataset.refusal, chooser);
    return fit;
  }
  chooser.addEventListener("change", filesFit);

  form.addEventListener("submit", (event) => {
    const pressed = event.submitter?.value;
    if (!filesFit()) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else if (pressed === "confirm_reject" && dialog.showModal) {
      event.preventDefault();
      confirmRejection();
    } else if (pressed === "question" && !form.elements.comment.value.trim()) {
      event.preventDefault();
      say(form.querySelector("#comment-needed"), "Write your question here, then press Ask a question.", form.elements.comment);
    }
  });
})();
