// Ticks on assumptions. They are kept by entry, since a browser restores them by position.
import { main } from "./server.js";

const bar = document.querySelector("#selection");
const boxes = () => [...document.querySelectorAll(".card > input")];
// A tick is for the entry as it was when ticked, and lapses if that changes.
const markOf = (box) => `${box.parentElement.dataset.id} ${box.parentElement.dataset.seen}`;

export const selectedCards = () => boxes().filter((box) => box.checked).map((box) => box.parentElement);

export function select(isWanted) {
  const ticks = boxes().filter(isWanted).map(markOf);
  history.replaceState({ ticks }, "");
  show();
}

export function toggleAll() {
  const isAll = selectedCards().length === boxes().length;
  select(() => !isAll);
}

function show() {
  const ticks = new Set(history.state?.ticks);
  for (const box of boxes()) box.checked = ticks.has(markOf(box));
  bar.querySelector("output").value = selectedCards().length;
  bar.hidden = !selectedCards().length;
}

if (bar) {
  main.addEventListener("change", () => select((box) => box.checked));
  main.addEventListener("rearranged", show);
  addEventListener("pageshow", show);
  show();
}
