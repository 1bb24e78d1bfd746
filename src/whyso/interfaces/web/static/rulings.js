// Sending a ruling, and showing what came of it.
import { inTurn, main, post, say, words } from "./server.js";
import { leave, ownRulings, pageOf, refresh, settle } from "./sync.js";

export function focusCard(card) {
  card?.focus({ preventScroll: true });
  card?.scrollIntoView({ block: "nearest" });
}

/** The nearest card that still waits, after `card` or (with a step of -1) before it. */
export function neighbour(card, step) {
  const cards = [...document.querySelectorAll(".card")];
  if (step < 0) cards.reverse();
  return cards.slice(cards.indexOf(card) + 1).find((other) => !other.matches(".settled"));
}

/** What a ruling is about, as it stands now. The server refuses if the entry has changed since. */
export function subjectOf(cards) {
  return {
    ids: cards.map((card) => card.dataset.id),
    seen: Object.fromEntries(cards.map((card) => [card.dataset.id, card.dataset.seen])),
    rule: cards[0].dataset.rule ? Number(cards[0].dataset.rule) : null,
  };
}

let pendingRefresh;

/** Someone who clears card after card should not wait for the whole inbox in between. */
export function refreshSoon() {
  clearTimeout(pendingRefresh);
  pendingRefresh = setTimeout(() => inTurn(refresh), 150);
}

/** `done` has the new entry's id for each card that was ruled on, and `fates` says why not for the others. */
export function showResult(verb, cards, { done = {}, fates = {} }) {
  const made = Object.values(done);
  const count = cards.length > 1 ? ` (${made.length}/${cards.length})` : "";
  say(made.length ? words[verb] + count : words[Object.values(fates)[0].word]);
  for (const id of made) ownRulings.add(id);
  if (!cards[0].matches(".card")) {
    const isReplaced = made.length && ["revise", "answer", "accept"].includes(verb);
    return isReplaced && !document.querySelector("dialog[open]") ? location.assign(pageOf(made[0])) : refreshSoon();
  }
  const focused = document.activeElement.closest(".card, dialog[open]");
  for (const card of cards) {
    const { id } = card.dataset;
    if (done[id]) settle(card, verb, done[id]);
    else if (fates[id].word !== "open") leave(card, fates[id]);
  }
  // The focus moves on only from a card that the person has closed, so that no key lands on a surprise.
  if (made.length && (!focused || cards.includes(focused))) focusCard(neighbour(cards.at(-1), 1) ?? neighbour(cards.at(-1), -1));
  main.dispatchEvent(new Event("rearranged"));
  refreshSoon();
}

export function ruleAtOnce(verb, cards, order = {}) {
  if (!cards.length) return;
  const subject = subjectOf(cards);
  inTurn(async () => {
    if (cards.every((card) => card.matches(".settled"))) return;
    const reply = await post(verb, { ...order, ...subject });
    if (reply.error) say(reply.error);
    else showResult(verb, cards, reply);
  });
}
