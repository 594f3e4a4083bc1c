"""Round robins of all built-in agents: `python -m benchmarks.leaderboards [TABLE...]`."""

import json
import sys
import tempfile
from typing import Any

import agents
import uno_env
from agents.names import BUILT_IN, NEWEST
from benchmarks.results import RESULTS, markdown_table, write_page
from training.tournament import tournament
from training.tournaments import report

FOLDER = RESULTS / "leaderboards"
ENTRANTS = {version: version for version in BUILT_IN} | {NEWEST["search"]: f"{NEWEST['search']}(worlds=32)"}
# The game, its seats, and the games of a pairing. Search sets how many can be afforded.
TABLES = {
    "classic_2p": ("classic", 2, 1000),
    "flip_2p": ("flip", 2, 300),
    "your_call_2p": ("your_call", 2, 150),
    "casual_2p": ("casual", 2, 1000),
    "classic_4p": ("classic", 4, 800),
    "flip_4p": ("flip", 4, 400),
}


def play(table: str) -> None:
    name, players, games = TABLES[table]
    game = uno_env.load_game(name, players=players)
    entrants = {label: agent for label, agent in ENTRANTS.items() if agents.load(agent).plays(game)}
    with tempfile.TemporaryDirectory() as out:
        summary = tournament(entrants, game, games=games, workers=2, out=out).summary
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"{table}.json").write_text(json.dumps(summary) + "\n")


def summaries() -> dict[str, dict[str, Any]]:
    files = {table: FOLDER / f"{table}.json" for table in TABLES}
    return {table: json.loads(file.read_text()) for table, file in files.items() if file.exists()}


def elo(agent: dict[str, Any]) -> str:
    return f"{round(agent['elo']):+} ± {round((agent['elo_high'] - agent['elo_low']) / 2)}"


def _section(table: str, summary: dict[str, Any]) -> str:
    rates = {(pairing["agent"], pairing["opponent"]): pairing["win_rate"] for pairing in summary["pairings"]}
    rates = {(b, a): 1 - rate for (a, b), rate in rates.items()} | rates
    names, rows = [agent["name"] for agent in summary["agents"]], []
    for rank, agent in enumerate(summary["agents"], 1):
        overall = f"{agent['win_rate']:.1%} ({100 * agent['low']:.1f} to {100 * agent['high']:.1f})"
        against = [
            f"{100 * rates[agent['name'], other]:.0f}" if other != agent["name"] else "" for other in names
        ]
        rows.append([str(rank), agent["name"], elo(agent), overall, *against])
    columns = ["#", "agent", "Elo", "win rate", *(f"v {rank}" for rank in range(1, len(names) + 1))]
    size = f"{summary['settings']['games']:,} games a pairing; [the summary](leaderboards/{table}.json)."
    return "\n\n".join(
        [f"## `{table}`", markdown_table(columns, rows), " ".join([size, *report.remarks(summary)])]
    )


def publish() -> None:
    write_page(
        "leaderboards",
        "Leaderboards",
        "Each table is one tournament of the built-in agents that can play that game, on deals that played no part in training or tuning. Intervals are at 95%, and the last columns are percent won against each rank. Search is slow, so it has 32 worlds, a quarter of its default, and the tables are small. Its base is `pretrained-v2`, which it therefore models exactly. [Its own page](search.md) has its default budget.",
        *(_section(table, summary) for table, summary in summaries().items()),
    )


if __name__ == "__main__":
    for name in sys.argv[1:] or TABLES:
        play(name)
    publish()
