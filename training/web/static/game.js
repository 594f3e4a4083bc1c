// The person's game. The body's data-mode is the server's, or `busy` while an answer is on its way.

import { $, address, call, complain, make, newTask, reopen } from "./shared.js";
import { ask, drawAdvice, drawTable, markAdvised, reveal } from "./table.js";

let state = null; // the server's last word
let advice = null; // for that moment
let inSeries = false; // the last move was one of a series, such as a pick
let taps = []; // further moves of that series, made while an answer was on its way

const mode = () => document.body.dataset.mode;
const choices = () => ["own", "others", "answers"].flatMap((id) => [...$(id).querySelectorAll("button")]);
const movesOf = (element) => JSON.parse(element.dataset.moves);
const isInSeries = (name) => Boolean(state.answers?.some(({ move, repeats }) => repeats && move === name));
const pause = () => new Promise((resolve) => setTimeout(resolve, Number($("pace").value)));

function setMode(name) {
  document.body.dataset.mode = name;
  $("ask").disabled = name !== "choosing";
}

function button({ move, label, effect, paint, repeats }, onclick = null) {
  const element = make("button", { onclick }, label, ...(effect ? [make("small", {}, effect)] : []));
  if (move) element.dataset.moves = JSON.stringify([move]);
  element.classList.toggle("repeats", Boolean(repeats));
  if (paint?.length) [element.style.background, element.style.color] = paint;
  return element;
}

function offer(buttons) {
  $("answers").replaceChildren(...buttons);
  choices().slice(0, 9).forEach((choice, number) => choice.prepend(make("kbd", {}, `${number + 1}`)));
  advice ? markAdvised(advice.moves) : reveal();
}

function endings() {
  const own = { shelf: 0, game: state.shelves[0].games };
  return [
    button({ label: "Play again" }, () => call("form").then(({ wanted }) => start(wanted)).catch((error) => refresh(error.message))),
    button({ label: "Replay with hands open" }, () => (location.hash = address(own))),
    button({ label: "Save the record" }, () => make("a", { href: `api/shelves/0/${own.game - 1}/file`, download: "" }).click()),
  ];
}

function draw() {
  drawTable(state, state.answers);
  const onCards = choices().filter((choice) => choice.matches(".card")).flatMap(movesOf);
  const others = state.answers.filter(({ move }) => !onCards.includes(move));
  offer(state.mode === "over" ? endings() : others.map((answer) => button(answer)));
  setMode(state.mode);
}

// Show the server's answer, and then the agents' moves one by one.
async function follow(answer, isNewest) {
  while (isNewest()) {
    const told = state?.log?.length;
    [state, advice] = [answer, null];
    $("advice").replaceChildren();
    if (state.mode === "none") return reopen();
    if (state.problem) complain(state.problem);
    const adviser = $("adviser").value;
    $("adviser").replaceChildren(...state.advisers.map(([number, name]) => new Option(name, number, false, `${number}` === adviser)));
    draw();
    if (state.mode !== "waiting") return;
    const next = call("move", { moment: state.moment, move: "go on" }).catch(() => call("state"));
    [answer] = await Promise.all([next, state.log.length !== told && pause()]);
  }
}

export async function refresh(problem) {
  const isNewest = newTask();
  complain(problem);
  try {
    await follow(await call("state"), isNewest);
  } catch (error) {
    complain(error.message);
    if (state?.answers && isNewest()) draw();
  }
}

// It throws the server's refusal.
export async function start(choice) {
  const { moment } = await call("state");
  await call("new", { moment, choice });
  setMode("busy");
  location.hash.length > 1 ? (location.hash = "") : reopen();
}

async function move(name) {
  const isNewest = newTask();
  setMode("busy");
  complain(null);
  inSeries = isInSeries(name);
  try {
    await follow(await call("move", { moment: state.moment, move: name }), isNewest);
    taps = taps.filter(isInSeries);
    if (taps.length && isNewest()) move(taps.shift());
  } catch (error) {
    taps = [];
    if (isNewest()) refresh(error.message);
  }
}

function choose(moves) {
  const answers = state.answers.filter((answer) => moves.includes(answer.move));
  if (answers.length === 1) return move(answers[0].move);
  drawTable(state);
  ask({ text: "Name a colour for your wild.", help: "" });
  const colours = answers.map((answer) => button({ ...answer, label: answer.label.split(" ").at(-1) }));
  offer([...colours, button({ label: "Back" }, draw)]);
}

async function advise() {
  if ($("ask").disabled) return;
  const asked = state;
  $("ask").disabled = true;
  $("advice").replaceChildren(make("p", { className: "faint" }, `${$("adviser").selectedOptions[0].text} is thinking…`));
  try {
    const answer = await call("advice", { moment: state.moment, adviser: Number($("adviser").value) });
    if (asked !== state || document.body.dataset.view !== "game") return;
    drawAdvice((advice = answer));
    setMode(mode());
  } catch (error) {
    if (asked === state && document.body.dataset.view === "game") refresh(error.message);
  }
}

function moveFocus(change) {
  const all = choices(), focused = all.indexOf(document.activeElement);
  all.at(focused < 0 ? Math.min(change, 0) : (focused + change) % all.length)?.focus();
}

export const keys = {
  arrowleft: () => moveFocus(-1),
  arrowright: () => moveFocus(1),
  ...Object.fromEntries([..."123456789"].map((digit) => [digit, () => choices()[digit - 1]?.click()])),
  d: () => $("middle").querySelector("button")?.click(),
  a: advise,
  escape: () => mode() === "choosing" && draw(),
  enter: () => mode() !== "choosing" && choices()[0]?.click(),
};

// It hears of a click before any button does.
$("table").addEventListener("click", (event) => {
  const choice = event.target.closest("#answers button, button.card");
  if (!choice) return;
  const goesOn = inSeries && choice.matches(".repeats");
  // The second click of a double click could land on whatever comes next.
  if (event.detail > 1 && !goesOn) event.stopPropagation();
  else if (mode() !== "busy") choice.dataset.moves && choose(movesOf(choice));
  else if (goesOn) taps.push(...movesOf(choice));
}, { capture: true });
$("ask").onclick = advise;
$("pace").value = localStorage.getItem("pace") ?? $("pace").value;
$("pace").onchange = () => localStorage.setItem("pace", $("pace").value);
