// Ruling on entries: the cards' buttons, the dialogs, and confirming in bulk.
import { inTurn, main, pageOf, post, refreshAfterRuling, say, settle, words } from "./sync.js";

const selection = document.querySelector("#selection");
const boxes = (state = "") => [...document.querySelectorAll(`.card > input${state}`)];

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

/** Sends a ruling and shows what came of it. Gives the error, if there is one that the person can mend. */
async function rule(verb, cards, order = {}) {
  const reply = await post(verb, { ...order, ids: cards.map((card) => card.dataset.id) });
  if (reply.error && !reply.closed) return reply.error;
  document.querySelector("dialog[open]")?.close();
  const done = new Map(Object.entries(reply.done ?? {}));
  const count = cards.length > 1 ? ` (${done.size}/${cards.length})` : "";
  say(done.size ? words[verb] + count : words.closed);
  if (cards[0].matches(".card")) {
    const staysPut = !cards.some((card) => card.contains(document.activeElement)) && document.activeElement.closest(".card");
    for (const card of cards) settle(card, done.has(card.dataset.id) ? verb : "closed", done.get(card.dataset.id) ?? card.dataset.id);
    if (!staysPut) focusCard(neighbour(cards.at(-1), 1) ?? neighbour(cards.at(-1), -1));
    showSelection();
  } else if (done.size && ["revise", "answer", "accept"].includes(verb)) {
    return location.assign(pageOf(...done.values()));
  }
  refreshAfterRuling();
}

function ruleAtOnce(verb, cards) {
  inTurn(async () => {
    const waiting = cards.filter((card) => card.isConnected && !card.matches(".settled"));
    const error = waiting.length && (await rule(verb, waiting));
    if (error) say(error);
  });
}

function ask(dialog, card) {
  const form = dialog.querySelector("form");
  const error = dialog.querySelector(".error");
  const order = () => ({ ...Object.fromEntries(new FormData(form)), settled: "settled" in card.dataset });
  form.reset();
  error.textContent = "";
  dialog.querySelector("h2").textContent = card.ariaLabel;
  dialog.querySelector(".offered")?.replaceChildren(...JSON.parse(card.dataset.options).map((option) => offer(option, form)));
  let isSending = false;
  form.onsubmit = (event) => {
    event.preventDefault();
    if (isSending) return;
    isSending = true;
    const given = order();
    inTurn(async () => {
      error.textContent = (await rule(dialog.id, [card], given)) ?? "";
      isSending = false;
    });
  };
  dialog.showModal();
  if (dialog.id === "promote") {
    form.to.value = card.dataset.to;
    form.querySelector(":checked").focus();
    form.oninput = () => inTurn(() => preview(dialog, { ...order(), ids: [card.dataset.id] }));
    form.oninput();
  }
}

function element(name, properties) {
  return Object.assign(document.createElement(name), properties);
}

function offer(option, form) {
  const onclick = () => {
    form.chosen.value = option;
    form.why.focus();
  };
  return element("button", { type: "button", className: "option", textContent: option, onclick });
}

async function preview(dialog, order) {
  const reply = await post("preview", order);
  const shown = (reply.changes ?? []).flatMap(({ path, added }) => [
    element("code", { textContent: path }),
    element("pre", { textContent: added }),
  ]);
  dialog.querySelector(".error").textContent = reply.error ?? "";
  dialog.querySelector(".preview").replaceChildren(...shown);
}

function showSelection() {
  if (!selection) return;
  const count = boxes(":checked").length;
  selection.querySelector("output").value = count;
  selection.hidden = !count;
}

function selectAll(checked) {
  for (const box of boxes()) box.checked = checked;
  showSelection();
}

main.addEventListener("change", showSelection);
main.addEventListener("refreshed", showSelection);

document.addEventListener("click", ({ target }) => {
  const verb = target.dataset.verb;
  const dialog = verb && document.querySelector(`dialog#${verb}`);
  if (dialog) ask(dialog, target.closest("[data-id]"));
  else if (verb) ruleAtOnce(verb, [target.closest("[data-id]")]);
  else if (target.id === "confirm-selected") ruleAtOnce("confirm", boxes(":checked").map((box) => box.parentElement));
  else if (target.id === "select-all") selectAll(boxes(":not(:checked)").length > 0);
  else if (target.id === "select-none") selectAll(false);
  else if ("cancel" in target.dataset) target.closest("dialog").close();
});
