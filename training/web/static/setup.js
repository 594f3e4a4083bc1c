// The form for a new game.

import { start } from "./game.js";
import { $, call, complain, make } from "./shared.js";

let form = null;

function select(words, value) {
  return make("select", {}, ...words.map(([key, word]) => new Option(word, key, false, `${key}` === `${value}`)));
}

function drawOpponents(chosen) {
  const agents = [...form.agents.entries()];
  const rows = Array.from({ length: $("seats").valueAsNumber - 1 }, (_, seat) =>
    make("label", {}, `Opponent ${seat + 1}`, select(agents, chosen[seat] ?? chosen.at(-1))));
  $("opponents").replaceChildren(...rows);
}

function drawHouseRules() {
  const rows = form.games[$("game").selectedIndex].fields.map(({ key, label, value, words }) => {
    const kind = typeof value === "boolean" ? { type: "checkbox", checked: value } : { type: "number", value, required: true };
    return make("label", {}, label, Object.assign(words.length ? select(words, value) : make("input", kind), { name: key }));
  });
  $("house-rules").replaceChildren(...rows);
}

const opponents = () => [...$("opponents").querySelectorAll("select")].map((one) => Number(one.value));
const valueOf = (input) => ({ checkbox: input.checked, number: input.valueAsNumber })[input.type] ?? input.value;

export async function openSetup() {
  try {
    form = await call("form");
  } catch (error) {
    return complain(error.message);
  }
  $("game").replaceChildren(...form.games.map(({ name, title }) => new Option(title, name, false, name === form.game)));
  $("seats").value = form.opponents.length + 1;
  $("refusal").textContent = "";
  drawOpponents(form.opponents);
  drawHouseRules();
  $("setup").showModal();
}

$("game").onchange = drawHouseRules;
$("seats").oninput = () => $("seats").validity.valid && drawOpponents(opponents());
$("choice").onsubmit = async (event) => {
  if (event.submitter !== $("deal")) return;
  event.preventDefault();
  const options = Object.fromEntries([...$("house-rules").querySelectorAll("[name]")].map((input) => [input.name, valueOf(input)]));
  try {
    await start({ game: $("game").value, options, opponents: opponents() });
    $("setup").close();
    document.activeElement.blur();
  } catch (error) {
    $("refusal").textContent = error.message;
  }
};
