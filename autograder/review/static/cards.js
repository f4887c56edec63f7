// Shows an answer, and fetches the next few before they are needed.

import { fillIn, load, pause } from "./site.js";

const AHEAD = 4;
const REMEMBERED = 30;
const page = document.getElementById("page");
const stage = document.getElementById("card");
const cards = new Map();

// The page's addresses are those of a student 0.
const addressOf = (template, number) => new URL(template.replace(/\/0(?=(\/answer.*)?$)/, `/${number}`), location);
export const studentPage = (number) => addressOf(page.dataset.studentUrl, number);

function cardAddress(answers, index) {
  const address = addressOf(page.dataset.answerUrl, answers[index].students[0].number);
  address.searchParams.set("id", answers[index].id);
  if (index) address.searchParams.set("after", answers[index - 1].students[0].number);
  return address.href;
}

async function fetchInto(card, address) {
  while (cards.get(address) === card) {
    try {
      card.innerHTML = await load(address);
      return fillIn();
    } catch (error) {
      card.firstChild.textContent = `This answer could not be fetched. ${error.message}`;
      await pause(2);
    }
  }
}

function cardFor(answers, index) {
  const address = cardAddress(answers, index);
  const card = cards.get(address) ?? document.createElement("div");
  const isNew = !cards.delete(address);
  cards.set(address, card);
  if (cards.size > REMEMBERED) cards.delete(cards.keys().next().value);
  if (isNew) {
    card.innerHTML = '<p class="muted">Loading…</p>';
    fetchInto(card, address);
  }
  return card;
}

// The page comes with its first answer in place.
export function adoptCard(answers, index) {
  cards.set(cardAddress(answers, index), stage.firstElementChild);
}

export function showCard(answers, index, upcoming) {
  stage.replaceChildren(cardFor(answers, index));
  const ahead = upcoming.filter((next) => next !== index).slice(0, AHEAD).map((next) => cardFor(answers, next));
  if (index + 1 < answers.length) cardFor(answers, index + 1);
  // Once it is in the document, the next answer's PDF is fetched too.
  document.getElementById("ahead").replaceChildren(...ahead.slice(0, 1));
  fillIn();
}
