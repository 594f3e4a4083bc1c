"""Play agents against each other on duplicate deals, and rate them.

  python -m training.tournament --game flip heuristic random mine=bot.py:choose
  python -m training.tournament --game classic --set players=4 --games 5000 --workers 2 heuristic random
  python -m training.tournament --game flip --sequential new.py:choose old.py:choose
  python -m training.tournament configs/tournament.yaml
  python -m training.tournament --forfeit --out league class/
  python -m training.tournament --resume league --add late.py --games 40000

An agent is a built-in, a run folder or its policy.safetensors, path/bot.py:name or package.module:name.
A file with a `choose` or one bot class needs no `:name`, and a folder of such files enters them all.
`label=` before it renames it, and `(parameter=value)` after it sets its parameters.
"""

import os
from pathlib import Path
from typing import Any

import agents as agent_library
import uno_env
from agents.bots.files import is_run_folder, is_submission
from agents.names import load_player
from training.console import commands
from training.console.progress import say
from training.settings.sources import shipped
from training.tournaments import launch
from training.tournaments.launch import Standings
from training.tournaments.roster import Agents, named
from training.tournaments.settings import Sequential, Settings
from uno_env.inputs.checks import InputError
from uno_env.replays.records import decisions

__all__ = ["resume", "tournament"]


def tournament(
    agents: Agents,
    game: str | uno_env.Game = "classic",
    *,
    out: str | os.PathLike[str] | None = None,
    progress: bool = True,
    **settings: Any,
) -> Standings:
    """Play a round robin. `agents` are names, functions or Agents, in a list or in a dict by label.

    `settings` are those of a tournament file (`games`, `seed`, `against`, `sequential`, `records`,
    `forfeit`, `retries`, `fallback`, `concurrency`, `move_seconds`, `workers`, `address`) and the game's
    options. Returns `summary` and `folder`.
    """
    names, objects = named(agents)
    options = {key: settings.pop(key) for key in list(settings) if key not in Settings.model_fields}
    game = uno_env.load_game(game, **options)
    if isinstance(settings.get("sequential"), bool):
        settings["sequential"] = {} if settings["sequential"] else None
    loaded, _ = launch.load_settings(
        {"game": {"name": game.id, **game.options}, "agents": names, **settings}, {}
    )
    return launch.run(loaded, game.name, out, objects, progress)


def resume(folder: str | os.PathLike[str], *, progress: bool = True, **settings: Any) -> Standings:
    """Go on with a tournament, or extend it by the agents in `add` or to a total of `games`.

    Of its other settings, those that say where bots run and what their faults cost may change.
    """
    added = named(settings.pop("add", []))
    return launch.resume(folder, settings, *added, progress)


def _replay_fault(path: str, name: str | None) -> None:
    """Ask the bot again for each of its moves, in this process, so that a debugger can follow it."""
    record = next(uno_env.read_records(path), {})
    if not record.get("fault"):
        raise InputError(f"{path} holds no fault")
    fault = record["fault"]
    if name is None:
        raise InputError(f"name the bot too, since a file never chooses what to run: {fault.get('name')}")
    bot = load_player(name, record["seed"])
    try:
        for env, _ in decisions(record):
            if env.agent_selection == f"player_{fault.get('seat')}" and len(env.legal_moves()) > 1:
                bot.choose(env)
    except agent_library.BotError as error:
        raise InputError(f"{error}\n{error.details}\nIts table:\n{env.view().table()}") from error
    say(f"{name} now gets through this game without a fault.")


def _parser() -> commands.Parser:
    parser = commands.Parser("tournament", __doc__)
    parser.add_argument("agents", nargs="*", metavar="AGENT", help="agents, after a tournament file if any")
    parser.add_game("classic")
    parser.add_set("players=4: an option of the game; may be repeated")
    helps = {
        name: field.description
        for model in (Settings, Sequential)
        for name, field in model.model_fields.items()
    }
    for name in ("games", "seed", "workers", "retries", "concurrency"):
        parser.add_count(f"--{name}", f"{helps[name]} Default: {Settings.model_fields[name].default}.")
    parser.add_argument("--against", metavar="A,B", help=helps["against"])
    for name in ("records", "forfeit", "sequential"):
        parser.add_argument(f"--{name}", action="store_true", default=None, help=helps[name])
    for name, field in Sequential.model_fields.items():
        text = f"{helps[name]} Default: {field.default}.".replace("%", "%%")
        parser.add_argument(f"--{name}", type=float, metavar="X", help=text)
    parser.add_argument("--move-seconds", type=float, metavar="S", help=helps["move_seconds"])
    parser.add_argument("--fallback", metavar="AGENT", help=helps["fallback"])
    parser.add_argument("--address", help=helps["address"])
    parser.add_out("tournaments", "<game>")
    parser.add_argument("--resume", metavar="DIR", help="go on with the tournament in this folder")
    parser.add_argument(
        "--add", nargs="+", action="extend", default=[], metavar="AGENT", help="with --resume: late entries"
    )
    parser.add_argument("--replay", metavar="FILE", help="play a saved fault again, with the one AGENT")
    return parser


def _settings(listed: list[str], overrides: dict[str, Any]) -> tuple[Settings, str]:
    """The first word may be a tournament file, or a shipped one's name unless an agent goes by that."""
    first = listed[0] if listed else ""
    is_shipped = first in shipped() and not (is_run_folder(Path(first)) or is_submission(first))
    if not (is_shipped or Path(first).suffix.lower() in (".yaml", ".yml", ".json")):
        settings, _ = launch.load_settings({"game": "classic", "agents": listed}, overrides)
        return settings, settings.load_game().name
    settings, name = launch.load_settings(first, overrides)
    return launch.load_settings(settings, {"agents": [*settings.agents, *listed[1:]]})[0], name


def main() -> None:
    parser = _parser()
    arguments = parser.parse_intermixed_args()
    listed = arguments.agents
    flags = {key: value for key, value in vars(arguments).items() if value is not None}
    if arguments.replay:
        return _replay_fault(arguments.replay, listed[0] if listed else None)

    overrides = {
        key: flags[key]
        for key in Settings.model_fields.keys() - {"agents", "game", "sequential"}
        if key in flags
    }
    overrides |= {f"sequential.{key}": flags[key] for key in Sequential.model_fields if key in flags}
    overrides |= {"game.name": arguments.game} if arguments.game else {}
    overrides |= commands.with_game_options(commands.parse_settings(arguments.set), Settings)

    if arguments.resume:
        if listed or arguments.out or arguments.sequential:
            parser.error("--resume takes no agents but after --add, no --out and no --sequential")
        standings = launch.resume(arguments.resume, overrides, arguments.add, {}, show=True)
    elif arguments.add:
        parser.error("--add needs --resume DIR")
    else:
        settings, name = _settings(listed, overrides)
        if arguments.sequential and not settings.sequential:
            settings, _ = launch.load_settings(settings, {"sequential": {}})
        standings = launch.run(settings, name, arguments.out, {}, show=True)
    return standings.show()


if __name__ == "__main__":
    commands.run(main)
