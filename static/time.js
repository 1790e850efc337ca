// Keeps relative times fresh, and says exact times in the reader's zone. Pages are complete without it.
(() => {
  const local = new Intl.DateTimeFormat("en-GB", {
    day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
  });

  function span(minutes) {
    if (minutes < 1) return "under a minute";
    if (minutes < 60) return `${minutes} min`;
    if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h`;
    return `${Math.round(minutes / (24 * 60))} days`;
  }

  function words(kind, moment) {
    if (kind === "exact") return local.format(moment);
    const age = Date.now() - moment;
    const minutes = Math.floor(Math.abs(age) / 60000);
    if (kind === "since") return span(minutes);
    if (minutes < 1) return age > -5000 ? "just now" : "in under a minute";
    return age < 0 ? `in ${span(minutes)}` : `${span(minutes)} ago`;
  }

  function refresh() {
    for (const element of document.querySelectorAll("time[data-time]")) {
      const moment = new Date(element.dateTime);
      const text = words(element.dataset.time, moment);
      if (element.textContent !== text) element.textContent = text;
      if (element.title) element.title = local.format(moment);
    }
  }

  refresh();
  setInterval(refresh, 20000);
  new MutationObserver(refresh).observe(document.body, { childList: true, subtree: true });
})();
