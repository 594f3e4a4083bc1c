// A list of recorded games, with its filters.

import { $, address, call, complain, make, newTask, place, tableRow } from "./shared.js";

const AT_A_TIME = 100;
const { shelf, player, outcome } = $("filters").elements;

function fits({ names = [], outcomes = ["damaged"] }) {
  const own = outcomes.filter((_, seat) => !player.value || names[seat] === player.value);
  // A player in several seats has lost only if all of them have.
  return outcome.value === "lost" ? own.length && own.every((one) => one === "lost") : own.some((one) => !outcome.value || one === outcome.value);
}

function drawRow({ number, damage, title, names, result, moves }) {
  if (damage) return Object.assign(tableRow(`${number}.`, "", `damaged, at ${damage}`, ""), { className: "damaged" });
  const link = make("a", { href: address({ ...place(), row: "", game: number }), id: `row-${number}` }, `${number}. ${title}`);
  link.onclick = () => history.replaceState(null, "", address({ ...place(), row: number })); // for the way back
  return tableRow(link, names.join(", "), result, moves);
}

function drawRows(games, count) {
  $("games").replaceChildren(...games.slice(0, count).map(drawRow));
  Object.assign($("more"), { hidden: count >= games.length, onclick: () => drawRows(games, count + AT_A_TIME) });
}

export async function showList(wanted, shelves) {
  const isNewest = newTask(), list = await call(`shelves/${wanted.shelf}`);
  if (!isNewest()) return;
  const names = [...new Set(list.games.flatMap((game) => game.names ?? []))].sort();
  shelf.replaceChildren(...shelves.map(({ name, games }, number) => new Option(`${name} (${games})`, number)));
  player.replaceChildren(new Option("any player", ""), ...names.map((name) => new Option(name, name)));
  shelf.value = wanted.shelf;
  player.value = names.includes(wanted.player) ? wanted.player : "";
  // Won and lost are of the chosen player.
  for (const option of outcome.options) option.disabled = !player.value && ["won", "lost"].includes(option.value);
  outcome.selectedIndex = Math.max([...outcome.options].findIndex(({ value, disabled }) => value === wanted.outcome && !disabled), 0);

  const games = list.games.map((game, index) => ({ ...game, number: index + 1 })).filter(fits);
  const damaged = list.games.filter((game) => game.damage).length, row = games.findIndex(({ number }) => `${number}` === wanted.row);
  $("title").textContent = "Records";
  $("count").textContent = `${games.length} of ${list.games.length} games` + (damaged ? `; the list has ${damaged} damaged` : "");
  drawRows(games, AT_A_TIME * Math.ceil(Math.max(row + 1, 1) / AT_A_TIME));
  $(`row-${wanted.row}`)?.focus();
}

async function upload() {
  const [file] = $("file").files;
  try {
    if (file) location.hash = address(await call(`shelves?name=${encodeURIComponent(file.name)}`, file));
  } catch (error) {
    complain(error.message);
  }
  $("file").value = "";
}

$("filters").onchange = ({ target }) => {
  if (target === $("file")) return upload();
  location.hash = address({ shelf: shelf.value, player: player.value, outcome: outcome.value });
};
