"""Train an agent from a config, or resume a run.

python -m training.train configs/flip_ppo.yaml
python -m training.train flip_ppo --set game.players=4 --set steps=1e6
python -m training.train --resume results/runs/flip_ppo-20270101-120000
"""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from training.console import commands
from training.console.progress import clock, say
from training.evaluation.win_rates import WinRate
from training.settings.sources import Source, shipped
from uno_env.inputs.shell import as_flags, command_line, our_command

if TYPE_CHECKING:
    from training.runs.session import Callback, TrainingResult

__all__ = ["resume", "train"]


def train(
    config: Source,
    out: str | os.PathLike[str] | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    callback: "Callback | None" = None,
    progress: bool = True,
) -> "TrainingResult":
    """Train from a config's path, a shipped config's name, or a dict. Returns `agent`, `metrics`, and more.

    `settings` override the config, as in `{"game.players": 4}`. `callback(metrics, agent)` is called after
    each update, and ends the run early by returning False. Numbers that it adds to `metrics`, or returns in a
    dict, are logged.
    """
    from training.runs import launch  # it brings torch, which `--help` should not wait for

    return launch.start(config, out, settings, callback, progress)


def resume(
    run: str | os.PathLike[str],
    *,
    settings: Mapping[str, Any] | None = None,
    callback: "Callback | None" = None,
    progress: bool = True,
) -> "TrainingResult":
    """Go on with a run from its last checkpoint. A larger `steps` in `settings` extends a finished one."""
    from training.runs import launch

    return launch.resume(run, settings, callback, progress)


def _tournament_command(result: "TrainingResult") -> str:
    from training.runs.session import own_code

    game, code = result.config.load_game(), own_code(result.config)
    policy = f"{result.folder}({', '.join(f'{key}={name}' for key, name in code.items())})".removesuffix("()")
    words = ["--game", game.name, *as_flags(game.changed_options), f"trained={policy}", "heuristic", "random"]
    return our_command("tournament", *words)


def _report(result: "TrainingResult") -> None:
    summary, folder = result.summary, command_line(result.folder)
    say(f"\nTrained for {summary['steps']:,} decisions in {clock(summary['seconds'])}. On fresh deals:")
    for name, rate in summary["win_rates"].items():
        say(f"  against {name}: {WinRate.from_summary(rate)}")
    for name in (name for name in summary if name.startswith("exploitability")):
        say(f"  {name}: {summary[name]:.4f}")
    say(f"The run is in {result.folder}. To try next:")
    say(f"  tensorboard --logdir {folder}")
    say(f"  {_tournament_command(result)}")
    say(f"  python -m training.train --resume {folder} --set steps={2 * summary['steps']}")


def main() -> None:
    parser = commands.Parser("train", __doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "config",
        nargs="?",
        help=f"a YAML file, or one of {', '.join(sorted(shipped().keys() - {'tournament'}))}",
    )
    source.add_argument("--resume", metavar="DIR", help="go on with the run in this folder")
    parser.add_out("runs", "<config>")
    parser.add_set("game.players=4; may be repeated")
    arguments = parser.parse_args()
    settings = commands.parse_settings(arguments.set)
    if arguments.resume and arguments.out:
        parser.error("a resumed run stays in its folder, so --out cannot go with --resume")

    from training.learning import workers

    if workers.is_follower():
        workers.follow()
    elif arguments.resume:
        _report(resume(arguments.resume, settings=settings))
    else:
        _report(train(arguments.config, arguments.out, settings=settings))


if __name__ == "__main__":
    commands.run(main)
