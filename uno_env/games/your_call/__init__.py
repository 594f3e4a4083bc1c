"""Your Call."""

import re
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any, ClassVar

from uno_env.core.structs import Array, dtype_of, fields_of, mark_hot_lines
from uno_env.games.base import Game
from uno_env.games.layout import write_starts
from uno_env.games.positions import Reading
from uno_env.games.your_call import (
    entry_points,
    knowledge,
    layout,
    moves,
    position,
    scene,
    text,
    worlds,
)
from uno_env.games.your_call.cards import MAX_CARDS, NO_CARD
from uno_env.games.your_call.knowledge import YourCallKnowledge
from uno_env.games.your_call.options import YourCallOptions, rules_struct
from uno_env.games.your_call.state import YourCallState
from uno_env.games.your_call.story import YourCallStory
from uno_env.pictures.scene import Scene


class YourCall(Game):
    name = family = "your_call"
    title = "Your Call"
    story = YourCallStory
    options_model = YourCallOptions
    dtype = dtype_of(YourCallState)
    knowledge_dtype = dtype_of(YourCallKnowledge)
    habits = moves.HABITS
    event_kinds = tuple(moves.EVENTS)
    small_options = (
        '--set rounds=1 --set hand_size=3 --set "deck=[10/strike, strike/9, 6/0, 0/6, 3/3, double/1]"'
    )
    entry_points: ClassVar[ModuleType] = entry_points

    def __init__(self, options: YourCallOptions) -> None:
        super().__init__(options)
        self.rules = rules_struct(options)
        sizes = (options.players, len(options.cards), options.hand_size)
        self.layout = layout.observation_layout(*sizes)
        self.state_layout = layout.state_layout(*sizes)
        self.action_names = moves.action_names(options.cards, options.hand_size)
        self.fact_readers = knowledge.readers(options)
        self.odds_shape = self.players - 1, worlds.AGES, len(options.cards)
        self.longest = 4 * options.rounds * options.players * options.hand_size  # pick, play, call, switch
        self.guess_actions = self.action_names.index("call up"), self.action_names.index("call side")
        by_seat = dict.fromkeys(("hand", "line", "way"), MAX_CARDS)
        mark_hot_lines(fields_of(self.rules), self.dtype, by_seat, cold=["named"])
        write_starts(self.state_layout, self.rules["at"])

    def kind_of_move(self, name: str) -> str:
        return name if name.startswith("call ") else name.split()[0]

    def read_position(self, data: Mapping[str, Any]) -> Array:
        return position.read_position(self, self.checked_options, data)

    def read_partial(self, data: Mapping[str, Any]) -> Reading:
        return position.read_partial(self, self.checked_options, data)

    def recognises(self, data: Mapping[str, Any]) -> bool:
        cards = re.search(r"'(\d+|strike|double|switch\w+) */|\[\]", str(data.get("hands")))
        return "discard_pile" not in data and bool(cards or {"lines", "strikes", "face_down"} & data.keys())

    def write_position(self, state: Any) -> dict[str, Any]:
        return position.write_position(self.checked_options, state)

    def name_event(self, seat: int | None, kind: int, value: int, detail: int) -> dict[str, Any]:
        return moves.name_event(self.checked_options.cards, seat, kind, value, detail)

    def describe(self, facts: Mapping[str, Any], whole_piles: bool = True) -> str:
        return text.describe(self.checked_options, facts)

    def rulebook(self) -> Iterator[str]:
        return text.paragraphs(self.checked_options)

    def moves_named(self, known: Any, phrase: str) -> tuple[str, ...]:
        return moves.moves_named(phrase)

    def render_text(self, state: Any) -> str:
        return text.render_text(self.checked_options, self.write_position(state))

    def scene(self, state: Any, seat: int | None) -> Scene:
        views = {other: self.facts(state, other) for other in range(self.players) if seat in (None, other)}
        viewer = int(state["turn"]) if seat is None else seat
        return scene.scene(self.checked_options, views, viewer, state["face_down"] != NO_CARD)
