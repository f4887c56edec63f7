// Marking by keyboard. Every action here finishes at once, without the network, so no key can be lost or misread.

import { adoptCard, showCard } from "./cards.js";
import { Comments } from "./comments.js";
import { draw, isDone } from "./draw.js";
import { Queue } from "./queue.js";
import * as form from "./rubric.js";
import { say, showAgain } from "./site.js";

const data = JSON.parse(document.getElementById("data").textContent);
const queue = new Queue(data.state, data.syncUrl, onNews);
const comments = new Comments(data.syncUrl);

// The answer on screen, as it was when it was opened. News from the server never changes it under the TA.
let current;
let lastMark;
let leavingFor;

const isWaiting = (answer) => !answer.students.every(isDone);
const isEdited = () => form.snapshot() !== current.untouched;
const chosen = () => current.answer.students.filter((student) => !current.leftOut.has(student.number));
const redraw = () => draw({ queue, comments, current, index: position(), lastMark });

function position(answers = queue.state.answers) {
  const { id, students } = current.answer;
  const same = answers.findIndex((answer) => answer.id === id);
  const resubmitted = answers.findIndex((answer) => answer.students.some((each) => each.number === students[0].number));
  return Math.max(0, same < 0 ? resubmitted : same);
}

// The unmarked answers in the order in which Enter reaches them. Those that another TA has open come last.
function upcoming(answers, index) {
  const later = answers.map((_, step) => (index + step + 1) % answers.length);
  const waiting = later.filter((place) => isWaiting(answers[place]));
  const isTaken = (place) => queue.state.taken.includes(answers[place].id);
  return [...waiting.filter((place) => !isTaken(place)), ...waiting.filter(isTaken)];
}

// The students whom the form is for, when not all of an answer's students are marked alike.
function studentsToMark(answer, kept, alone) {
  const wanted = answer.students.filter(({ number }) => number === alone || kept?.students.includes(number));
  if (wanted.length) return wanted;
  const model = answer.students.find((student) => !isDone(student)) ?? answer.students[0];
  return answer.students.filter((each) => form.isSame(each.mark, model.mark) && each.overridden === model.overridden);
}

function open(index, alone = 0) {
  const { answers } = queue;
  const answer = answers[index];
  const kept = queue.keptFor(answer);
  const students = studentsToMark(answer, kept, alone);
  const leftOut = new Set(answer.students.filter((each) => !students.includes(each)).map((each) => each.number));
  form.write(kept?.mark ?? students[0].mark ?? form.EMPTY);
  current = { answer, kept, leftOut, mark: students[0].mark, untouched: form.snapshot(), key: "" };
  queue.open = answer.id;
  showCard(answers, index, upcoming(answers, index));
  document.activeElement.blur();
  const steps = document.getElementById("steps");
  if (steps.getBoundingClientRect().top < 0) steps.scrollIntoView();
}

function asSave(mark) {
  const students = chosen();
  const replaces = [...new Map(students.map((student) => [JSON.stringify(student.mark), student.mark])).values()];
  const numbers = students.map((student) => student.number);
  return { answer: current.answer.id, students: numbers, mark, replaces, from_full: form.fromFull() };
}

// Returns false, and says why, if the mark can't be given.
function save(mark = form.read()) {
  if (!chosen().length) return refuse("Tick at least one student to mark.");
  if (mark && !(Math.abs(mark.adjustment) <= form.worth())) {
    form.pointsField.focus();
    return refuse(`The points must be a number between −${form.worth()} and ${form.worth()}.`);
  }
  if (current.kept || chosen().some((student) => !form.isSame(student.mark, mark))) queue.add(asSave(mark));
  lastMark = mark ?? lastMark;
  comments.learn([mark?.comment]);
  say("");
  return true;
}

function refuse(message) {
  say(message, true);
  return false;
}

function goOn() {
  const { answers } = queue;
  const index = position(answers);
  open(upcoming(answers, index)[0] ?? index);
  queue.sync();
}

// A form that nobody has touched never becomes a mark, so a second Enter can't mark an answer unread.
function enter() {
  if (isEdited() || current.key || (current.mark && !current.kept)) return save() && goOn();
  if (current.kept) return say("Yours is not saved. Press M to save it, or J to go on.");
  say(`Nothing is entered. For ${form.fromFull() ? "full marks, press F" : "no marks, press 0"} first. J skips.`);
}

function goTo(index) {
  const isGiven = isEdited() || (current.key && current.key !== "clear");
  if (isGiven && !save()) return;
  open(queue.state.answers[index] ? index : position());
  queue.sync();
}

function toggleItem(number) {
  const item = form.items()[number - 1];
  if (item) item.click();
  else say(`The rubric has no item ${number}. Press P to type points.`);
}

// For a key that gives a whole mark, which may look the same as an untouched form.
const wholeMark = (key, fill) => () => {
  fill();
  current.key = key;
};

const ACTIONS = {
  enter,
  next: () => goTo(position() + 1),
  previous: () => goTo(position() - 1),
  open: (link) => goTo(Number(link.dataset.index)),
  fullMarks: wholeMark("full", form.giveFullMarks),
  clear: wholeMark("clear", () => form.write(form.EMPTY)),
  repeat: () => (lastMark ? wholeMark("repeat", () => form.write(lastMark))() : say("There is no mark to repeat yet.")),
  unmark: () => current.mark && save(null) && open(position()),
  saveMine: () => current.kept && save(current.kept.mark || isEdited() ? form.read() : null) && goOn(),
  dropMine: () => {
    queue.forget(current.kept.students);
    open(position());
  },
  comment: () => form.commentField.focus(),
  points: () => {
    form.pointsField.focus();
    form.pointsField.select();
  },
  reuse: (button) => form.addComment(button.value),
  freeKey: (button) => comments.free(button.value),
  showRubric: showAgain,
};
const LETTERS = {
  j: "next", k: "previous", u: "unmark", f: "fullMarks", r: "repeat", m: "saveMine", c: "comment", p: "points",
};

function actionFor(event) {
  if (event.key === "Enter") return event.shiftKey ? null : ACTIONS.enter;
  // By position rather than by character, since some keyboards need Shift for digits, and some have no Latin letters.
  const digit = event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1];
  if (digit === "0") return ACTIONS.clear;
  if (digit && event.shiftKey) return () => form.addComment(comments.keyed[digit - 1]);
  if (digit) return () => toggleItem(digit);
  const letter = /^[^\0-\x7f]$/.test(event.key) ? event.code.replace("Key", "") : event.key;
  return ACTIONS[LETTERS[letter.toLowerCase()]];
}

function belongsToTarget({ key, target }) {
  if (key !== "Enter") return target.matches("textarea, select, input:not([type=checkbox])");
  return target.matches("a, summary, button") || (target.form && target.form !== form.commentField.form);
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    say("");
    event.target.blur();
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || belongsToTarget(event)) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action();
  redraw();
});

document.addEventListener("click", (event) => {
  // What the mouse has clicked must not keep the focus, or Enter would press it again.
  if (event.detail) event.target.closest("a, summary, button")?.blur();
  const control = event.target.closest("[data-action]");
  const link = event.target.closest("a:not([download])");
  if (control) {
    event.preventDefault();
    ACTIONS[control.dataset.action](control);
    redraw();
  } else if (link && queue.outbox.length && !queue.problem && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    leavingFor = link.href;
  }
});

document.addEventListener("input", ({ target }) => {
  if (target.dataset.student) current.leftOut[target.checked ? "delete" : "add"](Number(target.dataset.student));
  redraw();
});

function onNews() {
  if (leavingFor && !queue.outbox.length) location.assign(leavingFor);
  if (!queue.outbox.length) leavingFor = "";
  comments.learn(queue.state.comments);
  for (const { mark, students } of queue.strays) {
    say(`A mark was not saved, because that answer is gone.${mark?.comment ? ` You wrote: ${mark.comment}` : ""}`, true);
    queue.forget(students);
  }
  const wasRefused = queue.keptFor(current.answer) !== current.kept;
  const isIdle = !isEdited() && !current.key && !document.activeElement.matches("textarea, input");
  if (wasRefused && isIdle) open(position());
  rememberPlace();
  redraw();
}

// So that a reload, or Back from a student's page, comes to the same answer.
function rememberPlace() {
  const here = new URL(location.href);
  const { number } = chosen()[0] ?? current.answer.students[0];
  here.searchParams.set("student", number);
  if (number !== data.alone) here.searchParams.delete("alone");
  if (here.href !== location.href) history.replaceState(null, "", here);
}

// The rubric's items are replaced when it is edited, and when names are shown.
let before;
document.addEventListener("refreshing", () => {
  before = { mark: form.read(), fromFull: form.fromFull(), edited: isEdited() };
});
document.addEventListener("shown", () => {
  form.tick(before.mark.items);
  if (current.mark && before.fromFull !== form.fromFull()) keepScore();
  if (!before.edited) current.untouched = form.snapshot();
  queue.sync();
  redraw();
});

// As the server does, when marks start from somewhere else than they did.
function keepScore() {
  const shift = form.fromFull() ? -form.worth() : form.worth();
  form.pointsField.value = before.mark.adjustment + shift || "";
  const shifted = (mark) => mark && { ...mark, adjustment: mark.adjustment + shift };
  current.answer.students = current.answer.students.map((student) => ({ ...student, mark: shifted(student.mark) }));
}

addEventListener("beforeunload", (event) => {
  if (isEdited() || queue.outbox.length || queue.kept.length) event.preventDefault();
});
addEventListener("pagehide", () => {
  if (isEdited()) queue.keep(asSave({ ...form.read(), adjustment: form.read().adjustment || 0 }), "You left the page.");
  queue.sendRest();
});

comments.learn(queue.state.comments);
adoptCard(queue.answers, data.index);
open(data.index, data.alone);
redraw();
document.getElementById("page").classList.remove("loading");
queue.sync();
