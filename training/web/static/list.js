// A list of recorded games, with its filters.

import { $, address, call, complain, make, newTask, place } from "./shared.js";

const AT_A_TIME = 100;
const { shelf, player, outcome } = $("filters").elements;

const winnersOf = ({ names, result }) => (result?.winners ?? []).map((seat) => names[seat]);

function fits(game) {
  const ended = game.result && !game.result.truncated, won = winnersOf(game).includes(player.value);
  const outcomes = { "": true, won: ended && won, lost: ended && !won, unfinished: !ended };
  return (!player.value || game.names.includes(player.value)) && outcomes[outcome.value];
}

function resultOf(game) {
  if (!game.result || game.result.truncated) return game.result ? "stopped at its limit" : "broken off";
  const scores = game.result.scores.some(Boolean) ? ` (${game.result.scores.join(" : ")})` : "";
  return `won by ${[...new Set(winnersOf(game))].join(" and ")}${scores}`;
}

function drawRows(games, count) {
  const rows = games.slice(0, count).map((game) => {
    const link = make("a", { href: address({ ...place(), game: game.number }) }, `${game.number}. ${game.title}`);
    return make("tr", {}, ...[link, game.names.join(", "), resultOf(game), game.moves].map((cell) => make("td", {}, cell)));
  });
  $("games").replaceChildren(...rows);
  Object.assign($("more"), { hidden: count >= games.length, onclick: () => drawRows(games, count + AT_A_TIME) });
}

export async function showList(wanted) {
  const isNewest = newTask(), list = await call(`shelves/${wanted.shelf}`);
  if (!isNewest()) return;
  const names = [...new Set(list.games.flatMap((game) => game.names))].sort();
  shelf.replaceChildren(...list.shelves.map((name, number) => new Option(name, number)));
  player.replaceChildren(new Option("any player", ""), ...names.map((name) => new Option(name, name)));
  shelf.value = wanted.shelf;
  player.value = names.includes(wanted.player) ? wanted.player : "";
  // Won and lost are of the chosen player.
  for (const option of outcome.options) option.disabled = !player.value && ["won", "lost"].includes(option.value);
  outcome.selectedIndex = Math.max([...outcome.options].findIndex(({ value, disabled }) => value === wanted.outcome && !disabled), 0);

  const games = list.games.map((game, index) => ({ ...game, number: index + 1 })).filter(fits);
  $("title").textContent = "Records";
  $("damage").replaceChildren(...list.problems.slice(0, 10).map((problem) => make("li", {}, problem)));
  $("count").textContent = `${games.length} of ${list.games.length} games` + (list.problems.length > 10 ? `; ${list.problems.length} lines are left out` : "");
  drawRows(games, AT_A_TIME);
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
