// The person's game, and replays. The body's data-mode is busy, choosing, over or replay.

import { $, drawAdvice, drawLog, drawTable, make } from "./table.js";

let state = null; // the server's last word on the person's game
let replay = null; // { source: { count, get(place) }, number, record } while one is shown
let task = 0; // a newer task silences the animation and the answers of older ones

const mode = () => document.body.dataset.mode;

function setMode(name) {
  document.body.dataset.mode = name;
  $("finished").hidden = name !== "over";
  $("stepper").hidden = name !== "replay";
  $("advising").hidden = name === "replay";
  $("ask").disabled = name !== "choosing";
}

function complain(text) {
  $("problem").textContent = text ?? "";
  $("problem").hidden = !text;
}

async function call(path, body) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, post).catch(() => {
    throw new Error("The server does not answer. Is the command still running?");
  });
  if (response.status === 413) throw new Error("That is larger than the limit of 1 MB.");
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// The person's game

function offer(moves) {
  const buttons = moves.map((move) => {
    const button = make("button", "", move);
    button.dataset.moves = JSON.stringify([move]);
    return button;
  });
  $("moves").replaceChildren(...buttons);
  choices().slice(0, 9).forEach((choice, place) => choice.prepend(make("kbd", "", `${place + 1}`)));
}

const choices = () => [...document.querySelectorAll("#own [data-moves], #others [data-moves], #moves [data-moves]")];

function showFrame(frame, legal) {
  const events = state.log.slice(0, frame.told);
  drawTable(frame, state.art, legal);
  drawLog(events);
  const onCards = choices().filter((choice) => !choice.closest("#moves")).flatMap((card) => JSON.parse(card.dataset.moves));
  offer(legal.filter((move) => !onCards.includes(move)));
  return events.at(-1);
}

function showChoice() {
  const frame = state.frames.at(-1);
  const last = showFrame(frame, state.moves);
  const now = state.over ? frame.headline : state.moves.length ? `Your move: ${frame.question}.` : "";
  $("headline").textContent = last ? `${last[0].toUpperCase()}${last.slice(1)}. ${now}` : now;
  setMode(state.over ? "over" : state.moves.length ? "choosing" : "busy");
  if (state.fault) complain(state.fault);
}

async function showGame(request, problem) {
  const own = ++task;
  replay = null;
  setMode("busy");
  complain(problem);
  $("advice").replaceChildren();
  try {
    const answer = await request;
    if (own !== task) return;
    state = { ...state, ...answer };
  } catch (error) {
    if (own !== task) return;
    if (!problem) return showGame(call("state"), error.message);
    if (state) showChoice();
    return complain(error.message);
  }
  $("game").textContent = state.game;
  const chosen = $("adviser").selectedIndex;
  $("adviser").replaceChildren(...state.advisers.map((name, place) => new Option(name, place, false, place === chosen)));
  for (const frame of state.frames.slice(0, -1)) {
    if (!Number($("pace").value)) break;
    $("headline").textContent = showFrame(frame, []) ?? "";
    await new Promise((resolve) => setTimeout(resolve, Number($("pace").value)));
    if (own !== task) return;
  }
  showChoice();
}

function choose(moves) {
  if (mode() !== "choosing") return;
  sessionStorage.setItem("playing", "yes"); // so that a reload shows the game, and not the records
  if (moves.length === 1) return showGame(call("move", { moment: state.moment, move: moves[0] }));
  drawTable(state.frames.at(-1), state.art, []);
  offer(moves);
  $("moves").append(Object.assign(make("button", "", "back"), { onclick: showChoice }));
  $("headline").textContent = "Name a colour.";
}

function newGame() {
  if (state.over || state.fault || confirm("Give up this game?")) showGame(call("new", { moment: state.moment }));
}

async function advise() {
  if (mode() !== "choosing") return;
  const own = task;
  $("advice").replaceChildren(make("p", "faint", "Thinking…"));
  try {
    const advice = await call("advice", { moment: state.moment, adviser: $("adviser").selectedIndex });
    if (own === task) drawAdvice(advice);
  } catch (error) {
    if (own === task) showGame(call("state"), error.message);
  }
}

// Records

const ownRecord = async () => (await call("record", { moment: state.moment })).record;

async function save() {
  try {
    const file = new Blob([`${await ownRecord()}\n`], { type: "application/jsonl" });
    Object.assign(make("a"), { href: URL.createObjectURL(file), download: "game.jsonl" }).click();
  } catch (error) {
    complain(error.message);
  }
}

async function showReplay(source, number, step) {
  const own = ++task;
  number = Math.min(Math.max(Math.round(number) || 1, 1), source.count);
  try {
    const record = source === replay?.source && number === replay.number ? replay.record : await source.get(number - 1);
    const shown = await call("replay", { record, step: Math.max(step, 0) });
    if (own !== task) return;
    replay = { source, number, record };
    complain(null);
    drawTable(shown.frames[0], shown.art, []);
    drawLog(shown.log);
    $("game").textContent = `Replay of ${shown.game}`;
    $("headline").textContent = `Move ${shown.step} of ${shown.steps}. ${shown.frames[0].headline}${shown.next ? ` Next: ${shown.next}.` : ""}`;
    Object.assign($("step"), { max: shown.steps, value: shown.step });
    Object.assign($("number"), { max: source.count, value: number });
    $("count").textContent = `of ${source.count}`;
    $("choice").hidden = source.count === 1;
    setMode("replay");
  } catch (error) {
    if (own !== task) return;
    if (!replay) showChoice();
    complain(`Record ${number}: ${error.message}`);
  }
}

function stepBy(change) {
  $("step").stepUp(change);
  showReplay(replay.source, replay.number, $("step").valueAsNumber);
}

async function openFile() {
  const [file] = $("file").files;
  if (!file) return;
  // Unlike file.text(), a FileReader follows the byte order mark.
  const reader = new FileReader();
  reader.readAsText(file);
  await new Promise((resolve) => (reader.onloadend = resolve));
  // A record may be pretty-printed, so a line that is indented or closes a brace belongs to the one before it.
  const lines = (reader.result ?? "").split(/\n(?=[^\s}])/).filter((line) => line.trim());
  $("file").value = "";
  if (!lines.length) return complain(`${file.name} holds no record.`);
  showReplay({ count: lines.length, get: (number) => lines[number] }, 1, 0);
}

// Input

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select, input[type=number]")) return;
  const key = event.key.toLowerCase();
  const change = { arrowleft: -1, arrowright: 1 }[key];
  if (mode() === "replay") {
    if (key === "escape") showGame(call("state"));
    if (change && event.target !== $("step")) stepBy(change);
  } else if (event.repeat && !change) {
    if (key === "enter") event.preventDefault();
  } else if (mode() === "choosing") {
    const all = choices();
    const place = all.indexOf(document.activeElement);
    if (change) all.at(place < 0 ? Math.min(change, 0) : (place + change) % all.length).focus();
    if (/^[1-9]$/.test(key)) all[key - 1]?.click();
    if (key === "d" && state.moves.includes("draw")) choose(["draw"]);
    if (key === "a") advise();
    if (key === "escape") showChoice();
  }
}

document.addEventListener("keydown", onKey);
document.addEventListener("click", (event) => {
  const choice = event.target.closest("[data-moves]");
  // The second click of a double click could land on the next decision.
  if (choice && event.detail < 2) choose(JSON.parse(choice.dataset.moves));
});
$("new").onclick = $("again").onclick = newGame;
$("ask").onclick = advise;
$("save").onclick = save;
$("replay").onclick = () => showReplay({ count: 1, get: ownRecord }, 1, 0);
$("open").onclick = () => $("file").click();
$("file").onchange = openFile;
$("back").onclick = () => stepBy(-1);
$("forward").onclick = () => stepBy(1);
$("step").oninput = () => stepBy(0);
$("number").onchange = () => showReplay(replay.source, $("number").valueAsNumber, 0);
$("leave").onclick = () => showGame(call("state"));
$("pace").value = localStorage.getItem("pace") ?? $("pace").value;
$("pace").onchange = () => localStorage.setItem("pace", $("pace").value);

await showGame(call("state"));
if (state?.records) {
  const listed = { count: state.records, get: async (place) => (await call(`records/${place}`)).record };
  $("listed").hidden = false;
  $("listed").onclick = () => showReplay(listed, 1, 0);
  if (!sessionStorage.getItem("playing")) $("listed").click();
}
