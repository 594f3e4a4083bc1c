"""The UNO family: `classic`, `casual` and `flip`, on one engine."""

from collections.abc import Mapping
from typing import Any, ClassVar

from uno_env.core import loop, resampling
from uno_env.core.kernels import entry_point
from uno_env.core.structs import Array, dtype_of, fields_of, mark_hot_lines
from uno_env.games.base import Game
from uno_env.games.layout import write_starts
from uno_env.games.uno import facts, layout, moves, partial, position, scene, text
from uno_env.games.uno.cards import CLASSIC_DECK, FLIP_DECK, Deck
from uno_env.games.uno.observe import observe, reveal
from uno_env.games.uno.options import CasualOptions, Options, rules_record
from uno_env.games.uno.play import play_move
from uno_env.games.uno.resample import resample
from uno_env.games.uno.rounds import deal_game, resume_game
from uno_env.games.uno.state import UnoState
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
        games, rules[0], rows, task, values, skip, reset, step, deal_game, resume_game, play_move, observe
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


class Classic(Game):
    name = "classic"
    family = "uno"
    deck: ClassVar[Deck] = CLASSIC_DECK
    options_model: ClassVar[type[Options]] = Options
    dtype = dtype_of(UnoState)
    habits = moves.HABITS
    event_kinds = tuple(moves.EVENTS)
    color_actions = moves.COLOR_ACTIONS
    step_games, observe_games, reveal_games = step_games, observe_games, reveal_games
    resample_games = resample_games

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.rules = rules_record(options, self.deck)
        self.layout = layout.observation_layout(self.players, self.deck)
        self.state_layout = layout.state_layout(self.players, self.deck)
        self.action_names = moves.action_names(self.deck)
        mark_hot_lines(fields_of(self.rules), self.dtype, {"hand": 16, "held": 16, "discards_seen": 16})
        write_starts(self.state_layout, self.rules["at"])

    def move_name(self, record: Any, action: int) -> str:
        return moves.move_name(self.deck, self.players, record, action)

    def is_secret(self, asked: str, move: str) -> bool:
        return move == "pass" and asked in ("drawn", "jump_in")

    def read_position(self, data: Mapping[str, Any]) -> Array:
        return position.read_position(self, self.deck, self._options, data)

    def read_partial(self, data: Mapping[str, Any]) -> Array:
        return partial.read_partial(self, self.deck, data)

    def recognises(self, data: Mapping[str, Any]) -> bool:
        two_sided = "/" in str(data.get("discard_pile")) + str(data.get("hands"))
        return "discard_pile" in data and two_sided == self.deck.two_sided

    def write_position(self, record: Any) -> dict[str, Any]:
        return position.write_position(self.deck, self.players, record)

    def facts(self, record: Any, seat: int) -> dict[str, Any]:
        return facts.facts(self.deck, self._options, record, seat)

    def name_event(self, seat: int | None, kind: int, value: int, detail: int) -> dict[str, Any]:
        return moves.name_event(self.deck, seat, kind, value, detail)

    def describe(self, facts: Mapping[str, Any]) -> str:
        return text.describe(facts)

    def render_text(self, record: Any) -> str:
        return text.render_text(self.write_position(record))

    def scene(self, record: Any, seat: int | None) -> Scene:
        viewer = int(record["turn"]) if seat is None else seat
        known = facts.facts(self.deck, self._options, record, viewer, all_open=seat is None)
        return scene.scene(self.deck, known, all_open=seat is None)


class Casual(Classic):
    name = "casual"
    options_model = CasualOptions


class Flip(Classic):
    name = "flip"
    deck = FLIP_DECK
