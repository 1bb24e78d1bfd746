// The served page: keys, search as you type, and watching for changes on disk.
import { focusCard, neighbour } from "./rulings.js";
import { inTurn, loadCode, main, refresh, refreshIfChanged } from "./sync.js";

const POLL_MILLISECONDS = 1500;
const search = document.querySelector("#search");

// Cookies now hold these, and the address should be fit to share.
const address = new URL(location);
for (const name of ["token", "language"]) address.searchParams.delete(name);
history.replaceState(null, "", address);

document.querySelector("#language").addEventListener("click", ({ currentTarget: link }) => {
  link.search = new URLSearchParams([...new URLSearchParams(location.search), ["language", link.lang]]);
});

function pressOnPage(key) {
  const card = document.activeElement.closest(".card") ?? document.querySelector(".sheet");
  const click = (within, selector) => within?.querySelector(selector)?.click();
  if (key === "j" || key === "k") focusCard(neighbour(card, key === "j" ? 1 : -1));
  else if (key === "x") click(card, ":scope > input");
  else if (key === "o") click(card, ":scope > h3 a, .receipt a");
  else if (key === "X") click(main, "#select-all");
  else if (key === "C") click(main, "#confirm-selected");
  else if (key === "Escape") click(main, "#select-none");
  else if (key === "/" && search) search.q.select();
  else if (key === "/") location.assign("/search");
  else if (/^[a-z]$/.test(key)) click(card, `[aria-keyshortcuts="${key}"]`);
  else return false;
  return true;
}

document.addEventListener("keydown", (event) => {
  // While an input method composes, Enter picks a character. Safari says so only by the key code.
  if (event.isComposing || event.keyCode === 229) return;
  const { key, target } = event;
  if (document.querySelector("dialog[open]")) {
    if (key !== "Enter" || event.shiftKey || !target.matches("textarea, [type=radio]")) return;
    event.preventDefault();
    target.form.requestSubmit();
  } else if (!(event.ctrlKey || event.metaKey || event.altKey || target.closest("#search"))) {
    // A key held down must not confirm a whole queue, nor Caps Lock a selection.
    if (event.repeat && key !== "j" && key !== "k") return;
    if (pressOnPage(key.length === 1 && !event.shiftKey ? key.toLowerCase() : key)) event.preventDefault();
  }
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
}

async function watch() {
  if (!document.hidden) await inTurn(refreshIfChanged);
  setTimeout(watch, POLL_MILLISECONDS);
}

if (main.dataset.version) setTimeout(watch, POLL_MILLISECONDS);
loadCode();
