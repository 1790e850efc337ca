// Empties a page that was opened from the board once its sign-in, or its access to the engagement, has ended.
(() => {
  const EVERY = 2000;
  const REFUSED = [401, 403, 404, 410];
  const address = document.currentScript.dataset.access;
  let asking = false;

  async function look() {
    if (document.hidden || asking) return;
    asking = true;
    const response = await fetch(address, { signal: AbortSignal.timeout(10000) }).catch(() => null);
    if (!REFUSED.includes(response?.status)) {
      asking = false;
      return;
    }
    document.body.replaceChildren();
    // A reload would send a form again.
    location.replace(location.pathname + location.search);
  }

  addEventListener("pageshow", look);
  document.addEventListener("visibilitychange", look);
  setInterval(look, EVERY);
})();
