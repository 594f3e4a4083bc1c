"""Play against agents on a page in your browser.

  python -m training.play --game flip
  python -m training.play --game classic --set stacking=true heuristic search bot.py:choose
  python -m training.play results/runs/flip_ppo-20270101-120000
  python -m training.play --records results/tournaments/flip-20270101-120000

One AGENT takes all the other seats, and several take one each. Without any, you meet `pretrained`, or
`heuristic` where that has no network. The page needs the extra: pip install 'uno-lab[play]'
"""

import sys
import webbrowser
from typing import Any

import agents
import uno_env
from agents.loading import load_player
from agents.pretrained import strongest_for
from training.console import commands
from training.console.progress import say
from training.web.human_game import HumanGame
from training.web.records import load_records
from uno_env.inputs.checks import InputError, whole_number

PORT = 8765


def _game(name: str | None, options: dict[str, Any], named: list[agents.Agent]) -> uno_env.Game:
    """A trained network knows its game and options, so they need no repeating."""
    trained = [agent.traits.game for agent in named if agent.traits.game]
    game = uno_env.load_game(name or (trained[0] if trained else "classic"))
    game = trained[0] if trained and trained[0].id == game.id else game
    return uno_env.load_game(game, **{"players": len(named) + 1} | options if len(named) > 1 else options)


def seat_people(
    names: list[str], preset: str | None, options: dict[str, Any], seat: int = 0, seed: int | None = None
) -> HumanGame:
    named = [load_player(name, seed or 0) for name in names]
    game = _game(preset, options, named)
    named = named or [agents.load(strongest_for(game), seed or 0)]
    if len(named) not in (1, game.players - 1):
        raise InputError(f"{game.players} players need one agent or {game.players - 1}, not {len(named)}")
    advisers = {
        name: load_player(name, 0) for name in dict.fromkeys([strongest_for(game), *names, "heuristic"])
    }
    return HumanGame(
        game, named, list(advisers.values()), whole_number("--seat", seat, 0, game.players - 1), seed
    )


def main() -> None:
    parser = commands.Parser("play", __doc__)
    parser.add_argument("agents", nargs="*", metavar="AGENT", help="any agent's name, as in a tournament")
    parser.add_game("a network's own, or classic")
    parser.add_set("players=4: an option of the game; may be repeated")
    parser.add_count("--seat", "yours", 0)
    parser.add_count("--seed", "of the deals (default: new each game)")
    parser.add_argument(
        "--records", metavar="PATH", help="a file of records, or a tournament's folder, to replay"
    )
    parser.add_count("--port", f"on 127.0.0.1 (default: {PORT}, or any free one)")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")
    arguments = parser.parse_intermixed_args()
    try:
        from training.web import app, serving
    except ModuleNotFoundError as error:
        raise InputError(f"the page needs {error.name}: pip install 'uno-lab[play]'") from None

    records = load_records(arguments.records) if arguments.records else []
    options = commands.game_options(arguments.set)
    human_game = seat_people(arguments.agents, arguments.game, options, arguments.seat, arguments.seed)
    ports = [PORT, 0] if arguments.port is None else [whole_number("--port", arguments.port, 0, 65535)]
    server, address = serving.listen(app.create(human_game, records), ports)
    say(f"{human_game.game!r} is at {address} until you press Ctrl-C.")
    if not arguments.no_browser and sys.stdout.isatty() and serving.has_a_screen():
        webbrowser.open(address)
    server.run()


if __name__ == "__main__":
    commands.run(main)
