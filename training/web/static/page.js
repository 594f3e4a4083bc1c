// Shows the view that the address names, and hands it the keys.

import * as game from "./game.js";
import { showList } from "./list.js";
import * as replay from "./replay.js";
import { openSetup } from "./setup.js";
import { $, address, call, complain, place } from "./shared.js";

async function route() {
  const wanted = place(), view = wanted.game ? "replay" : wanted.shelf ? "list" : "game";
  document.body.dataset.view = view;
  complain(null);
  try {
    const { mode, shelves } = await call("state");
    $("to-game").hidden = mode === "none";
    $("to-list").onclick = () => (location.hash = address({ shelf: shelves.length - 1, ...place(), game: "", step: "" }));
    if (view === "replay") await replay.showReplay(wanted);
    else if (view === "list") await showList(wanted);
    else if (mode !== "none") await game.refresh();
    else {
      location.replace(address({ shelf: shelves.length - 1 }));
      if (shelves.length === 1) await openSetup();
    }
  } catch (error) {
    if (view === "replay" && wanted.shelf) await showList(wanted).catch(() => {});
    document.body.dataset.view = view === "game" ? view : "list";
    complain(error.message);
  }
}

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const action = { game: game.keys, replay: replay.keys }[document.body.dataset.view]?.[key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  // A held key would answer the next question too.
  if (event.repeat && !key.startsWith("arrow")) return event.preventDefault();
  if (key === "enter" && event.target.matches("button:enabled, a")) return;
  event.preventDefault();
  action();
});

$("new").onclick = openSetup;
$("to-game").onclick = () => (location.hash = "");
$("show-rules").onclick = () => $("rules").showModal();
$("show-log").onclick = () => ($("show-log").ariaPressed = $("show-log").ariaPressed !== "true");
addEventListener("hashchange", route);
route();
