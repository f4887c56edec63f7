// Sends each form as JSON, then swaps in the page as the server now sees it.

const toast = document.getElementById("toast");
let toastTimer;
let queue = Promise.resolve();
let queued = 0;

export function say(message, lasting = false) {
  toast.textContent = message;
  toast.hidden = !message;
  toast.className = lasting ? "lasting" : "";
  clearTimeout(toastTimer);
  if (!lasting) toastTimer = setTimeout(() => (toast.hidden = true), 2000);
}

// Steps run one after another, so a key pressed while a page is loading acts on that page.
// When one fails, those behind it are dropped: they were meant for a page that never came.
export function enqueue(step) {
  document.body.ariaBusy = String(++queued > 0);
  const turn = (queue = queue.then(step));
  turn
    .catch((error) => {
      if (queue === turn) queue = Promise.resolve();
      say(error instanceof TypeError ? "Not saved: the server does not answer. Is it still running?" : error.message, true);
    })
    .finally(() => (document.body.ariaBusy = String(--queued > 0)));
}

export const isBusy = () => queued > 0;

export async function show(address) {
  const response = await fetch(address);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok) throw new Error(fresh.body.textContent.trim());
  for (const details of document.querySelectorAll("details[id]")) {
    const same = fresh.getElementById(details.id);
    if (same) same.open = details.open;
  }
  for (const part of document.querySelectorAll("[data-live]")) part.replaceWith(fresh.getElementById(part.id));
  document.dispatchEvent(new Event("shown"));
}

export async function post(address, body, onConflict) {
  const response = await fetch(address, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  const { message } = await response.json();
  if (response.status === 409) await onConflict();
  if (!response.ok) throw new Error(message);
  say(message);
}

// Shows the page again, and keeps what was typed into any form but the one just sent.
async function refresh(sent) {
  const key = (field) => [field.form.getAttribute("action"), field.form.elements.question?.value,
    field.form.elements.namedItem("id")?.value, field.name].join();
  const fields = () => [...document.querySelectorAll("form[method=post] :is(input:not([type=hidden]), textarea)")];
  const typed = fields().filter((field) => field.form !== sent && field.value !== field.defaultValue);
  document.dispatchEvent(new Event("refreshing"));
  await show(location.href);
  for (const old of typed) {
    const field = fields().find((each) => key(each) === key(old));
    if (!field) continue;
    field.value = old.value;
    // It was typed against the old version, so saving it must still be checked against that.
    // The items of a rubric share one version, which the form just sent has moved on.
    const version = old.form.elements.version;
    const sibling = sent && old.form.closest("#rubric") && sent.closest("#rubric");
    if (version && !sibling) field.form.elements.version.value = version.value;
  }
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (form.inert) return;
  const body = Object.fromEntries(new FormData(form, event.submitter));
  if (body.due) body.due = new Date(body.due).toISOString();
  for (const name of Object.keys(body)) if (body[name] === "") delete body[name];
  form.inert = true;
  if (form.dataset.busy) say(form.dataset.busy, true);
  enqueue(async () => {
    try {
      await post(form.getAttribute("action"), body, () => refresh(form));
      await refresh(form);
    } finally {
      form.inert = false;
    }
  });
});

function remember(name, value) {
  document.cookie = `${name}=${encodeURIComponent(value)}; path=/; samesite=strict`;
}

if (!/(^|; )viewer=/.test(document.cookie)) remember("viewer", crypto.randomUUID());
const author = document.getElementById("author");
author.value = decodeURIComponent(document.cookie.match(/(?:^|; )author=([^;]*)/)?.[1] ?? "");
author.addEventListener("input", () => remember("author", author.value));
document.getElementById("names").addEventListener("change", (event) => {
  remember("names", event.target.checked ? "shown" : "hidden");
  event.target.blur();
  enqueue(() => refresh());
});
toast.addEventListener("click", () => say(""));

// The token is in a cookie by now, and has no business in the history or a screenshot.
const here = new URL(location.href);
here.searchParams.delete("token");
history.replaceState(null, "", here);
