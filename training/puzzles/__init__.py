"""Puzzles grade a player in a few hundred decisions, and reward a language model for one."""

import functools
import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

import uno_env
from training.puzzles import launch
from training.puzzles.grades import Score
from training.puzzles.sets import load_set
from training.tournaments.roster import named
from uno_env.inputs.checks import InputError, brief

__all__ = ["reward", "rows", "score"]

SetName = str | os.PathLike[str] | None


def score(
    agent: Any,
    game: str | uno_env.Game | None = None,
    *,
    puzzles: SetName = None,
    concurrency: int = 1,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    progress: bool = False,
) -> Score:
    """The points of winning chance that an agent loses for each decision, as `regret`, `low` and `high`.

    It takes the newest set of `game`, which is classic by default, or else the set or file `puzzles`. The
    answers are saved in a new folder, or in `out`, where those that are there already are used again.
    """
    names, objects = named([agent])
    settings = launch.settings_for(game, puzzles, agents=names, concurrency=concurrency, seed=seed)
    if len(settings.agents) > 1:
        raise InputError(
            f"{brief(agent)} is {len(settings.agents)} agents; the command scores several at once"
        )
    (found,) = launch.run(settings, objects, out, progress).values()
    return found


def rows(game: str | uno_env.Game | None = None, *, puzzles: SetName = None) -> list[dict[str, Any]]:
    """Positions to train on, which `score` never asks about, for `datasets.Dataset.from_list`.

    Each has an `id`, a `prompt`, its `kind`, the legal `moves` with their chances of winning as `values`, and
    the `record` of its game so far, as JSON.
    """
    found = load_set(game, puzzles)
    return [
        {
            "id": f"{found.name}/{puzzle.deal}",
            "prompt": (table := found.view(puzzle).table()).prompt(),
            "kind": puzzle.kind,
            "moves": table.legal_moves,
            "values": [puzzle.values[move][0] for move in table.legal_moves],
            "record": json.dumps(found.record(puzzle)),
        }
        for puzzle in found.practice
    ]


def reward(completions: Sequence[Any], **columns: Any) -> list[float]:
    """For each completion, the chance of winning that its move loses, negated. The best move gets 0.

    TRL passes the columns of `rows`. A completion is a text or a list of messages. One without a legal move
    counts as the worst move.
    """
    needed = [columns.get(name, ()) for name in ("record", "moves", "values")]
    if any(len(column) != len(completions) for column in needed):
        raise InputError(
            "reward needs the columns record, moves and values, with an entry for each completion"
        )
    return [
        dict(zip(moves, values, strict=True)).get(_table(record).find_move(_text(completion)), min(values))
        - max(values)
        for completion, record, moves, values in zip(completions, *needed, strict=True)
    ]


@functools.lru_cache(maxsize=1024)
def _table(record: str) -> uno_env.Table:
    return uno_env.replay(json.loads(record)).view().table()


def _text(completion: Any) -> str:
    """Of the model's last message, whose content may come in parts."""
    if isinstance(completion, str):
        return completion
    messages = [completion] if isinstance(completion, Mapping) else completion
    said = [message.get("content") for message in messages if message.get("role", "assistant") == "assistant"]
    content = (said[-1] if said else None) or ""
    return content if isinstance(content, str) else "".join(part.get("text") or "" for part in content)
