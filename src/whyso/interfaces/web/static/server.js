// Talking to the server, and saying so when that fails.

export const main = document.querySelector("main");
export const words = JSON.parse(document.querySelector("#toast").dataset.words);
const toast = document.querySelector("#toast");
const trouble = document.querySelector("#trouble");

// Shared by this origin's tabs, so opening the new address after a restart revives them all.
if (main.dataset.token) localStorage.setItem("whyso-token", main.dataset.token);

// Requests take turns, so that an old view never lands on top of a newer ruling.
let turn = Promise.resolve();
export function inTurn(job) {
  turn = turn.then(job).catch((error) => showTrouble(error.message));
  return turn;
}

let fading;
export function say(message) {
  if (toast.textContent !== message) toast.textContent = message;
  clearTimeout(fading);
  fading = setTimeout(() => (toast.textContent = ""), 2500 + 50 * message.length);
}

/** A notice that lasts until the page is level with the files again. */
export function showTrouble(message) {
  if (trouble.textContent !== message) trouble.textContent = message;
  if (!message) return;
  main.dataset.version = "";
  document.querySelector("#summary h1")?.replaceChildren(words.unchecked);
}

export async function send(address, options = {}) {
  const headers = { "X-Whyso-Token": localStorage.getItem("whyso-token") ?? "" };
  const response = await fetch(address, { ...options, headers }).catch(() => null);
  if (!response || response.status === 403) throw new Error(response ? words.restarted : words.unreachable);
  return response;
}

export async function load(address) {
  const response = await send(address);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok) throw new Error((page.querySelector("main .opening p") ?? page.body).textContent);
  return page;
}

/** Gives the server's reply, or `error`. */
export async function post(verb, order) {
  try {
    const response = await send(`/actions/${verb}`, { method: "POST", body: JSON.stringify(order) });
    return response.headers.get("Content-Type") === "application/json" ? await response.json() : { error: await response.text() };
  } catch (error) {
    showTrouble(error.message);
    return { error: error.message };
  }
}
