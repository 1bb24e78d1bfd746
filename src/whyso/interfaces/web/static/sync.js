// Keeping the page true to the files without moving what the reader is looking at.
import { load, main, post, send, showTrouble, words } from "./server.js";

/** The ids of the rulings made here. One of them can close other cards too, such as a rival. */
export const ownRulings = new Set();
export const pageOf = (id) => `/decisions/${encodeURIComponent(id)}`;

export async function refresh() {
  const page = await load(location.href);
  const pairs = [...document.querySelectorAll(".cards")].map((list) => [list, page.getElementById(list.id)]);
  const left = pairs.flatMap(([list, freshList]) => cardsThatLeft(list, freshList));
  const { fates = {}, error } = left.length ? await post("fates", { ids: left.map((card) => card.dataset.id) }) : {};
  if (error) throw new Error(error);

  Object.assign(main.dataset, page.querySelector("main").dataset);
  for (const part of document.querySelectorAll("[data-refreshed]")) {
    const fresh = page.getElementById(part.id);
    if (!part.isEqualNode(fresh)) part.replaceChildren(...fresh.childNodes);
  }
  for (const [list, freshList] of pairs) merge(list, freshList);
  for (const card of left) leave(card, fates[card.dataset.id]);
  showTrouble("");
  main.dispatchEvent(new Event("rearranged"));
}

export async function loadMargin() {
  const code = document.querySelector("#code");
  code?.replaceChildren(...(await load(code.dataset.source)).body.childNodes);
}

export async function refreshIfChanged() {
  const response = await send("/version");
  if (response.ok && (await response.text()) === main.dataset.version) return;
  await refresh();
  await loadMargin();
}

function cardsThatLeft(list, freshList) {
  const keys = new Set([...freshList.children].map((card) => card.dataset.key));
  return [...list.children].filter((card) => !card.matches(".settled") && !keys.has(card.dataset.key));
}

/** Cards keep their place and focus, and a new one slots in. */
function merge(list, freshList) {
  const shown = new Map([...list.children].map((card) => [card.dataset.key, card]));
  let previous;
  for (const fresh of [...freshList.children]) {
    const card = shown.get(fresh.dataset.key) ?? fresh;
    if (card === fresh) {
      if (previous) previous.after(card);
      else list.prepend(card);
    } else if (card.textContent !== fresh.textContent || card.dataset.seen !== fresh.dataset.seen) {
      card.className = fresh.className;
      Object.assign(card.dataset, fresh.dataset);
      card.replaceChildren(...fresh.childNodes);
    }
    previous = card;
  }
}

/** Says what became of a card that no longer waits here. One that is still open has only moved. */
export function leave(card, fate) {
  if (fate.word === "open") card.remove();
  else if (ownRulings.has(fate.id)) settle(card, "gone", fate.id);
  else settle(card, fate.word, fate.id, fate.word === "closed" ? fate.told : "");
}

/** Folds a card into one line. */
export function settle(card, word, id, detail = "") {
  const receipt = document.querySelector("#receipt").content.cloneNode(true);
  receipt.querySelector("b").textContent = words[word];
  receipt.querySelector("span").textContent = card.ariaLabel;
  receipt.querySelector(".theirs").textContent = detail;
  if (id) receipt.querySelector("a").href = pageOf(id);
  else receipt.querySelector("a").remove();
  const hadFocus = card.contains(document.activeElement);
  card.className = ["closed", "absent"].includes(word) ? "card settled closed" : "card settled";
  card.replaceChildren(receipt);
  if (hadFocus) card.focus({ preventScroll: true });
}
