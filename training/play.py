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
from agents.pretrained import strongest_for
from training.console import commands
from training.console.progress import say
from training.web.human_game import Sitting
from training.web.records import load_records
from uno_env.inputs.checks import whole_number

PORT = 8765


def _rules(name: str | None, options: dict[str, Any], named: list[agents.Agent]) -> uno_env.Game:
    """A trained network knows its rules, so they need no repeating."""
    trained = [agent.game for agent in named if isinstance(getattr(agent, "game", None), uno_env.Game)]  # type: ignore[attr-defined]
    game = uno_env.load_game(name or (trained[0] if trained else "classic"))
    game = trained[0] if trained and trained[0].id == game.id else game
    return uno_env.load_game(game, **{"players": len(named) + 1} | options if len(named) > 1 else options)


def seat_people(
    names: list[str], game: str | None, options: dict[str, Any], seat: int = 0, seed: int | None = None
) -> Sitting:
    named = [agents.load(name, seed or 0) for name in names]
    rules = _rules(game, options, named)
    named = named or [agents.load(strongest_for(rules), seed or 0)]
    if len(named) not in (1, rules.players - 1):
        raise ValueError(f"{rules.players} players need one agent or {rules.players - 1}, not {len(named)}")
    advisers = {
        name: agents.load(name) for name in dict.fromkeys([strongest_for(rules), *names, "heuristic"])
    }
    return Sitting(
        rules, named, list(advisers.values()), whole_number("--seat", seat, 0, rules.players - 1), seed
    )


def main() -> None:
    parser = commands.Parser("play", __doc__)
    parser.add_argument("agents", nargs="*", metavar="AGENT", help="any agent's name, as in a tournament")
    parser.add_argument(
        "--game", help="classic, casual, flip or your_call (default: a network's own, or classic)"
    )
    parser.add_set("players=4: an option of the game; may be repeated")
    parser.add_argument("--seat", type=commands.count, default=0, metavar="N", help="yours (default: 0)")
    parser.add_argument(
        "--seed", type=commands.count, metavar="N", help="of the deals (default: new each game)"
    )
    parser.add_argument(
        "--records", metavar="PATH", help="a file of records, or a tournament's folder, to replay"
    )
    parser.add_argument(
        "--port", type=commands.count, metavar="N", help=f"on 127.0.0.1 (default: {PORT}, or any free one)"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")
    arguments = parser.parse_intermixed_args()
    try:
        from training.web import app, serving
    except ModuleNotFoundError as error:
        raise ValueError(f"the page needs {error.name}: pip install 'uno-lab[play]'") from None

    records = load_records(arguments.records) if arguments.records else []
    options = commands.game_options(arguments.set)
    sitting = seat_people(arguments.agents, arguments.game, options, arguments.seat, arguments.seed)
    ports = [PORT, 0] if arguments.port is None else [whole_number("--port", arguments.port, 0, 65535)]
    server, address = serving.listen(app.create(sitting, records), ports)
    say(f"{sitting.game!r} is at {address} until you press Ctrl-C.")
    if not arguments.no_browser and sys.stdout.isatty() and serving.has_a_screen():
        webbrowser.open(address)
    server.run()


if __name__ == "__main__":
    commands.run(main)
