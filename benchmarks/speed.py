"""Our speed beside RLCard's, OpenSpiel's and SB3's, in one run. Leave the machine idle for ten minutes.

python -m benchmarks.speed [--engine-only]
"""

import argparse
import statistics
from typing import Any, NamedTuple

from matplotlib.ticker import EngFormatter

import uno_env
from benchmarks import configs, plain_bot, processes, workloads
from benchmarks.engine_workloads import batch, pettingzoo
from benchmarks.results import RESULTS, markdown_table, write_page
from benchmarks.timing import Work, rates_in_turns
from benchmarks.user_workloads import BOT_FILE, Records, long_games, ratings, whole_tournament, win_rate
from training.outputs import plots

ROUNDS, LONG_ROUNDS = 15, 3
HOUSE_RULES: dict[str, Any] = {"stacking": True, "seven_zero": True, "jump_in": True, "uno_call": "manual"}

COST_METHOD = "Training times run from the first evaluation to the end, and include evaluations. Memory is the peak of the resident set, summed over processes."

RLCARD, RLCARD_GAMES = "RLCard, `env.step`", "RLCard, `tournament` (games)"
RLCARD_RULES = "RLCard, `tournament` of two rule agents (games)"
SPIEL, SPIEL_CPP = "OpenSpiel from Python", "OpenSpiel's C++ roll-outs"


class Ratio(NamedTuple):
    ours: str
    peer: str


RATIOS = [
    Ratio("`classic`", RLCARD),
    Ratio("`your_call`", RLCARD),
    Ratio("`flip`", RLCARD),
    Ratio("`flip`, ten players", RLCARD),
    Ratio("`classic`", SPIEL),
    Ratio("`classic` without observations", SPIEL_CPP),
    Ratio("40,960 games", "4,096 games"),
    Ratio("`classic`, ten players", "`classic`"),
    Ratio("`flip`, ten players", "`flip`"),
    Ratio("16,384 games, two threads", "16,384 games"),
    Ratio("one PettingZoo env", RLCARD),
    Ratio("`classic`", "`classic`, options compiled out"),
    Ratio("`classic`, all house rules", "`classic`"),
    Ratio("`heuristic` and `random`, in a tournament (games)", RLCARD_GAMES),
    Ratio("two functions, in `win_rate` (games)", RLCARD_RULES),
    Ratio("two bot files, in a tournament (games)", RLCARD_RULES),
    Ratio("`pretrained-v0` and a bot file, in a Flip tournament (games)", "the same in `win_rate`"),
    Ratio("a function's decisions, in games of 1,000 moves", "in games of 100 moves"),
    Ratio("ratings for 50 agents (pairings)", "ratings for 10 agents"),
    Ratio("`load_arrays` (bytes)", "replaying the records one by one"),
]
CHARTED = (RLCARD, "one PettingZoo env", SPIEL, SPIEL_CPP, "`flip`", "`your_call`", "`classic`")


def _workloads() -> dict[str, Work]:
    return {
        RLCARD: workloads.rlcard_steps(),
        "`classic`": batch("classic"),
        "`classic`, options compiled out": workloads.engine_without_options(),
        "`classic`, all house rules": batch("classic", **HOUSE_RULES),
        "`classic`, ten players": batch("classic", players=10),
        "`your_call`": batch("your_call"),
        "`flip`": batch("flip"),
        "`flip`, ten players": batch("flip", players=10),
        "one PettingZoo env": pettingzoo("classic"),
        SPIEL: workloads.openspiel_from_python(),
        SPIEL_CPP: workloads.openspiel_rollouts(),
        "`classic` without observations": batch("classic", observe=False),
        "4,096 games": batch("classic", 4096),
        "40,960 games": batch("classic", 40_960),
        "16,384 games": batch("classic", 16_384),
        "16,384 games, two threads": batch("classic", 16_384, threads=2),
    }


def _long_workloads() -> dict[str, Work]:
    records = Records()
    return {
        "`heuristic` and `random`, in a tournament (games)": whole_tournament(
            "heuristic", "random", "classic", 100_000
        ),
        RLCARD_GAMES: workloads.rlcard_tournament(),
        "two functions, in `win_rate` (games)": win_rate(plain_bot.choose, plain_bot.choose, "classic", 2000),
        RLCARD_RULES: workloads.rlcard_tournament(against_itself=True),
        "two bot files, in a tournament (games)": whole_tournament(BOT_FILE, BOT_FILE, "classic", 10_000),
        "`pretrained-v0` and a bot file, in a Flip tournament (games)": whole_tournament(
            "pretrained-v0", BOT_FILE, "flip", 10_000
        ),
        "the same in `win_rate`": win_rate("pretrained-v0", BOT_FILE, "flip", 4000),
        "a function's decisions, in games of 1,000 moves": long_games(1000),
        "in games of 100 moves": long_games(100),
        "ratings for 50 agents (pairings)": ratings(50),
        "ratings for 10 agents": ratings(10),
        "`load_arrays` (bytes)": records.as_arrays,
        "replaying the records one by one": records.one_by_one,
    }


def _ratios(rates: dict[str, list[float]], ours: str, peer: str) -> list[float]:
    return sorted(mine / theirs for mine, theirs in zip(rates[ours], rates[peer], strict=True))


def ratio_rows(rates: dict[str, list[float]]) -> list[list[str]]:
    rows = []
    for ours, peer in RATIOS:
        ratios = _ratios(rates, ours, peer)
        ratio, (rate, peer_rate) = (
            statistics.median(ratios),
            (statistics.median(rates[n]) for n in (ours, peer)),
        )
        figures = [
            ours,
            f"{rate:,.0f}",
            peer,
            f"{peer_rate:,.0f}",
            f"**{ratio:.3g}**",
            f"{ratios[0]:.3g} to {ratios[-1]:.3g}",
        ]
        rows.append(figures)
    return rows


def cost_rows() -> list[list[str]]:
    state = max(uno_env.load_game(name).dtype.itemsize for name in ("flip", "your_call"))
    (ours, imports), compiling = processes.start_up(), processes.first_compilation()
    return [
        ["state of one game", f"{state:,} bytes"],
        [
            "import and first `reset`, against importing numba and pettingzoo",
            f"{ours:.2f} s / {imports:.2f} s = {ours / imports:.2f}",
        ],
        ["first compilation of `flip`", f"{compiling:.1f} s"],
    ]


def long_rows() -> list[list[str]]:
    many = processes.tournament_memory(10_000_000)
    theirs = processes.train("flip_sb3")
    configs.keep("flip_sb3", theirs)
    configs.publish()
    goal, their_time = theirs.summary["win_rates"]["random"]["win_rate"], theirs.rows[-1]["seconds"]
    ours = processes.train(
        "flip_ppo",
        steps=1e6,
        evaluation__every=100_000,
        evaluation__opponents="[random]",
        evaluation__games=4000,
    )
    our_time = ours.seconds_to("random", goal)
    reached = f"{our_time:.0f} s / {their_time:.0f} s = {our_time / their_time:.2f}" if our_time else "never"
    alike = processes.train(
        "flip_sb3", algorithm="ppo", network__kind="sb3", precision="float32", workers=2, threads=1, steps=1e6
    )
    return [
        [
            f"time for `flip_ppo` (`steps=1e6`) to reach the {goal:.1%} against `random` that `flip_sb3` ends with",
            reached,
        ],
        [
            "decisions a second of our PPO against SB3's: `flip_sb3`'s network and settings, float32, two cores",
            f"{alike.rate:,.0f} / {theirs.rate:,.0f} = {alike.rate / theirs.rate:.2f}",
        ],
        [
            "peak memory of `flip_ppo`, both workers",
            f"{ours.cost.gigabytes:.2f} GB",
        ],
        [
            "peak memory of a tournament of ten million games",
            f"{many.gigabytes:.2f} GB, in {many.seconds:.0f} s",
        ],
    ]


def chart(rates: dict[str, list[float]]) -> None:
    medians = dict(
        sorted(((name, statistics.median(rates[name])) for name in CHARTED), key=lambda pair: pair[1])
    )
    figure, axes = plots.new_plot("Moves a second on one core, and the multiple of RLCard", (7, 3.2))
    colors = ["grey" if name in (RLCARD, SPIEL, SPIEL_CPP) else plots.COLORS[0] for name in medians]
    labels = [f"uno-lab {name}, batched" if name.startswith("`") else name for name in medians]
    bars = axes.barh([label.replace("`", "") for label in labels], list(medians.values()), color=colors)
    axes.bar_label(bars, [f" {statistics.median(_ratios(rates, name, RLCARD)):.3g}×" for name in medians])
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.margins(x=0.12)
    plots.save(figure, RESULTS / "speed.png")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--engine-only", action="store_true", help="leave results/costs.md as it is")
    engine_only = parser.parse_args().engine_only
    rates = rates_in_turns(_workloads(), ROUNDS) | rates_in_turns(_long_workloads(), LONG_ROUNDS, seconds=1.5)
    columns = ["work", "a second", "against", "a second", "ratio", "range"]
    method = (
        (RESULTS.parent / "benchmarks/speed_method.md")
        .read_text(encoding="utf-8")
        .format(rounds=ROUNDS, long_rounds=LONG_ROUNDS)
    )
    write_page(
        "speed",
        "Speed",
        "![Moves a second](speed.png)",
        markdown_table(columns, ratio_rows(rates)),
        method.strip(),
    )
    chart(rates)
    if not engine_only:
        costs = markdown_table(["cost", "measured"], cost_rows() + long_rows())
        write_page(
            "costs",
            "Training speed, memory and start-up",
            costs,
            COST_METHOD,
            command="python -m benchmarks.speed",
        )


if __name__ == "__main__":
    main()
