"""Game records: a JSON object a line, with the deal and every move by name."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from uno_env.engine.transcript import ILLEGAL
from uno_env.envs.pettingzoo_env import Env
from uno_env.games.base import Game, load_stored_game
from uno_env.inputs import formats
from uno_env.inputs.checks import InputError, Model, Seed, Whole, brief, checked
from uno_env.inputs.files import read_text

RECORDS_FILE = "records.jsonl"
_CONTENT = re.compile(r"[^\s\ufeff]")
_NEXT_RECORD = re.compile(r"\n[^\s}]")
"""In a pretty-printed record, each further line is indented or closes it."""


class RecordedResult(Model):
    winners: list[Whole]
    scores: list[Whole]
    truncated: bool


class Record(Model):
    format: Annotated[Whole, formats.RECORD] = 1
    game: str
    options: dict[str, Any] = Field(default_factory=dict)
    seed: Seed
    deal: Seed = 0
    playing: Seed = 0
    game_id: Whole | None = None
    agents: list[str] | None = None
    """By seat."""
    moves: list[str]
    """Forced moves too."""
    result: RecordedResult | None = None
    """Missing if the game was broken off."""
    fault: dict[str, Any] | None = None
    notes: dict[str, dict[str, Any]] | None = None
    """By a move's place in `moves`: what its bot noted."""
    rejected: dict[str, list[str]] | None = None
    """Likewise: why each of its bot's illegal answers was refused."""
    fallbacks: list[Whole] | None = None
    """The places of the moves that the fallback made."""


def new_record(
    game: Game, seed: int, deal: int, playing: int, moves: list[str], **more: Any
) -> dict[str, Any]:
    start = {"game": game.id, "options": game.changed_options, "seed": seed, "deal": deal, "playing": playing}
    return {"format": formats.RECORD.newest, **start, "moves": moves, **more}


def new_result(won: Any, scores: Any, truncated: Any) -> dict[str, Any]:
    """A record's `result`. `won` and `scores` are by seat."""
    return {
        "winners": np.flatnonzero(won).tolist(),
        "scores": list(map(int, scores)),
        "truncated": bool(truncated),
    }


def read_records(path: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
    """The records of a file. One that is malformed is refused with its line number."""
    return (data for _, data, _ in numbered_records(path))


def records_file(path: str | os.PathLike[str]) -> Path:
    """A tournament's folder stands for its records."""
    file = Path(path).expanduser()
    if file.is_dir() and not (file := file / RECORDS_FILE).exists():
        raise InputError(f"{path} holds no {RECORDS_FILE}; a tournament writes it with --records")
    return file


def numbered_records(path: str | os.PathLike[str]) -> Iterator[tuple[int, dict[str, Any], Record]]:
    """Each one's first line, its data, and that checked."""
    for line, found in scan_records(read_text(path)):
        if isinstance(found, InputError):
            raise InputError(f"{path}, line {line}: {found}")
        yield line, *found


def scan_records(text: str) -> Iterator[tuple[int, tuple[dict[str, Any], Record] | InputError]]:
    """Each record's first line, with its data and that checked, or its fault. It may run over several."""
    text, line, counted, end = re.sub(r"\r\n?", "\n", text), 1, 0, 0
    while found := _CONTENT.search(text, end):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        try:
            data, end = _parse_json(text, counted)
            if isinstance(data, list):
                raise InputError("expected keys and values, not a list; write one JSON object on each line")
            yield line, (data, checked(Record, data))
        except InputError as error:
            yield line, error
            end = following.start() if (following := _NEXT_RECORD.search(text, counted)) else len(text)


@contextmanager
def at_line(path: str | os.PathLike[str], number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}, line {number}: {error}") from None


def _parse_json(text: str, start: int) -> tuple[Any, int]:
    try:
        return json.JSONDecoder().raw_decode(text, start)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not JSON ({getattr(error, 'msg', error)})") from None


def decisions(record: Mapping[str, Any], **env_options: Any) -> Iterator[tuple[Env, int | None]]:
    """The env before each move with that move's action, and then at the end with None."""
    checked_record = checked(Record, record)
    env = Env(load_stored_game(checked_record.game, checked_record.options), **env_options)
    env.reset(checked_record.seed, {"deal": checked_record.deal, "playing": checked_record.playing})
    for count, move in enumerate(checked_record.moves):
        legal = env.legal_moves()
        if move == ILLEGAL and legal and env.game.options["on_illegal"] != "raise":
            action = min(set(range(env.game.action_count)) - set(legal.values()))
        elif move in legal:
            action = legal[move]
        else:
            why = f"legal: {', '.join(legal)}" if legal else "the game is over"
            raise InputError(f"move {count}, {brief(move)}, cannot be made; {why}")
        yield env, action
        env.step(action)
    if checked_record.result is not None and (found := result_of(env)) != checked_record.result.model_dump():
        raise InputError(f"its moves lead to {found or 'no end'}, not to the result that it states")
    yield env, None


def result_of(env: Env) -> dict[str, Any] | None:
    infos = list(env.infos.values())
    if not infos[0]:
        return None
    return new_result(
        [info["won"] for info in infos], [info["score"] for info in infos], any(env.truncations.values())
    )


def replay(record: Mapping[str, Any], moves: int | None = None, render_mode: str | None = None) -> Env:
    """The env after all of a record's moves, whose result is checked, or after the first `moves`."""
    steps = enumerate(decisions(record, render_mode=render_mode))
    return next(env for count, (env, action) in steps if count == moves or action is None)
