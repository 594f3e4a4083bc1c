// Draws a frame from the server. Only the cards' art is markup.

import { $, make, percent, tableRow } from "./shared.js";

const MANY_SEATS = 4, MANY_CARDS = 30, MANY_IN_HAND = 14, MOVES_SHOWN = 3;

function drawCard(card, art, answers) {
  const own = answers.filter((answer) => card.moves.includes(answer.move));
  const element = make(own.length ? "button" : "span", { className: "card", innerHTML: art[card.art], title: card.name });
  element.dataset.moves = JSON.stringify(card.moves);
  element.classList.toggle("new", card.new);
  element.classList.toggle("blank", card.blank && !card.moves.length);
  element.classList.toggle("repeats", own.some((answer) => answer.repeats));
  element.classList.toggle("idle", answers.length > 0 && card.moves.length > 0 && !own.length);
  if (own.length) element.setAttribute("aria-label", own.length > 1 ? `Play ${card.name}` : own[0].label);
  return element;
}

// Cards that stand for one of the answers become buttons.
export function drawTable(frame, answers = []) {
  const drawRow = (row) => {
    const cards = row.cards.map((card) => drawCard(card, frame.art, answers));
    return make("div", {}, make("div", { className: "label" }, row.label), make("div", { className: "cards" }, ...cards));
  };
  const seats = frame.seats.map((seat, number) => {
    const className = frame.marked.includes(number) ? "seat marked" : "seat";
    const title = make("h2", {}, seat.name, make("small", {}, seat.note));
    return make("section", { className }, title, make("div", { className: "rows" }, ...seat.rows.map(drawRow)));
  });
  $("own").replaceChildren(seats[frame.viewer]);
  $("others").replaceChildren(...seats.slice(frame.viewer + 1), ...seats.slice(0, frame.viewer));
  $("middle").replaceChildren(...frame.middle.map(drawRow), make("div", {}, ...frame.notes.map((note) => make("p", {}, note))));
  $("own").classList.toggle("crowded", $("own").querySelectorAll(".card").length > MANY_IN_HAND);
  const shown = $("others").querySelectorAll(".card:not(.blank)").length;
  $("others").classList.toggle("crowded", seats.length > MANY_SEATS || shown > MANY_CARDS);

  $("title").textContent = frame.title;
  $("paragraphs").replaceChildren(...frame.rules.map((paragraph) => make("p", {}, paragraph)));
  $("log").replaceChildren(...frame.log.map((line) => make("li", {}, line)).reverse());
  $("recent").textContent = frame.recent.join(" ");
  const scores = frame.scores.map(([name, gained, total]) => tableRow(name, `+${gained}`, total));
  $("scores").tBodies[0].replaceChildren(...scores);
  $("scores").hidden = !scores.length;
  ask(frame.question);
}

export function ask({ text, help }) {
  $("question").textContent = text;
  $("help").textContent = help;
}

// Whatever has to be looked at may lie in a box that scrolls.
export function reveal() {
  for (const wanted of ["#others .marked", "#others button", "#own button", ".card.advised"]) {
    document.querySelector(wanted)?.scrollIntoView({ block: "nearest" });
  }
}

export function drawAdvice({ adviser, moves, chance, margin, source }) {
  const mixed = moves.slice(0, MOVES_SHOWN).map(({ label, share }) => (share > 0.995 ? label : `${label} (${percent(share)} of the time)`));
  const lines = [make("p", {}, `Advice from ${adviser}: `, make("b", {}, mixed.join(", or ")), moves.length > MOVES_SHOWN ? ", or others." : ".")];
  if (chance !== undefined) {
    const figure = percent(chance) + (margin === null ? "" : ` ± ${Math.round(100 * margin)}`);
    lines.push(make("p", {}, "Your chance of winning, if it plays on for you: ", make("b", {}, figure), `, ${source}.`));
  }
  $("advice").replaceChildren(...lines);
  markAdvised(moves);
}

export function markAdvised(moves) {
  for (const element of document.querySelectorAll("[data-moves]")) {
    const own = JSON.parse(element.dataset.moves);
    element.classList.toggle("advised", moves.some(({ move, advised }) => advised && own.includes(move)));
  }
  reveal();
}

addEventListener("resize", reveal);
