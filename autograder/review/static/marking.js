// Marking by keyboard.

import { enqueue, isBusy, post, say, show } from "./site.js";

const page = () => document.getElementById("page");
const form = () => document.getElementById("mark");
const field = (name) => form().elements.namedItem(name);
const items = () => [...form().querySelectorAll("[name=items]")];
const members = () => [...document.querySelectorAll(".member")];
const versions = (member) => JSON.parse(member.dataset.versions);

let untouched; // the form as the server sent it
let kept; // what the TA had entered when the page was refreshed under them
let lastKey;

function entered() {
  return {
    items: items().filter((item) => item.checked).map((item) => item.value),
    adjustment: Number(field("adjustment").value),
    comment: field("comment").value,
  };
}

function enter(mark) {
  for (const item of items()) item.checked = mark.items.includes(item.value);
  field("adjustment").value = mark.adjustment || "";
  field("comment").value = mark.comment;
}

const isEdited = () => JSON.stringify(entered()) !== untouched;

function ticked() {
  return items().reduce((sum, item) => sum + item.checked * item.dataset.points, Number(form().dataset.start));
}

function update() {
  const score = Math.min(form().dataset.points, Math.max(0, ticked() + entered().adjustment));
  document.getElementById("score").value = Number(score.toFixed(2));
  const students = members().filter((member) => member.checked).flatMap((member) => Object.keys(versions(member)));
  document.querySelector("#save span").textContent = students.length > 1 ? `Mark all ${students.length}` : "Mark";
}

function arrive() {
  untouched = JSON.stringify(entered());
  if (kept) {
    enter(kept.mark);
    // The draft stands against the answers and versions that the TA saw, not against any that came since.
    for (const member of members()) {
      const seen = kept.members.find((old) => Object.keys(versions(member))[0] in versions(old));
      member.checked = Boolean(seen?.checked);
      if (seen) Object.assign(member.dataset, { digest: seen.dataset.digest, versions: seen.dataset.versions });
    }
  }
  kept = null;
  history.replaceState(null, "", page().dataset.here);
  update();
}

async function save(withdrawn = false) {
  const answers = members()
    .filter((member) => member.checked)
    .map((member) => ({ digest: member.dataset.digest, versions: versions(member) }));
  if (!answers.length) throw new Error("Tick at least one answer to mark.");
  if (!form().reportValidity()) throw new Error("Check the points.");
  const mark = { question: form().dataset.question, answers, withdrawn, ...entered() };
  await post("/edits/mark", mark, () => show(page().dataset.here));
}

async function saveAndGoOn() {
  await save();
  await show(page().dataset.onward);
  scrollTo(0, 0);
}

async function unmark() {
  if (!document.getElementById("unmark")) return;
  await save(true);
  await show(page().dataset.here);
}

async function go(link) {
  if (!link) return;
  if (isEdited()) await save();
  await show(link.href);
}

function fullMarks() {
  for (const item of items()) item.checked = item.dataset.points > 0;
  field("adjustment").value = Math.max(0, Number((form().dataset.points - ticked()).toFixed(4))) || "";
}

function reuse(button) {
  if (button) field("comment").value = button.value;
}

const KEYS = {
  enter: saveAndGoOn,
  j: () => go(document.getElementById("next")),
  k: () => go(document.getElementById("previous")),
  u: unmark,
  f: fullMarks,
  c: () => field("comment").focus(),
  p: () => field("adjustment").select(),
};

function actionFor(event) {
  // By position rather than by character, since some keyboards need Shift for digits.
  const digit = event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1];
  if (digit === "0") return () => enter({ items: [], adjustment: 0, comment: "" });
  if (digit && event.shiftKey) return () => reuse(document.querySelectorAll(".reuse")[digit - 1]);
  if (digit) return () => items()[digit - 1]?.click();
  return KEYS[event.key.toLowerCase()];
}

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.key === "Escape") return say(""), target.blur();
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const entering = event.key === "Enter" && !event.shiftKey;
  if (target.matches("textarea, input:not([type=checkbox])") && !(entering && target.form === form())) return;
  if (entering && target.matches("a, summary, button")) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  // A held or doubled Enter would give nothing to answers that nobody has read.
  if (event.repeat || (entering && isBusy() && lastKey === "Enter")) return;
  lastKey = event.key;
  enqueue(async () => (await action(), update()));
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-go]");
  const button = event.target.closest(".reuse, #unmark");
  if (link) event.preventDefault(), enqueue(() => go(link));
  if (button?.id === "unmark") enqueue(unmark);
  else if (button) reuse(button), button.blur();
});
document.addEventListener("submit", (event) => {
  if (event.target !== form()) return;
  event.preventDefault();
  if (!isBusy()) enqueue(saveAndGoOn);
});
document.addEventListener("input", update);
document.addEventListener("refreshing", () => (kept = isEdited() ? { mark: entered(), members: members() } : null));
document.addEventListener("shown", arrive);
addEventListener("beforeunload", (event) => isEdited() && event.preventDefault());
arrive();
