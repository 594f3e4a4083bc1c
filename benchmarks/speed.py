"""The engine's speed beside RLCard's and OpenSpiel's, on an idle machine: `python -m benchmarks.speed`."""

import statistics
from typing import Any, NamedTuple

from matplotlib.ticker import EngFormatter

from benchmarks import plain_bot, workloads
from benchmarks.results import RESULTS, markdown_table, write_page
from benchmarks.timing import Work, rates_in_turns
from benchmarks.workloads import batch, pettingzoo, whole_tournament, win_rate
from training.outputs import plots

ROUNDS, LONG_ROUNDS = 15, 3
HOUSE_RULES: dict[str, Any] = {"stacking": True, "seven_zero": True, "jump_in": True, "uno_call": "manual"}
BOT_FILE = f"{plain_bot.__file__}:choose"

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
    Ratio("`classic`, ten players", "`classic`"),
    Ratio("16,384 games, two threads", "16,384 games"),
    Ratio("one PettingZoo env", RLCARD),
    Ratio("`classic`, all house rules", "`classic`"),
    Ratio("`heuristic` and `random`, in a tournament (games)", RLCARD_GAMES),
    Ratio("two functions, in `win_rate` (games)", RLCARD_RULES),
    Ratio("two bot files, in a tournament (games)", RLCARD_RULES),
]
CHARTED = (RLCARD, "one PettingZoo env", SPIEL, SPIEL_CPP, "`flip`", "`your_call`", "`classic`")


def _workloads() -> dict[str, Work]:
    return {
        RLCARD: workloads.rlcard_steps(),
        "`classic`": batch("classic"),
        "`classic`, all house rules": batch("classic", **HOUSE_RULES),
        "`classic`, ten players": batch("classic", players=10),
        "`your_call`": batch("your_call"),
        "`flip`": batch("flip"),
        "`flip`, ten players": batch("flip", players=10),
        "one PettingZoo env": pettingzoo("classic"),
        SPIEL: workloads.openspiel_from_python(),
        SPIEL_CPP: workloads.openspiel_rollouts(),
        "`classic` without observations": batch("classic", observe=False),
        "16,384 games": batch("classic", 16_384),
        "16,384 games, two threads": batch("classic", 16_384, threads=2),
    }


def _long_workloads() -> dict[str, Work]:
    return {
        "`heuristic` and `random`, in a tournament (games)": whole_tournament(
            "heuristic", "random", "classic", 100_000
        ),
        RLCARD_GAMES: workloads.rlcard_tournament(),
        "two functions, in `win_rate` (games)": win_rate(plain_bot.choose, plain_bot.choose, "classic", 2000),
        RLCARD_RULES: workloads.rlcard_tournament(against_itself=True),
        "two bot files, in a tournament (games)": whole_tournament(BOT_FILE, BOT_FILE, "classic", 10_000),
    }


def _ratios(rates: dict[str, list[float]], ours: str, peer: str) -> list[float]:
    return sorted(mine / theirs for mine, theirs in zip(rates[ours], rates[peer], strict=True))


def ratio_rows(rates: dict[str, list[float]]) -> list[list[str]]:
    rows = []
    for ours, peer in RATIOS:
        ratios = _ratios(rates, ours, peer)
        ratio = statistics.median(ratios)
        rate, peer_rate = (statistics.median(rates[n]) for n in (ours, peer))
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


if __name__ == "__main__":
    main()
