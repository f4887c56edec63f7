// Sends each form as JSON, then swaps in the page as the server now sees it.

import { carryOver, entries } from "./forms.js";

const RETRY_SECONDS = [0.5, 1, 2];
const toast = document.getElementById("toast");
const busy = new Set();
let toastTimer;
let steps = Promise.resolve();

export function say(message, lasting = false) {
  toast.textContent = message;
  toast.hidden = !message;
  toast.className = lasting ? "lasting" : "";
  clearTimeout(toastTimer);
  if (!lasting) toastTimer = setTimeout(() => (toast.hidden = true), 2500);
}

export function setBusy(reason, isBusy) {
  if (isBusy) busy.add(reason);
  else busy.delete(reason);
  document.body.ariaBusy = String(busy.size > 0);
}

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

// The text of a page or of a part of one. It throws the server's own message if the server refuses.
export async function load(address) {
  const response = await fetch(address);
  const text = await response.text();
  if (response.ok) return text;
  throw new Error(parse(text).getElementById("message")?.textContent ?? response.statusText);
}

const parse = (html) => new DOMParser().parseFromString(html, "text/html");

// It throws only if there is no answer, in which case the server may or may not have acted.
export async function post(address, body, options = {}) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(address, { method: "POST", headers, body: JSON.stringify(body), ...options });
  const text = await response.text();
  const isJson = response.headers.get("Content-Type")?.includes("json");
  return { status: response.status, ...(isJson ? JSON.parse(text) : { message: response.statusText }) };
}

// The server ignores a change that it already has, so asking again tells us the truth.
async function postUntilAnswered(address, body) {
  for (const seconds of RETRY_SECONDS) {
    try {
      return await post(address, body);
    } catch {
      await pause(seconds);
    }
  }
  return post(address, body);
}

// Steps run one after another, so that each sees the page that the last one left.
function enqueue(key, step) {
  if (busy.has(key)) return;
  setBusy(key, true);
  steps = steps
    .then(step)
    .catch((error) => say(error.message, true))
    .finally(() => setBusy(key, false));
}

export const showAgain = () => enqueue(Symbol(), () => refresh());

// Returns whatever was typed into a field that the new page no longer has.
async function refresh(sent) {
  const fresh = parse(await load(location.href));
  // From here on nothing waits, so no key can fall between the old page and the new.
  document.dispatchEvent(new Event("refreshing"));
  const orphans = carryOver(fresh, sent, () => {
    for (const part of document.querySelectorAll("[data-live]")) part.replaceWith(fresh.getElementById(part.id));
  });
  document.dispatchEvent(new Event("shown"));
  if (orphans.length) say(`This is no longer on the page, and was not saved:\n${orphans.join("\n")}`, true);
  return orphans;
}

async function send(form, typed, button) {
  // An earlier save may have replaced the form, and moved its version on.
  const body = { ...entries(document.getElementById(form.getAttribute("id")) ?? form, "hidden"), ...typed, ...button };
  if (body.due) body.due = new Date(body.due).toISOString();
  for (const name of Object.keys(body)) if (body[name] === "") delete body[name];
  const reply = await postUntilAnswered(form.getAttribute("action"), body).catch(() => {
    throw new Error("The server does not answer, so this may not be saved. It is safe to send it again.");
  });
  const saved = reply.status === 200;
  say(reply.message, !saved);
  if (!saved && reply.status !== 409) return;
  try {
    const orphans = await refresh({ id: form.getAttribute("id"), typed: saved ? typed : null });
    if (orphans.length) say(`${reply.message}\nYou had typed: ${orphans.join("; ")}`, true);
  } catch {
    say(`${reply.message}\nThe page could not be brought up to date. Load it again.`, true);
  }
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (submitter?.dataset.confirm && !confirm(submitter.dataset.confirm)) return;
  const typed = entries(form, "visible");
  const button = submitter?.name ? { [submitter.name]: submitter.value } : {};
  if (form.dataset.busy) say(form.dataset.busy, true);
  enqueue(JSON.stringify([form.getAttribute("id"), typed, button]), () => send(form, typed, button));
});

// Fills in what is slow to draw, such as a PDF. One at a time, so that saves never wait behind them.
let filling = false;
export async function fillIn() {
  if (filling) return;
  filling = true;
  for (let place; (place = document.querySelector("[data-load]")); ) {
    const address = place.dataset.load;
    delete place.dataset.load;
    try {
      place.innerHTML = await load(address);
    } catch (error) {
      place.textContent = `This file could not be fetched (${error.message}). Load the page again.`;
    }
  }
  filling = false;
}

const A_YEAR = `max-age=${365 * 24 * 3600}`;

function remember(name, value, lifetime = "") {
  document.cookie = `${name}=${encodeURIComponent(value)}; path=/; samesite=strict; ${lifetime}`;
}

const cookie = (name) => decodeURIComponent(document.cookie.match(`(?:^|; )${name}=([^;]*)`)?.[1] ?? "");

if (!cookie("viewer")) remember("viewer", crypto.getRandomValues(new BigUint64Array(1))[0].toString(16));
const author = document.getElementById("author");
author.value = cookie("author");
author.addEventListener("input", () => remember("author", author.value, A_YEAR));
author.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.stopPropagation();
  author.blur();
});
document.getElementById("names").addEventListener("change", (event) => {
  remember("names", event.target.checked ? "shown" : "hidden");
  showAgain();
});
toast.addEventListener("click", () => say(""));
document.addEventListener("shown", fillIn);
fillIn();

// The token is in a cookie by now, and has no business in the history or a screenshot.
const here = new URL(location.href);
here.searchParams.delete("token");
history.replaceState(null, "", here);
