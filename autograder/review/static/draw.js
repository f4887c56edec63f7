// Writes the state of marking into the page. It never touches the fields that a TA types in.

import { studentPage } from "./cards.js";
import * as form from "./rubric.js";

const NEIGHBOURS = 20;
const byId = (id) => document.getElementById(id);
const row = (id) => byId(id).content.firstElementChild.cloneNode(true);
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const outOf = (mark) => `${form.score(mark)} / ${form.worth()}`;

export const isDone = (student) => Boolean(student.mark) || student.overridden;

// What has not changed stays in place, so that it keeps the focus, and a click on it is not lost.
function fill(parent, children) {
  const isSame = (child, index) => child.isEqualNode(parent.childNodes[index]);
  if (children.length !== parent.childNodes.length || !children.every(isSame)) parent.replaceChildren(...children);
}

const setText = (element, text) => fill(element, text ? [new Text(text)] : []);

export function draw({ queue, comments, current, index, lastMark }) {
  const { answers } = queue;
  drawProgress(queue, answers);
  drawQueue(queue, answers, index);
  drawStudents(current, answers[index]);
  drawNotices(queue, current, answers, index);
  drawComments(comments, queue.state.comments);
  const count = current.answer.students.length;
  const chosen = count - current.leftOut.size;
  setText(byId("place"), `${index + 1} of ${answers.length}${count > 1 ? ` · ${count} identical answers` : ""}`);
  setText(byId("score"), String(form.score(form.read())));
  setText(byId("save").firstChild, count === 1 ? "Mark" : `Mark ${chosen === count ? "all" : `${chosen} of`} ${count}`);
  setText(byId("last"), lastMark ? ` (${form.score(lastMark)})` : "");
  byId("unmark").hidden = !current.mark;
  byId("previous").disabled = index === 0;
  byId("next").disabled = index === answers.length - 1;
}

function drawProgress(queue, answers) {
  const students = answers.flatMap((answer) => answer.students);
  const done = students.filter(isDone).length;
  const waiting = queue.outbox.length;
  setText(byId("progress"), `${done} of ${students.length} marked`);
  byId("meter").style.width = `${(100 * done) / students.length}%`;
  byId("finished").hidden = done < students.length || waiting > 0 || queue.kept.length > 0;
  let status = queue.kept.length ? `${queue.kept.length} not saved` : "All saved";
  if (waiting) status = `Saving ${plural(waiting, "mark")}…`;
  if (waiting && queue.problem) status = `${plural(waiting, "mark")} not confirmed yet. ${queue.problem} Trying again.`;
  setText(byId("saving"), status);
  byId("saving").classList.toggle("stuck", Boolean((waiting && queue.problem) || queue.kept.length));
}

function drawQueue(queue, answers, index) {
  const first = Math.max(0, Math.min(index - NEIGHBOURS / 4, answers.length - NEIGHBOURS));
  const links = answers.slice(first, first + NEIGHBOURS).map((answer, offset) => {
    const link = row("queue-row");
    const [excerpt, count] = link.children;
    link.dataset.index = first + offset;
    link.ariaCurrent = String(first + offset === index);
    link.classList.toggle("done", answer.students.every(isDone));
    link.classList.toggle("unsaved", Boolean(queue.keptFor(answer)));
    excerpt.textContent = answer.excerpt;
    count.textContent = answer.students.length;
    count.hidden = answer.students.length === 1;
    return link;
  });
  fill(byId("queue"), links);
}

function drawStudents(current, latest) {
  const students = current.answer.students.map(
    (student) => latest.students.find((each) => each.number === student.number) ?? student,
  );
  const rows = students.map((student) => {
    const item = row("student-row");
    const [box, link, chip] = item.children;
    box.dataset.student = student.number;
    box.ariaLabel = `Give ${student.label} this mark`;
    link.href = studentPage(student.number);
    link.textContent = student.label;
    chip.textContent = student.overridden ? "overridden" : student.mark && outOf(student.mark);
    chip.classList.add(student.overridden ? "warn" : "good");
    chip.hidden = !isDone(student);
    return item;
  });
  const list = byId("students");
  fill(list, rows);
  for (const box of list.querySelectorAll("input")) box.checked = !current.leftOut.has(Number(box.dataset.student));
}

function drawNotices(queue, current, answers, index) {
  const buttons = answers.flatMap((answer, place) => {
    if (!queue.keptFor(answer)) return [];
    const button = Object.assign(document.createElement("button"), { className: "link" });
    Object.assign(button.dataset, { action: "open", index: place });
    button.textContent = `answer ${place + 1}`;
    return [button];
  });
  fill(byId("unsaved").firstElementChild, buttons);
  byId("unsaved").hidden = !buttons.length;
  byId("refusal").hidden = !current.kept;
  setText(byId("refusal").querySelector("span"), current.kept?.reason);
  byId("new-rubric").hidden = queue.state.rubric <= form.version();
  const news = newsOf(queue, current.answer, answers[index]);
  setText(byId("shared"), news);
  byId("shared").hidden = !news;
}

function newsOf(queue, opened, latest) {
  if (latest.id !== opened.id) return "New work has replaced this answer. Move on and come back to read it.";
  const marks = new Map(latest.students.map((student) => [student.number, student.mark]));
  const isChanged = (student) => marks.has(student.number) && !form.isSame(student.mark, marks.get(student.number));
  if (opened.students.some(isChanged)) return "This answer's mark has changed since you opened it.";
  return queue.state.taken.includes(opened.id) ? "Another TA has this open too." : "";
}

function drawComments(comments, inUse) {
  const keyed = comments.keyed.flatMap((text, index) => (text ? [commentRow(text, `⇧${index + 1}`)] : []));
  const others = inUse.filter((text) => !comments.keyed.includes(text)).sort();
  fill(byId("comments"), keyed);
  fill(byId("more-comments").lastElementChild, others.map((text) => commentRow(text, "")));
  byId("more-comments").hidden = !others.length;
}

function commentRow(text, key) {
  const item = row("comment-row");
  const [reuse, free] = item.children;
  reuse.value = free.value = reuse.title = reuse.lastChild.textContent = text;
  reuse.firstChild.textContent = key;
  reuse.firstChild.hidden = free.hidden = !key;
  return item;
}
