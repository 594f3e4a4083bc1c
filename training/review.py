"""List an agent's costliest decisions in recorded games, with the better moves.

  python -m training.review league --agent alice
  python -m training.review game.jsonl --judge heuristic --shown 3

The records are a file of them, or the folder of a tournament that was played with --records.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from textwrap import indent
from typing import Any

import numpy as np

import uno_env
from agents.names import load_player
from agents.pretrained import strongest_for
from agents.search import without_search
from training.console import commands
from training.console.progress import print_table, say
from training.evaluation.reviews import MoveMade, Review, horizon_of, moves_made, review_of
from uno_env.inputs.checks import InputError, brief, checked, suggestion, whole_number, within
from uno_env.replays.records import Record, records_file

__all__ = ["review"]

DECISIONS, SHOWN, WORLDS = 3000, 10, 32
DECISIONS_PLAYED_OUT = 500
"""The default where every game is played to its end."""
Records = str | os.PathLike[str] | Mapping[str, Any] | Iterable[Mapping[str, Any]]


def review(
    records: Records,
    agent: str | None = None,
    *,
    judge: Any = None,
    decisions: int | None = None,
    shown: int = SHOWN,
    worlds: int = WORLDS,
    seed: int = 0,
    progress: bool = False,
) -> Review:
    """The `shown` costliest decisions of the agent with this label, or of all seats.

    The list also has `loss`, the chance of winning lost for each decision, its `error`, and `by_kind`.
    It looks at whole games, drawn at random, until they hold this many `decisions`. Each legal move is played
    out by `judge`, which is `pretrained` where that has a network, and otherwise `heuristic`.
    """
    decisions = None if decisions is None else whole_number("decisions", decisions, 1)
    shown = whole_number("shown", shown, 1, 1000)
    worlds, seed = whole_number("worlds", worlds, 2, 1024), whole_number("seed", seed, 0, 2**60)
    games = _games_at_random(_read(records), agent, seed)
    if not (made := next(games, [])):
        raise InputError("these records hold no decision to review")
    game = made[0].view.game
    player = without_search(load_player(strongest_for(game) if judge is None else judge, seed), game)
    player.check(game)
    decisions = decisions or (DECISIONS if horizon_of(player, game) else DECISIONS_PLAYED_OUT)
    while len(made) < decisions and (more := next(games, None)):
        made += more
    kinds = {uno_env.load_game(kind, on_illegal="raise") for kind in {one.view.game for one in made}}
    if len(kinds) > 1:
        raise InputError(f"review one game at a time, not {' and '.join(sorted(map(repr, kinds)))}")
    return review_of(made, player, shown, worlds, seed, progress)


def _read(records: Records) -> list[Mapping[str, Any]]:
    if isinstance(records, str | os.PathLike):
        return list(uno_env.read_records(records_file(records)))
    listed = [records] if isinstance(records, Mapping) else list(records)
    for place, record in enumerate(listed):
        with within(f"record {place}"):
            checked(Record, record)
    return listed


def _games_at_random(
    records: list[Mapping[str, Any]], label: str | None, seed: int
) -> Iterator[list[MoveMade]]:
    """The agent's decisions in each game that has any."""
    known = list(dict.fromkeys(name for record in records for name in record.get("agents") or []))
    if records and label is not None and label not in known:
        hint = suggestion(label, known) if known else "they name no agents, so leave it out"
        raise InputError(f"no agent of these records is called {brief(label)}; {hint}")
    for place in np.random.default_rng(seed).permutation(len(records)).tolist():
        if label is None or label in (records[place].get("agents") or []):
            with within(f"record {place}"):
                made = list(moves_made(place, records[place], label))
            if made:
                yield made


def _points(loss: float, error: float, digits: int = 1) -> str:
    return f"{100 * loss:.{digits}f} ± {100 * error:.{digits}f}"


def main() -> None:
    parser = commands.Parser("review", __doc__)
    parser.add_argument("records", help="a file of records, or a tournament's folder")
    parser.add_argument("--agent", metavar="LABEL", help="whose decisions (default: those of every seat)")
    parser.add_argument(
        "--judge",
        metavar="AGENT",
        help="who plays the games out (default: pretrained, or heuristic for your own Your Call deck)",
    )
    parser.add_count(
        "--decisions",
        "look at whole games until they hold this many "
        f"(default: {DECISIONS}, or {DECISIONS_PLAYED_OUT} where they must be played out)",
    )
    parser.add_count("--shown", "how many to list", SHOWN)
    parser.add_count("--worlds", "deals of the unseen cards for a first look at each move", WORLDS)
    parser.add_count("--seed", "of the games and those deals", 0)
    found = review(**vars(parser.parse_args()), progress=True)

    lost = _points(found.loss, found.error, digits=2)
    say(f"Points of the chance of winning lost for each decision: {lost}")
    for rank, one in enumerate(found, 1):
        noise = ", which is within noise" * (one.loss <= 2 * one.error)
        say(f"\n{rank}. Record {one.record}, move {one.move_number}: `{one.move}` instead of `{one.better}`")
        say(f"   cost {_points(one.loss, one.error)} points of the chance of winning{noise}.\n")
        say(indent(one.table, "   "))
    rows = [
        [name, f"{kind.decisions:,}", _points(kind.loss, kind.error)] for name, kind in found.by_kind.items()
    ]
    print_table(["move made", "decisions", "points lost a game"], rows, text_columns=(0,))
    say(f"These are from {found.decisions:,} decisions in {found.games:,} games. ± is a standard error.")


if __name__ == "__main__":
    commands.run(main)
