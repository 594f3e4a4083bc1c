"""Play against agents on a page in your browser.

  python -m training.play
  python -m training.play --game flip
  python -m training.play --game classic --set stacking=true heuristic search bot.py:choose
  python -m training.play results/runs/flip_ppo-20270101-120000
  python -m training.play --records results/tournaments/flip-20270101-120000

The page lets you choose the game, the house rules and the opponents, among the built-in agents and those
named here. In the first game one AGENT takes all the other seats, and several take one each. Without any,
you meet `pretrained`, and `search` is the hardest. The page needs the extra: pip install ".[play]"
"""

import sys
import webbrowser
from pathlib import Path

from training.console import commands
from training.console.progress import say
from uno_env.inputs.checks import InputError, whole_number
from uno_env.inputs.files import read_text
from uno_env.replays.records import records_file

PORT = 8765
OUT = Path("results", "play")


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
    parser.add_argument(
        "--out", metavar="DIR", default=OUT, help=f"where your games are kept (default: {OUT})"
    )
    parser.add_count("--port", f"on 127.0.0.1 (default: {PORT}, or any free one)")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")
    arguments = parser.parse_intermixed_args()
    try:
        from training.web import app, lobby, serving, shelves, visit
    except ModuleNotFoundError as error:
        raise InputError(f'the page needs {error.name}: pip install ".[play]"') from None

    files = [records_file(arguments.records)] if arguments.records else []
    given = [shelves.Shelf.of_file(arguments.records, read_text(file)) for file in files]
    options = commands.game_options(arguments.set)
    choices = lobby.Lobby(arguments.agents, arguments.game, options, arguments.seat, arguments.seed)
    held = visit.Visit(choices, Path(arguments.out).expanduser(), given)
    if not given and (arguments.agents or arguments.game or options):
        held.start(held.lobby.choice)
    ports = [PORT, 0] if arguments.port is None else [whole_number("--port", arguments.port, 0, 65535)]
    server, address = serving.listen(app.create(held), ports)
    say(f"The page is at {address} until you press Ctrl-C. Your games are kept in {held.own.file}.")
    if not arguments.no_browser and sys.stdout.isatty() and serving.has_a_screen():
        webbrowser.open(address)
    server.run()


if __name__ == "__main__":
    commands.run(main)
