// Keeps the inbox current: after Back, when the tab is looked at again, and every few seconds while it is in view.
(() => {
  const EVERY = 10_000;
  const rows = (page) => page.querySelector("[data-inbox]")?.dataset.inbox;

  async function refresh() {
    if (document.hidden) return;
    try {
      const response = await fetch(location.href);
      if (response.status >= 500) return;
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      // Only a change reloads it, so that nobody loses their place for nothing.
      if (rows(page) !== rows(document)) location.reload();
    } catch {
      // Offline for now. The next try will tell.
    }
  }

  addEventListener("pageshow", (event) => event.persisted && refresh());
  document.addEventListener("visibilitychange", refresh);
  setInterval(refresh, EVERY);
})();
