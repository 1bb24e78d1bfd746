// Clicks and keys. Neither may land on a card that the person has not been looking at.
import { ask, isStrayKey } from "./dialogs.js";
import { focusCard, neighbour, ruleAtOnce } from "./rulings.js";
import { select, selectedCards, toggleAll } from "./selection.js";
import { main } from "./server.js";

const STILL_PIXELS = 8;
const SETTLING_MILLISECONDS = 1000;

// Where the pointer last moved to, and the card that was there then.
let aim = { x: -Infinity, y: -Infinity };
let rearrangedAt = -Infinity;

function takeAim({ clientX: x, clientY: y, target }) {
  if (Math.hypot(x - aim.x, y - aim.y) > STILL_PIXELS) aim = { x, y, key: target.closest("[data-id]")?.dataset.key };
}

/** Whether a card has just slid under a pointer that was aimed at another. A key's click has no `detail`. */
function isMisaimed(event, card) {
  return event.detail > 1 || (event.detail && card.dataset.key !== aim.key && event.timeStamp - rearrangedAt < SETTLING_MILLISECONDS);
}

document.addEventListener("pointermove", takeAim);
document.addEventListener("pointerdown", takeAim);
main.addEventListener("rearranged", (event) => (rearrangedAt = event.timeStamp));

document.addEventListener("click", (event) => {
  const { target } = event;
  const { verb, other } = target.dataset;
  const card = target.closest("[data-id]");
  if (verb) {
    if (isMisaimed(event, card)) return;
    const dialog = document.querySelector(`dialog#${verb}`);
    if (dialog) ask(dialog, card);
    else ruleAtOnce(verb, [card], other ? { other } : {});
  } else if (target.id === "confirm-selected") ruleAtOnce("confirm", selectedCards());
  else if (target.id === "select-all") toggleAll();
  else if (target.id === "select-none") select(() => false);
  else if ("cancel" in target.dataset) target.closest("dialog").close();
});

function pressOnPage(key) {
  const card = document.activeElement.closest(".card") ?? document.querySelector(".sheet");
  const click = (within, selector) => within?.querySelector(selector)?.click();
  const search = document.querySelector("#search");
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
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("#search")) return;
  if (document.querySelector("dialog[open]")) {
    if (isStrayKey(event)) event.preventDefault();
    if (key !== "Enter" || event.shiftKey || !target.matches("textarea, [type=radio]")) return;
    event.preventDefault();
    target.form.requestSubmit();
  } else if (!isStrayKey(event) && !(event.repeat && key !== "j" && key !== "k")) {
    // A key held down must not confirm a whole queue, nor Caps Lock a selection.
    if (pressOnPage(key.length === 1 && !event.shiftKey ? key.toLowerCase() : key)) event.preventDefault();
  }
});
