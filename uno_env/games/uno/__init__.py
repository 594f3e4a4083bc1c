"""The UNO family: `classic`, `casual` and `flip`, on one engine."""

import functools
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from uno_env.core.structs import Array, dtype_of, fields_of, mark_hot_lines
from uno_env.games.base import Game
from uno_env.games.layout import write_starts
from uno_env.games.positions import Reading
from uno_env.games.uno import (
    entry_points,
    knowledge,
    layout,
    moves,
    position,
    scene,
    text,
    worlds,
)
from uno_env.games.uno.cards import FACES
from uno_env.games.uno.deals import Shuffle
from uno_env.games.uno.knowledge import UnoKnowledge
from uno_env.games.uno.options import CasualOptions, FlipOptions, UnoOptions, rules_struct
from uno_env.games.uno.state import UnoState
from uno_env.games.uno.story import UnoStory
from uno_env.pictures.scene import Scene


class Classic(Game):
    name = "classic"
    title = "Classic UNO"
    family = "uno"
    story = UnoStory
    options_model: ClassVar[type[UnoOptions]] = UnoOptions
    dtype = dtype_of(UnoState)
    knowledge_dtype = dtype_of(UnoKnowledge)
    habits = moves.HABITS
    event_kinds = tuple(moves.EVENTS)
    color_actions = moves.COLOR_ACTIONS
    small_options = "--game classic --set deck=tiny --set hand_size=2 --set reshuffle=false"
    entry_points: ClassVar[ModuleType] = entry_points

    def __init__(self, options: UnoOptions) -> None:
        super().__init__(options)
        self.deck = options.deck_of(options.deck)
        self.rules = rules_struct(options, self.deck)
        self.layout = layout.observation_layout(self.players, self.deck)
        self.state_layout = layout.state_layout(self.players, self.deck)
        self.action_names = moves.action_names(self.deck)
        self.fact_readers = knowledge.readers(self.deck, options)
        self.odds_shape = self.players - 1, worlds.AGES, FACES
        self.longest = 10**9 if options.target_score else options.max_moves
        shuffles_again = options.reshuffle or options.target_score
        self.deal = None if shuffles_again else Shuffle(self.deck, options, self.rules)
        of_backs = ("backs", "twins") if self.deck.two_sided else ()
        cold = ("ruled_out", *(() if self.deck.two_sided else ("backs", "twins", "identified_by")))
        mark_hot_lines(
            fields_of(self.rules), self.dtype, dict.fromkeys(("hand", "held", *of_backs), 16), cold
        )
        write_starts(self.state_layout, self.rules["at"])

    @property
    def options_of_play(self) -> dict[str, Any]:
        options: dict[str, Any] = super().options_of_play | {"deck": self.deck}
        options["hide_backs"] &= self.deck.two_sided
        options["mixed_stacking"] &= options["stacking"]
        return options | ({"first_reverse": "right"} if options["first_card"] == "number" else {})

    @functools.cached_property
    def namings(self) -> Array:
        return np.array(moves.namings(self.deck, self.players), object)

    def naming(self, states: Any) -> Any:
        return moves.naming(self.players, states)

    def kind_of_move(self, name: str) -> str:
        verb, *card = name.split()
        if verb != "play":
            return verb
        return (
            f"play {card[0] if card[0].startswith('wild') else 'a number' if card[1].isdigit() else card[1]}"
        )

    def kind_of_choice(self, facts: Mapping[str, Any], best: str, second: str) -> str:
        kinds = {*map(self.kind_of_move, (best, second))}
        may_match = f"{facts['color']} " in " ".join(facts["hand"])
        if facts["asked"] == "answer":
            return "challenging" if "challenge" in kinds else "stacking"
        if facts["asked"] not in ("turn", "drawn", "color"):
            return super().kind_of_choice(facts, best, second)
        if len(kinds) == 1 and ("wild" in best or best.startswith("color")):
            return "which colour"
        if may_match and self.options["wild_draw"] == "challenge" and "wild_draw" in best + second:
            return "bluffing"
        if len(kinds) == 2 and "play flip" in kinds:
            return "flipping"
        if len(facts["hand"]) <= 2:
            return "going out"
        return "drawing by choice" if kinds & {"draw", "pass"} else "which card"

    def read_position(self, data: Mapping[str, Any]) -> Array:
        return position.read_position(self, self.deck, self.checked_options, data)

    def read_partial(self, data: Mapping[str, Any]) -> Reading:
        return position.read_partial(self, self.deck, data)

    def recognises(self, data: Mapping[str, Any]) -> bool:
        two_sided = "/" in str(data.get("discard_pile")) + str(data.get("hands"))
        return "discard_pile" in data and two_sided == self.deck.two_sided

    def write_position(self, state: Any) -> dict[str, Any]:
        return position.write_position(self.deck, self.players, state)

    def name_event(self, seat: int | None, kind: int, value: int, detail: int) -> dict[str, Any]:
        return moves.name_event(self.deck, seat, kind, value, detail)

    def describe(self, facts: Mapping[str, Any], whole_piles: bool = True) -> str:
        return text.describe(facts, whole_piles)

    def rulebook(self) -> Iterator[str]:
        return text.paragraphs(self.deck, self.checked_options)

    def moves_named(self, known: Any, phrase: str) -> tuple[str, ...]:
        return moves.moves_named(self.deck, int(known["side"]), phrase)

    def render_text(self, state: Any) -> str:
        return text.render_text(self.write_position(state))

    def scene(self, state: Any, seat: int | None) -> Scene:
        if seat is not None:
            return scene.scene(self.deck, self.facts(state, seat), all_open=False)
        opened = state.copy()
        opened["seen"] = ~0
        return scene.scene(
            self.deck, self.facts(opened, int(state["turn"])) | {"partner": None}, all_open=True
        )


class Casual(Classic):
    name = "casual"
    title = "Casual UNO"
    options_model = CasualOptions


class Flip(Classic):
    name = "flip"
    title = "UNO Flip"
    options_model = FlipOptions
