// Shows the view that the address names, and hands it the keys.

import * as game from "./game.js";
import { showList } from "./list.js";
import * as replay from "./replay.js";
import { openSetup } from "./setup.js";
import { $, address, call, complain, place } from "./shared.js";

const GONE = "The command has been started again, so the game that was under way is gone.";

const showLog = (shown) => ($("show-log").ariaPressed = shown);

// The list that the open game is from, at its row, or else the newest list.
function toList(shelves) {
  const { shelf = shelves.length - 1, player = "", outcome = "", game = "" } = place();
  return address({ shelf, player, outcome, row: game });
}

async function route() {
  const wanted = place(), view = wanted.game ? "replay" : wanted.shelf ? "list" : "game";
  const hadGame = !$("to-game").hidden;
  document.body.dataset.view = view;
  complain(null);
  showLog(false);
  let shelves = [];
  try {
    const state = await call("state");
    shelves = state.shelves;
    $("to-game").hidden = state.mode === "none";
    $("to-list").onclick = () => (location.hash = toList(shelves));
    if (view === "replay") await replay.showReplay(wanted);
    else if (view === "list") await showList(wanted, shelves);
    else if (state.mode !== "none") await game.refresh();
    else {
      location.replace(toList(shelves));
      if (hadGame || shelves.length === 1) await openSetup(hadGame ? GONE : "");
    }
  } catch (error) {
    if (view !== "game" && shelves.length) {
      const list = { shelf: wanted.shelf in shelves ? wanted.shelf : 0 };
      history.replaceState(null, "", address(list));
      document.body.dataset.view = "list";
      await showList(list, shelves).catch(() => {});
    }
    complain(error.message);
  }
}

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (key === "escape" && $("close-log").checkVisibility()) return showLog(false);
  const action = { game: game.keys, replay: replay.keys }[document.body.dataset.view]?.[key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  // A held key would answer the next question too.
  if (event.repeat && !key.startsWith("arrow")) return event.preventDefault();
  if (key === "enter" && event.target.matches("button:enabled, a")) return;
  event.preventDefault();
  action();
});

// The button that opened a dialog lets go of the focus first, or it would get it back, and with it the next Enter.
$("new").onclick = () => ($("new").blur(), openSetup());
$("show-rules").onclick = () => ($("show-rules").blur(), $("rules").showModal());
$("to-game").onclick = () => (location.hash = "");
$("show-log").onclick = () => showLog($("show-log").ariaPressed !== "true");
$("close-log").onclick = () => showLog(false);
addEventListener("hashchange", route);
route();
