// One recorded game: its steps, what each move cost, and the chart.

import { $, address, call, complain, make, newTask, place } from "./shared.js";
import { drawAdvice, drawTable, reveal } from "./table.js";

const MOST_JUDGED = 100; // of a seat's choices, unless they are visited

let open = null; // the game: the path of its routes, the frame on show, the charted seat, the chart, and the costs by step
let isStudying = false;

const choices = () => open.chart?.choices[open.seat] ?? [];
const judged = () => choices().filter((step) => open.costs.has(step));
const costly = () => choices().filter((step) => open.costs.get(step)?.costly).sort((one, other) => one - other);
const unjudged = () => choices().slice(0, MOST_JUDGED).find((step) => !open.costs.has(step));

function costOf({ better, loss, margin, source }) {
  const points = Math.round(100 * loss), how = make("small", {}, ` ${source}.`);
  if (!better || points < 1) return ["No better move was found.", how];
  const move = better.startsWith("Play ") ? better[5].toUpperCase() + better.slice(6) : `“${better}”`;
  const gap = `by about ${points} point${points > 1 ? "s" : ""} of the chance of winning`;
  return [loss > margin ? `${move} was better, ${gap}.` : `${move} may have been better, ${gap}, but that could be luck.`, how];
}

function verdict() {
  const found = costly().length, all = choices().length, some = judged().length < all ? `${judged().length} of ${all}` : all;
  if (!open.chart) return "Working out the chart…";
  if (unjudged() !== undefined) return `Looking for costly moves: ${some} choices so far…`;
  return found ? `${found} of ${some} choices ${found > 1 ? "were" : "was"} costly.` : `None of ${some} choices was clearly costly.`;
}

function drawAnalysis() {
  const { frame, chart, costs, seat } = open, x = (step) => (100 * step) / Math.max(frame.steps, 1);
  const line = chart?.lines[seat] ?? [];
  $("curve").setAttribute("points", line.map(([step, chance]) => `${x(step)},${100 - 100 * chance}`).join(" "));
  $("cursor").setAttribute("d", `M${x(frame.step)} 0V100`);
  $("marks").setAttribute("d", costly().map((step) => `M${x(step)} 0V100`).join(""));
  $("judge").textContent = chart ? `if ${chart.judge} took over every seat; advice at the table counts on the real opponents` : "";
  $("verdict").textContent = verdict();
  $("next-costly").hidden = !costly().length;
  const cost = costs.has(frame.step) ? costOf(costs.get(frame.step)) : ["Working out the cost…"];
  $("cost").replaceChildren(...(frame.advice ? cost : ["There is no choice to judge here."]));
}

// One slow request at a time: the chart, the cost of the move on show, and then those of the charted seat.
async function study() {
  if (isStudying) return;
  isStudying = true;
  while (open?.frame && document.body.dataset.view === "replay") {
    const own = open, { step, advice } = own.frame, next = advice && !own.costs.has(step) ? step : unjudged();
    if (own.chart && next === undefined) break;
    try {
      if (own.chart) own.costs.set(next, (await call(`${own.path}/${next}/cost`)).cost);
      else own.chart = await call(`${own.path}/chart`);
    } catch (error) {
      complain(error.message);
      break;
    }
    if (own === open) drawAnalysis();
  }
  isStudying = false;
}

// The seat in the address, or else one of the player that the list was filtered on, or else the person's.
function seatIn({ players, viewer }) {
  const { seat, player } = place();
  return seat in players ? Number(seat) : players.includes(player) ? players.indexOf(player) : viewer;
}

async function showStep(step) {
  const isNewest = newTask(), frame = await call(`${open.path}/${step}`);
  if (!isNewest()) return;
  Object.assign(open, { frame, seat: seatIn(frame) });
  history.replaceState(null, "", address({ ...place(), seat: open.seat, step: frame.step }));
  Object.assign($("step"), { max: frame.steps, value: frame.step });
  $("charted").replaceChildren(...frame.seats.map(({ name }, seat) => new Option(name, seat, false, seat === open.seat)));
  drawTable({ ...frame, viewer: open.seat, title: `${place().game}. ${frame.title}` });
  $("advice").replaceChildren();
  frame.advice ? drawAdvice(frame.advice) : reveal();
  drawAnalysis();
  study();
}

export async function showReplay({ shelf, game, step }) {
  open = { path: `shelves/${shelf}/${game - 1}`, costs: new Map() };
  $("save").href = `api/${open.path}/file`;
  await showStep(step ?? 0);
}

function seek(step) {
  $("step").value = step;
  showStep($("step").value).catch((error) => complain(error.message));
}

const stepBy = (change) => seek($("step").valueAsNumber + change);
const toCostly = () => costly().length && seek(costly().find((step) => step > open.frame.step) ?? costly()[0]);
export const keys = { arrowleft: () => stepBy(-1), arrowright: () => stepBy(1), n: toCostly, escape: () => $("to-list").click() };

$("back").onclick = keys.arrowleft;
$("forward").onclick = keys.arrowright;
$("next-costly").onclick = toCostly;
$("step").oninput = () => stepBy(0);
$("chart").onclick = (event) => seek(Math.round((event.offsetX / $("chart").clientWidth) * $("step").max));
$("charted").onchange = () => {
  history.replaceState(null, "", address({ ...place(), seat: $("charted").value }));
  stepBy(0);
};
