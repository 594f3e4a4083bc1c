"""Your Call."""

import re
from collections.abc import Mapping
from typing import Any

from uno_env.core import loop, resampling
from uno_env.core.kernels import entry_point
from uno_env.core.structs import Array, dtype_of, fields_of, mark_hot_lines
from uno_env.games.base import Game
from uno_env.games.layout import write_starts
from uno_env.games.your_call import facts, layout, moves, partial, position, scene, text
from uno_env.games.your_call.cards import MAX_CARDS, NO_CARD
from uno_env.games.your_call.observe import observe, reveal
from uno_env.games.your_call.options import Options, rules_record
from uno_env.games.your_call.play import deal_game, list_legal_moves, play_move
from uno_env.games.your_call.resample import resample
from uno_env.games.your_call.state import YourCallState
from uno_env.pictures.scene import Scene


@entry_point
def step_games(
    games: Array,
    rules: Array,
    rows: Array,
    task: int,
    values: Array,
    skip: bool,
    reset: bool,
    step: loop.Step,
) -> None:
    loop.step_games(
        games,
        rules[0],
        rows,
        task,
        values,
        skip,
        reset,
        step,
        deal_game,
        list_legal_moves,
        play_move,
        observe,
    )


@entry_point
def observe_games(games: Array, rules: Array, rows: Array, seats: Array, out: Array) -> None:
    loop.observe_games(games, rules[0], rows, seats, out, observe)


@entry_point
def reveal_games(games: Array, rules: Array, rows: Array, seats: Array, out: Array) -> None:
    loop.observe_games(games, rules[0], rows, seats, out, reveal)


@entry_point
def resample_games(
    games: Array, rules: Array, rows: Array, seed: int, samples: Array, scratch: Array
) -> None:
    resampling.resample_games(games, rules[0], rows, seed, samples, scratch, resample)


class YourCall(Game):
    name = family = "your_call"
    options_model = Options
    dtype = dtype_of(YourCallState)
    habits = moves.HABITS
    event_kinds = tuple(moves.EVENTS)
    step_games, observe_games, reveal_games = step_games, observe_games, reveal_games
    resample_games = resample_games

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.rules = rules_record(options)
        sizes = (options.players, len(options.cards), options.hand_size)
        self.layout = layout.observation_layout(*sizes)
        self.state_layout = layout.state_layout(*sizes)
        self.action_names = moves.action_names(options.cards, options.hand_size)
        self.guess_actions = self.action_names.index("call up"), self.action_names.index("call side")
        mark_hot_lines(fields_of(self.rules), self.dtype, dict.fromkeys(("hand", "line", "way"), MAX_CARDS))
        write_starts(self.state_layout, self.rules["at"])

    def move_name(self, record: Any, action: int) -> str:
        return self.action_names[action]

    def is_secret(self, asked: str, move: str) -> bool:
        return asked == "pick"

    def read_position(self, data: Mapping[str, Any]) -> Array:
        return position.read_position(self, self._options, data)

    def read_partial(self, data: Mapping[str, Any]) -> Array:
        return partial.read_partial(self, self._options, data)

    def recognises(self, data: Mapping[str, Any]) -> bool:
        cards = re.search(r"'(\d+|strike|double|switch\w+) */|\[\]", str(data.get("hands")))
        return "discard_pile" not in data and bool(cards or {"lines", "strikes", "face_down"} & data.keys())

    def write_position(self, record: Any) -> dict[str, Any]:
        return position.write_position(self._options, record)

    def facts(self, record: Any, seat: int) -> dict[str, Any]:
        return facts.facts(self._options, record, seat)

    def name_event(self, seat: int | None, kind: int, value: int, detail: int) -> dict[str, Any]:
        return moves.name_event(self._options.cards, seat, kind, value, detail)

    def describe(self, facts: Mapping[str, Any]) -> str:
        return text.describe(self._options, facts)

    def render_text(self, record: Any) -> str:
        return text.render_text(self._options, self.write_position(record))

    def scene(self, record: Any, seat: int | None) -> Scene:
        views = {other: self.facts(record, other) for other in range(self.players) if seat in (None, other)}
        viewer = int(record["turn"]) if seat is None else seat
        return scene.scene(self._options, views, viewer, record["face_down"] != NO_CARD)
