// Talking to the server, and keeping the page true to the files without moving what the reader is looking at.

export const main = document.querySelector("main");
const toast = document.querySelector("#toast");
const receipt = document.querySelector("#receipt");
export const words = JSON.parse(receipt?.dataset.words ?? "{}");

// Requests take turns, so that an old view never lands on top of a newer ruling.
let turn = Promise.resolve();
export function inTurn(job) {
  turn = turn.then(job).catch((error) => say(error instanceof TypeError ? toast.dataset.unreachable : error.message));
  return turn;
}

let fading;
export function say(message) {
  if (toast.textContent !== message) toast.textContent = message;
  clearTimeout(fading);
  fading = setTimeout(() => (toast.textContent = ""), 2500 + 50 * message.length);
}

/** Gives the server's reply, or `error`. */
export async function post(verb, order) {
  try {
    const response = await fetch(`/actions/${verb}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-Whyso-Token": main.dataset.token },
      body: JSON.stringify(order),
    });
    return response.headers.get("Content-Type") === "application/json" ? await response.json() : { error: await response.text() };
  } catch {
    return { error: toast.dataset.unreachable };
  }
}

async function load(address) {
  const response = await fetch(address);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok) throw new Error((page.querySelector("main .opening p") ?? page.body).textContent);
  return page;
}

// A ruling can close other cards too, such as a rival. That is not someone else's doing.
let hasJustRuled = false;
let pendingRefresh;

/** Someone who clears card after card should not wait for the whole inbox in between. */
export function refreshAfterRuling() {
  hasJustRuled = true;
  clearTimeout(pendingRefresh);
  pendingRefresh = setTimeout(() => inTurn(refresh), 150);
}

export async function refresh() {
  const page = await load(location.href);
  Object.assign(main.dataset, page.querySelector("main").dataset);
  for (const part of document.querySelectorAll("[data-refreshed]")) {
    const fresh = page.getElementById(part.id);
    if (!part.isEqualNode(fresh)) part.replaceChildren(...fresh.childNodes);
  }
  for (const list of document.querySelectorAll(".cards")) reconcile(list, page.getElementById(list.id));
  hasJustRuled = false;
  main.dispatchEvent(new Event("refreshed"));
}

export async function loadCode() {
  const code = document.querySelector("#code");
  code?.replaceChildren(...(await load(code.dataset.source)).body.childNodes);
}

export async function refreshIfChanged() {
  const response = await fetch("/version");
  if (!response.ok || (await response.text()) === main.dataset.version) return;
  await refresh();
  await loadCode();
}

/** Cards keep their place, focus and tick. One that is gone says so, and a new one slots in. */
function reconcile(list, freshList) {
  const shown = new Map([...list.children].map((card) => [card.dataset.id, card]));
  const isCut = document.getElementById(list.id.replace("cards", "more")).textContent;
  let previous;
  for (const fresh of [...freshList.children]) {
    const card = shown.get(fresh.dataset.id) ?? fresh;
    shown.delete(fresh.dataset.id);
    if (card === fresh) {
      if (previous) previous.after(card);
      else list.prepend(card);
    } else if (card.textContent !== fresh.textContent) {
      card.className = fresh.className;
      Object.assign(card.dataset, fresh.dataset);
      card.replaceChildren(...fresh.childNodes);
    }
    previous = card;
  }
  for (const card of shown.values()) {
    if (card.matches(".settled")) continue;
    const wasPushedOut = isCut && previous.compareDocumentPosition(card) & Node.DOCUMENT_POSITION_FOLLOWING;
    if (wasPushedOut) card.remove();
    else settle(card, hasJustRuled ? "gone" : "closed", card.dataset.id);
  }
}

/** Folds a card into one line that says what became of it. */
export function settle(card, verb, id) {
  const line = receipt.content.firstElementChild.cloneNode(true);
  line.querySelector("b").textContent = words[verb];
  line.querySelector("span").textContent = card.ariaLabel;
  line.querySelector("a").href = pageOf(id);
  const hadFocus = card.contains(document.activeElement);
  card.className = verb === "closed" ? "card settled closed" : "card settled";
  card.replaceChildren(line);
  if (hadFocus) card.focus({ preventScroll: true });
}

export const pageOf = (id) => `/decisions/${encodeURIComponent(id)}`;
