// Puts a file into the page once it has been converted. Reloading would lose what the reviewer has typed.
(async () => {
  const waiting = () => [...document.querySelectorAll("[data-preparing]")];
  while (waiting().length) {
    await new Promise((resolve) => setTimeout(resolve, 2000));
    const response = await fetch(location.href).catch(() => null);
    if (!response || response.status >= 500) continue;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const file of waiting()) {
      // The id names the file's bytes, so a later round is never put under this round's form.
      const fresh = page.getElementById(file.id);
      if (!fresh) delete file.dataset.preparing;
      else if (!("preparing" in fresh.dataset)) file.replaceWith(fresh);
    }
  }
})();
