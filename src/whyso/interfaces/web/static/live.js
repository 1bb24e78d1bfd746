// The served page: search as you type, and watching for changes on disk.
import "./controls.js";
import { inTurn, main } from "./server.js";
import { loadMargin, refresh, refreshIfChanged } from "./sync.js";

const POLL_MILLISECONDS = 1500;
const search = document.querySelector("#search");

// The browser now holds these, and the address should be fit to share.
const address = new URL(location);
for (const name of ["token", "language"]) address.searchParams.delete(name);
history.replaceState(history.state, "", address);

document.querySelector("#language").addEventListener("click", ({ currentTarget: link }) => {
  link.search = new URLSearchParams([...new URLSearchParams(location.search), ["language", link.lang]]);
});

// Of the keys typed while a search is under way, only the last starts another.
let latest;
function find(more = {}) {
  const given = [...new FormData(search), ...Object.entries(more)].filter(([, value]) => value);
  const asked = (latest = new URLSearchParams(given));
  inTurn(async () => {
    if (asked !== latest) return;
    history.replaceState(null, "", asked.size ? `/search?${asked}` : "/search");
    await refresh();
  });
}

if (search) {
  search.addEventListener("input", (event) => event.isComposing || find());
  search.addEventListener("compositionend", () => find());
  search.addEventListener("submit", (event) => event.preventDefault());
  main.addEventListener("click", ({ target }) => target.id === "more" && find({ n: target.value }));
  // `autofocus` would scroll to the top after Back.
  search.q.focus({ preventScroll: true });
  if (search.q.value !== search.q.defaultValue) find(); // typed before this script had loaded
}

async function watch() {
  if (!document.hidden) await inTurn(refreshIfChanged);
  setTimeout(watch, POLL_MILLISECONDS);
}

if (main.dataset.version) setTimeout(watch, POLL_MILLISECONDS);
loadMargin().catch(() => {}); // the next poll reports whatever is wrong
