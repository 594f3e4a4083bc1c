// Draws one frame from the server. Names and notes only ever become text, and only the cards' art is markup.

export const $ = (id) => document.getElementById(id);

export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

function drawCard(card, art, legal) {
  const moves = card.moves.filter((move) => legal.includes(move));
  const element = make(moves.length ? "button" : "span", "card");
  element.innerHTML = art[card.art];
  element.title = card.name;
  element.classList.toggle("blank", card.blank && !card.moves.length);
  element.classList.toggle("idle", legal.length > 0 && card.moves.length > 0 && !moves.length);
  if (moves.length) {
    element.dataset.moves = JSON.stringify(moves);
    element.setAttribute("aria-label", moves.length > 1 ? `play ${card.name}` : moves[0]);
  }
  return element;
}

function drawRow(row, art, legal) {
  const cards = make("div", "cards", ...row.cards.map((card) => drawCard(card, art, legal)));
  return make("div", "", make("div", "label", row.label), cards);
}

export function drawTable(frame, art, legal) {
  const seats = frame.seats.map((seat) => {
    const rows = make("div", "rows", ...seat.rows.map((row) => drawRow(row, art, legal)));
    return make("section", seat.marked ? "seat marked" : "seat", make("h2", "", seat.title), make("p", "faint", seat.note), rows);
  });
  $("own").replaceChildren(seats[frame.viewer]);
  $("others").replaceChildren(...seats.slice(frame.viewer + 1), ...seats.slice(0, frame.viewer));
  const notes = make("div", "", ...frame.notes.map((note) => make("p", "", note)));
  $("middle").replaceChildren(...frame.middle.map((row) => drawRow(row, art, legal)), notes);
}

export function drawLog(events) {
  $("log").replaceChildren(...events.map((event) => make("li", "", event)).reverse());
}

export function drawAdvice(advice) {
  const percent = (share) => `${Math.round(100 * share)}%`;
  const rows = advice.moves.map(({ move, probability }) => {
    const bar = Object.assign(make("progress"), { value: probability });
    return make("tr", "", make("td", "", move), make("td", "", bar), make("td", "", percent(probability)));
  });
  const chance = `${advice.adviser} gives you a ${percent(advice.chance)} chance of winning (${advice.source}).`;
  $("advice").replaceChildren(make("p", "", chance), make("table", "", ...rows));
}
