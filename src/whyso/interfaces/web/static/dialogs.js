// Rulings that need words. What is typed is kept, through Esc and a reload, until it has been written.
import { refreshSoon, showResult, subjectOf } from "./rulings.js";
import { inTurn, post, say } from "./server.js";

const STRAY_KEY_MILLISECONDS = 600;

// Whoever types on after Enter must not have the rest taken for shortcuts when the dialog closes.
let lastStrayKey = -Infinity;
export function isStrayKey(event) {
  const isStray = document.querySelector("dialog[open][aria-busy=true]") || event.timeStamp - lastStrayKey < STRAY_KEY_MILLISECONDS;
  if (isStray && event.key.length === 1) lastStrayKey = event.timeStamp;
  return isStray && event.key.length === 1;
}

export function ask(dialog, card) {
  const form = dialog.querySelector("form");
  const draft = `whyso-draft ${dialog.id} ${card.dataset.key}`;
  const typed = () => Object.fromEntries(new FormData(form));
  // One dialog serves every card, so a late reply must check that it is still the one being shown.
  const opening = (dialog.opening = { subject: subjectOf([card]) });
  const isShown = () => dialog.open && dialog.opening === opening;

  async function submit(verb, subject) {
    const order = { ...typed(), ...subject };
    dialog.ariaBusy = "true";
    await inTurn(async () => {
      const reply = await post(verb, order);
      const [made] = Object.values(reply.done ?? {});
      if (isShown()) dialog.ariaBusy = "false";
      if (made) {
        sessionStorage.removeItem(draft);
        if (isShown()) dialog.close();
        showResult(verb, [card], { done: { [card.dataset.id]: made } });
      } else if (isShown()) {
        showRefusal(dialog, reply, (theirs) => submit("revise", theirs));
        refreshSoon();
      } else {
        say(`${card.ariaLabel}: ${reply.error ?? Object.values(reply.fates)[0].told}`);
      }
    });
  }

  form.reset();
  dialog.ariaBusy = "false";
  showRefusal(dialog, {});
  dialog.querySelector("h2").textContent = card.ariaLabel;
  dialog.querySelector(".offered")?.replaceChildren(...JSON.parse(card.dataset.options).map((option) => offer(option, form)));
  if (form.to) form.to.value = card.dataset.to;
  for (const [name, value] of Object.entries(JSON.parse(sessionStorage.getItem(draft) ?? "{}"))) form[name].value = value;
  const showPreview = () => form.to && inTurn(() => isShown() && preview(dialog, { ...typed(), ...opening.subject }));
  form.oninput = () => {
    sessionStorage.setItem(draft, JSON.stringify(typed()));
    showPreview();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    if (dialog.ariaBusy !== "true") submit(dialog.id, opening.subject);
  };
  dialog.showModal();
  form.querySelector(":checked")?.focus();
  showPreview();
}

/** If someone else ruled first, show their ruling. Replacing it takes a button of its own, never Enter. */
function showRefusal(dialog, { error = "", fates = {} }, replace) {
  const [fate] = Object.values(fates);
  dialog.querySelector(".error").textContent = fate?.notice ?? error;
  dialog.querySelector(".theirs").textContent = fate?.told ?? "";
  const button = dialog.querySelector(".overrule");
  if (!button) return;
  button.hidden = !fate?.seen;
  button.onclick = () => dialog.ariaBusy !== "true" && replace({ ids: [fate.id], seen: { [fate.id]: fate.seen } });
}

function element(name, properties) {
  return Object.assign(document.createElement(name), properties);
}

function offer(option, form) {
  const onclick = () => {
    form.chosen.value = option;
    form.oninput();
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
