// The form that holds a mark. It is never replaced or disabled, so every key acts on it at once.

const form = document.getElementById("mark");
const rubric = () => document.getElementById("items").dataset;

export const EMPTY = { items: [], adjustment: 0, comment: "" };
export const { adjustment: pointsField, comment: commentField } = form.elements;
export const items = () => [...form.querySelectorAll("[name=items]")];
export const worth = () => Number(rubric().points);
export const fromFull = () => rubric().fromFull === "true";
export const version = () => Number(rubric().version);

export function read() {
  return {
    items: items().filter((item) => item.checked).map((item) => item.value),
    adjustment: Number(pointsField.value.replace(",", ".").replace("−", "-")),
    comment: commentField.value.trim(),
  };
}

export function write(mark) {
  tick(mark.items);
  pointsField.value = mark.adjustment || "";
  commentField.value = mark.comment;
}

export function tick(ids) {
  for (const item of items()) item.checked = ids.includes(item.value);
}

// It tells a typed 0 from an empty field.
export const snapshot = () => JSON.stringify([read(), pointsField.value]);

export const isSame = (first, second) => JSON.stringify(parts(first)) === JSON.stringify(parts(second));
const parts = (mark) => mark && [mark.items, mark.adjustment, mark.comment];

function sum(mark) {
  const ticked = items().filter((item) => mark.items.includes(item.value));
  return ticked.reduce((total, item) => total + Number(item.dataset.points), fromFull() ? worth() : 0);
}

export function score(mark) {
  const points = Math.min(worth(), Math.max(0, sum(mark) + mark.adjustment));
  return Number.isNaN(points) ? "?" : Number(points.toFixed(2));
}

export function giveFullMarks() {
  for (const item of items()) item.checked = item.dataset.points > 0;
  pointsField.value = Math.max(0, Number((worth() - sum(read())).toFixed(4))) || "";
}

export function addComment(text) {
  const typed = commentField.value.trim();
  if (text && !typed.includes(text)) commentField.value = typed ? `${typed}\n${text}` : text;
}
