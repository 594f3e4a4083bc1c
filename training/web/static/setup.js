// The form for a new game. The server fits what has been entered to what can be dealt, and the form shows that.

import { start } from "./game.js";
import { $, call, complain, make } from "./shared.js";

let wanted = null; // all that has been entered, even what this game cannot take
let latest = null; // the promise of the server's answer to that

// Rows are changed in place, so that the focus and a click that is under way stay where they are.
function offer(select, words, value) {
  if (select.dataset.words !== (select.dataset.words = JSON.stringify(words))) {
    select.replaceChildren(...words.map(([key, word]) => new Option(word, key)));
  }
  select.value = value;
}

function drawOpponents({ agents, choice }) {
  const rows = $("opponents").children;
  while (rows.length > choice.opponents.length) $("opponents").lastChild.remove();
  while (rows.length < choice.opponents.length) $("opponents").append(make("label", {}, `Opponent ${rows.length + 1}`, make("select", {})));
  choice.opponents.forEach((agent, seat) => offer(rows[seat].control, agents, agent));
}

function drawHouseRule(row, name, field) {
  row.hidden = !field;
  if (!field) return row.control?.remove();
  const { value, words, min, max } = field, type = typeof value === "boolean" ? "checkbox" : "number";
  if (!row.control) row.append(words ? make("select", { name }) : make("input", { name, type, required: type === "number" }));
  if (words) offer(row.control, words, value);
  else if (type === "checkbox") row.control.checked = value;
  else drawNumber(row.control, { value, min, max });
}

function drawNumber(input, { value, ...range }) {
  Object.assign(input, range, input === document.activeElement ? {} : { value });
}

function draw(form) {
  const rules = $("house-rules");
  offer($("game"), form.games, form.choice.game);
  drawNumber($("seats"), { value: form.choice.opponents.length + 1, max: form.most_seats });
  drawOpponents(form);
  if (!rules.children.length) rules.append(...form.labels.map(([, label]) => make("label", {}, label)));
  form.labels.forEach(([name], place) => drawHouseRule(rules.children[place], name, form.fields[name]));
}

function refuse(error) {
  $("refusal").textContent = error.message;
}

function enter({ target }) {
  const { opponents } = wanted, value = { checkbox: target.checked, number: target.valueAsNumber }[target.type] ?? target.value;
  if (!target.validity.valid) return;
  if (target === $("game")) wanted.game = value;
  else if (target === $("seats")) wanted.opponents = Array.from({ length: value - 1 }, (_, seat) => opponents[seat] ?? opponents.at(-1));
  else if (target.name) wanted.options[target.name] = value;
  else opponents[[...$("opponents").children].indexOf(target.parentNode)] = Number(value);
  $("refusal").textContent = "";
  const own = (latest = call("form", wanted));
  own.then((form) => own === latest && draw(form), refuse);
}

export async function openSetup(why = "") {
  try {
    const form = await (latest = call("form"));
    wanted = form.wanted;
    draw(form);
  } catch (error) {
    return complain(error.message);
  }
  $("refusal").textContent = why;
  $("setup").showModal();
}

$("choice").oninput = enter;
$("house-rules").addEventListener("invalid", () => ($("house-rules").parentNode.open = true), { capture: true });
$("choice").onsubmit = async (event) => {
  if (event.submitter !== $("deal")) return;
  event.preventDefault();
  Object.assign($("deal"), { disabled: true, textContent: "Dealing…" });
  try {
    await start((await latest.catch(() => call("form", wanted))).choice);
    $("setup").close();
  } catch (error) {
    refuse(error);
  }
  Object.assign($("deal"), { disabled: false, textContent: "Deal" });
};
