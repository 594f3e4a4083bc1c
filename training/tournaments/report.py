"""A tournament's summary for people: in the terminal, and as `report.html`."""

import math
from collections import defaultdict
from typing import Any

from training.outputs.pages import page, percent
from training.settings.sections import game_of
from uno_env.games.story import listed
from uno_env.inputs.checks import printable


def leaderboard(summary: dict[str, Any]) -> tuple[list[str], list[list[str]]]:
    columns = ["#", "agent", "win rate", "95% interval", "Elo", "95% interval", "games"]
    columns += ["forfeits", "fallbacks"]
    rows = [
        [
            str(rank),
            printable(agent["name"]),
            percent(agent["win_rate"]),
            f"{agent['low']:.1%} to {agent['high']:.1%}",
            f"{round(agent['elo']):+}",
            f"{round(agent['elo_low']):+} to {round(agent['elo_high']):+}",
            f"{agent['games']:,}",
            f"{agent['forfeits']:,}" * bool(agent["forfeits"]),
            percent(agent["fallback_rate"]) if agent.get("fallback_rate") else "",
        ]
        for rank, agent in enumerate(summary["agents"], 1)
    ]
    shown = [place for place in range(len(columns)) if any(row[place] for row in rows)]
    return [columns[place] for place in shown], [[row[place] or "0" for place in shown] for row in rows]


def _ranking(summary: dict[str, Any]) -> list[str]:
    """Who is best, and how sure that is."""
    names, close = [agent["name"] for agent in summary["agents"]], defaultdict(list)
    for better, worse in summary["within_noise"]:
        close[better].append(worse)
    if rivals := close.pop(names[0], None):
        unsure = "but these games are too few to show, with 95% confidence, that it is better than"
        lines = [f"The highest rating is that of {names[0]}, {unsure} {listed(rivals, 'or')}."]
    else:
        lines = [f"The best is {names[0]}: with 95% confidence, its rating is above each other agent's."]
    if pairs := [f"{better} from {listed(worse, 'or')}" for better, worse in close.items()]:
        lines.append(f"Further down, the games cannot tell {'; or '.join(pairs)}.")
    met = {frozenset([pairing["agent"], pairing["opponent"]]) for pairing in summary["pairings"]}
    if len(met) < math.comb(len(names), 2):
        lines.append(
            "Not all agents met the same opponents, so their win rates cannot all be compared. "
            "The ranking is by Elo, which allows for the opponents' strength."
        )
    return lines


def remarks(summary: dict[str, Any]) -> list[str]:
    lines = [f"The even share is {summary['agents'][0]['even_share']:.1%}."]
    if unfinished := summary.get("unfinished"):
        lines[:0] = [
            "UNFINISHED: this is the leaderboard so far, with {played:,} of {planned:,} games played. "
            "It counts the deals that all of its pairings have finished.".format(**unfinished)
        ]
    lines += [f"{label} did not load: {why}" for label, why in summary.get("not_loaded", {}).items()]
    lines += [f"{path} is left out: {why}." for path, why in summary.get("left_out", {}).items()]
    lines += [
        f"{agent['name']} gave an illegal move at {agent['illegal_rate']:.1%} of its decisions, and the "
        f"fallback moved for it at {agent['fallback_rate']:.1%}."
        for agent in summary["agents"]
        if agent.get("illegal_rate") and (summary["settings"]["retries"] or summary["settings"]["fallback"])
    ]
    if truncated := sum(pairing["truncated"] for pairing in summary["pairings"]):
        rule = "went to the higher score, and then to the fewest points in hand"
        lines.append(f"{truncated:,} games were truncated, and {rule}.")
    lines += _ranking(summary)
    if test := summary.get("sequential"):
        rates, pair = summary["settings"]["sequential"], f"than {test['opponent']}"
        verdicts = {
            "better": f"{test['agent']} is better {pair}",
            "not better": f"{test['agent']} is not better {pair} by {100 * rates['margin']:g} points or more",
            "undecided": f"undecided whether {test['agent']} is better {pair}",
        }
        lines.append(
            f"Sequential test: {verdicts[test['verdict']]}, after {summary['games']:,} games "
            f"(alpha {rates['alpha']:g}, beta {rates['beta']:g}). "
            "Cite a win rate only from a fixed number of games."
        )
    return [printable(line) for line in lines]


def _matrix(summary: dict[str, Any]) -> dict[tuple[str, str], dict[str, Any]]:
    cells = {(pairing["agent"], pairing["opponent"]): dict(pairing) for pairing in summary["pairings"]}
    for (agent, opponent), cell in list(cells.items()):
        cell["noise"] = cell["low"] <= cell["even_share"] <= cell["high"]
        cell |= {key: round(cell[key], 3) for key in ("win_rate", "low", "high")}  # so that mirrors add up
        mirrored = {"win_rate": 1 - cell["win_rate"], "low": 1 - cell["high"], "high": 1 - cell["low"]}
        cells.setdefault((opponent, agent), cell | mirrored)
    for cell in cells.values():
        edge, even = cell["win_rate"] - cell["even_share"], cell["even_share"]
        strength = min(abs(edge) / (1 - even if edge > 0 else even), 1) ** 0.6
        cell["shade"] = f"rgb({'0 114 178' if edge > 0 else '213 94 0'} / {0.65 * strength:.2f})"
    return cells


def render(summary: dict[str, Any], template: str = "report.html") -> str:
    columns, rows = leaderboard(summary)
    return page(
        f"tournaments/{template}",
        summary=summary,
        game=game_of(summary["game"]),
        columns=columns,
        rows=rows,
        remarks=remarks(summary),
        matrix=_matrix(summary),
    )
