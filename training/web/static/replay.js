// One recorded game: its steps, what each move cost, and the chart.

import { $, address, call, complain, newTask, place } from "./shared.js";
import { drawAdvice, drawTable, reveal } from "./table.js";

const REST = 300; // milliseconds at one step, before its cost is worked out

let path = null; // of the game's routes
let chart = null;

function drawChart() {
  const x = (step) => (100 * step) / Math.max($("step").max, 1);
  const line = chart?.lines[$("charted").selectedIndex] ?? [];
  $("curve").setAttribute("points", line.map(([step, chance]) => `${x(step)},${100 - 100 * chance}`).join(" "));
  $("cursor").setAttribute("d", `M${x($("step").value)} 0V100`);
}

function costOf({ better, loss, margin, source }) {
  const points = (share) => (100 * share).toFixed(1);
  if (!better || loss <= 0) return `Cost of the move made: none found (${source}).`;
  const noise = loss <= margin ? ", which is within noise" : "";
  return `Cost of the move made: ${points(loss)} ± ${points(margin)} points of the chance of winning against “${better}”${noise} (${source}).`;
}

async function showStep(step) {
  const isNewest = newTask(), frame = await call(`${path}/${step}`);
  if (!isNewest()) return;
  history.replaceState(null, "", address({ ...place(), step: frame.step }));
  Object.assign($("step"), { max: frame.steps, value: frame.step });
  drawTable({ ...frame, title: `${place().game}. ${frame.title}` });
  drawChart();
  $("advice").replaceChildren();
  frame.advice ? drawAdvice(frame.advice) : reveal();
  $("cost").textContent = frame.advice ? "Working out the cost…" : "There is no choice to judge here.";
  if (frame.advice) setTimeout(() => isNewest() && showCost(frame.step, isNewest), REST);
}

async function showCost(step, isNewest) {
  const text = await call(`${path}/${step}/cost`).then(({ cost }) => costOf(cost), (error) => error.message);
  if (isNewest()) $("cost").textContent = text;
}

export async function showReplay({ shelf, game, step }) {
  const own = (path = `shelves/${shelf}/${game - 1}`);
  chart = null;
  $("save").href = `api/${path}/file`;
  await showStep(step ?? 0);
  const found = await call(`${own}/chart`);
  if (own !== path) return;
  chart = found;
  $("charted").replaceChildren(...chart.names.map((name) => new Option(name, name, false, name === (place().player ?? "you"))));
  $("judge").textContent = `by ${chart.judge}`;
  drawChart();
}

function seek(step) {
  $("step").value = step;
  showStep($("step").value).catch((error) => complain(error.message));
}

const stepBy = (change) => seek($("step").valueAsNumber + change);
export const keys = { arrowleft: () => stepBy(-1), arrowright: () => stepBy(1), escape: () => $("to-list").click() };

$("back").onclick = keys.arrowleft;
$("forward").onclick = keys.arrowright;
$("step").oninput = () => stepBy(0);
$("charted").onchange = drawChart;
$("chart").onclick = (event) => seek(Math.round((event.offsetX / $("chart").clientWidth) * $("step").max));
