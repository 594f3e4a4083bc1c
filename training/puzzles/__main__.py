"""Grade agents by the chance of winning that they lose in a few hundred decisions.

  python -m training.puzzles heuristic bot.py:choose --game flip
  python -m training.puzzles "model.py(model=NAME)" --concurrency 16
  python -m training.puzzles --resume results/puzzles/flip-20270101-120000

Each answer is saved as it comes. To make puzzles for other options: python -m training.puzzles.make
"""

from pathlib import Path

from training.console import commands
from training.puzzles import launch
from training.tournaments.settings import as_entrants
from uno_env.inputs.checks import checked


def main() -> None:
    parser = commands.Parser("puzzles", __doc__)
    parser.add_argument("agents", nargs="*", metavar="AGENT", help="any agent's name, as in a tournament")
    parser.add_game("classic")
    parser.add_argument(
        "--puzzles", metavar="SET", help="a file, or a shipped set's name (default: the game's newest)"
    )
    parser.add_count("--concurrency", "answers that an async bot works on at once (default: 1)")
    parser.add_count("--seed", "of the agents' choices (default: 0)")
    parser.add_out("puzzles", "<game>")
    parser.add_argument("--resume", metavar="DIR", help="go on in this folder, with any further AGENT too")
    arguments = parser.parse_intermixed_args()
    given = {key: value for key in ("seed", "concurrency") if (value := getattr(arguments, key)) is not None}
    if arguments.resume:
        if arguments.game or arguments.puzzles or arguments.out:
            parser.error("--resume takes no --game, --puzzles or --out")
        earlier = launch.stored(Path(arguments.resume).expanduser())
        agents = list(dict.fromkeys([*earlier.agents, *as_entrants(arguments.agents)]))
        settings = checked(launch.Settings, earlier.model_dump() | given | {"agents": agents})
    elif arguments.agents:
        settings = launch.settings_for(arguments.game, arguments.puzzles, agents=arguments.agents, **given)
    else:
        parser.error("name at least one AGENT")
    launch.run(settings, {}, arguments.resume or arguments.out, show=True)


if __name__ == "__main__":
    commands.run(main)
