"""The Game interface, and the table of games. Nothing else knows one game from another."""

import functools
import pkgutil
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from uno_env.core import loop
from uno_env.core.structs import Array
from uno_env.games.deck_files import is_deck_file
from uno_env.games.layout import Layout
from uno_env.games.positions import Reading
from uno_env.games.story import Story
from uno_env.inputs.checks import InputError, Model, brief, checked, plain_word, suggestion
from uno_env.pictures.scene import Scene


class Deal:
    """A game's chance, spelt out for solvers: outcomes that are drawn one by one, before the first move.

    This one is for a game without chance.
    """

    length = 0
    """How many outcomes make a deal."""
    outcomes = 0
    """Every outcome is a number below this."""

    def chances(self, drawn: Sequence[int]) -> dict[int, float]:
        """Each outcome that can come next, in rising order, with its probability."""
        return {}

    def name(self, place: int, outcome: int) -> str:
        return str(outcome)

    def arrange(self, states: Array, drawn: Array) -> int:
        """Put a row of outcomes in each blank state. Returns the task of `step_games` that starts them."""
        return loop.DEAL

    def drawn_for(self, opening: Any) -> tuple[int, ...]:
        """The outcomes that lead to this state, if it is a deal before its first move."""
        return ()

    def with_sorted_hands(self, drawn: Sequence[int]) -> tuple[tuple[int, ...], int]:
        """The deal that stands for all in which only the order within hands differs, and their count.

        No observation tells those deals apart, and knowing the order is of no use.
        """
        return tuple(drawn), 1

    def every(
        self, drawn: tuple[int, ...] = (), chance: float = 1
    ) -> Iterator[tuple[tuple[int, ...], float]]:
        """Each whole deal that begins with these outcomes, and its probability."""
        if len(drawn) == self.length:
            yield drawn, chance
        else:
            for outcome, its_chance in self.chances(drawn).items():
                yield from self.every((*drawn, outcome), chance * its_chance)


GAMES = {
    "classic": "uno_env.games.uno:Classic",
    "casual": "uno_env.games.uno:Casual",
    "flip": "uno_env.games.uno:Flip",
    "your_call": "uno_env.games.your_call:YourCall",
}

INCIDENTAL_OPTIONS = ("reward", "max_moves", "on_illegal")
"""These options change what a game pays or when it is stopped, but not how it is played."""
LONGEST_SHOWN_DECK = 32

FactReaders = dict[str, Callable[[Any], Any]]
"""A fact's name -> the function that reads it off a seat's knowledge, as new JSON-ready data."""


class Game(ABC):
    """A preset with its options. It never changes, and holds no game in progress.

    `name`, `id`, `options`, `players`, `teams`, `layout`, `state_layout`, `action_count`, `action_names`,
    `play_actions` and `color_actions` are public. The rest serves the batch and the views.
    """

    name: ClassVar[str]
    family: ClassVar[str]
    """Presets of one family share an engine, and a heuristic."""
    version: ClassVar[int] = 0
    options_model: ClassVar[type[Model]]
    dtype: ClassVar[np.dtype[np.void]]
    knowledge_dtype: ClassVar[np.dtype[np.void]]
    habits: ClassVar[dict[str, str]]
    """The two behaviour statistics that reports give for each agent, and what they mean."""
    event_kinds: ClassVar[tuple[str, ...]]
    """The names of the numbers in a history's `kind` column."""
    small_options: ClassVar[str]
    """As on a command line: options that make it small enough to solve exactly."""
    title: ClassVar[str]
    """Its name for people."""
    story: ClassVar[type[Story]]
    entry_points: ClassVar[ModuleType]
    """Has `step_games`, `observe_games`, `reveal_games`, `know_games`, `resample_games`, `deal_worlds` and
    `list_hidden_cards`, on the drivers in `core`, and `refresh_games`, which works out the fields of a state
    that are derived from others.

    A game that can be truncated also has `write_leaders`, which gives the set of the seats that are ahead.
    """

    rules: Array
    """The options and the deck as kernels get them: an array of one struct."""
    layout: Layout
    state_layout: Layout
    action_names: list[str]
    """What each action does in general. A move's name can also depend on the side in play and the seat."""
    fact_readers: FactReaders
    odds_shape: tuple[int, int, int]
    """Of a belief about one game: the other seats, the ages that it tells cards apart by, and the faces."""
    longest: int
    """No game has more moves."""
    deal: Deal | None = Deal()
    """All of its chance, or None if it shuffles during play."""
    color_actions: Array | None = None
    """(colours, k): the actions that belong to each colour, alike in every row."""
    guess_actions: tuple[int, int] | None = None
    """The two answers to a question that is a guess, as in matching pennies."""

    def __init__(self, options: Any) -> None:
        self.checked_options = options
        self.players: int = options.players

    @property
    def id(self) -> str:
        return f"{self.name}-v{self.version}"

    @property
    def options(self) -> dict[str, Any]:
        """Every option, defaults included, as JSON-ready data."""
        chosen = vars(self.checked_options)
        return {key: list(value) if isinstance(value, tuple) else value for key, value in chosen.items()}

    @property
    def changed_options(self) -> dict[str, Any]:
        defaults = self.options_model().model_dump(mode="json")
        return {key: value for key, value in self.options.items() if value != defaults[key]}

    @property
    def options_of_play(self) -> dict[str, Any]:
        """Two games of one preset are played alike if these are equal."""
        return {key: value for key, value in self.options.items() if key not in INCIDENTAL_OPTIONS}

    @property
    def teams(self) -> bool:
        return bool(self.rules["teams"][0])

    @property
    def action_count(self) -> int:
        return len(self.action_names)

    @functools.cached_property
    def play_actions(self) -> Array:
        """(A,) bool: the `play ...` actions."""
        return np.array([name.startswith("play ") for name in self.action_names])

    def __eq__(self, other: object) -> bool:
        return self is other or (type(other) is type(self) and self.checked_options == other.checked_options)

    def __hash__(self) -> int:
        return self._hash

    @functools.cached_property
    def _hash(self) -> int:
        return hash((self.id, self.checked_options))

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(load_game, self.id, **self.options), ()

    def __repr__(self) -> str:
        changed = [f"{key}={_shown(value)}" for key, value in self.changed_options.items()]
        return f"{self.id}({', '.join(changed)})" if changed else self.id

    @functools.cached_property
    def namings(self) -> Array:
        """(k, A) str: a row for each way in which the actions can be named."""
        return np.array([self.action_names], object)

    def naming(self, states: Any) -> Any:
        """The row of `namings` that holds for the seat to move, in one state or knowledge or in an array."""
        return np.zeros_like(states["turn"])

    def knowledge(self, states: Array, rows: Array, seats: Array) -> Array:
        known = np.zeros(len(rows), self.knowledge_dtype)
        self.entry_points.know_games(states, self.rules, rows, seats, known)
        return known

    def facts(self, state: Any, seat: int) -> dict[str, Any]:
        """All that the seat may know now, in names."""
        (known,) = self.knowledge(np.array([state]), np.array([0]), np.array([seat]))
        return {name: read(known) for name, read in self.fact_readers.items()}

    @abstractmethod
    def kind_of_move(self, name: str) -> str:
        """What a review sums its losses by."""

    def kind_of_choice(self, facts: Mapping[str, Any], best: str, second: str) -> str:
        """What a puzzle with these two best moves is about."""
        return str(facts["asked"]).replace("_", " ")

    @abstractmethod
    def read_position(self, data: Mapping[str, Any]) -> Array:
        """Check a position, and return it as an array of one state for `step_games` to resume."""

    @abstractmethod
    def read_partial(self, data: Mapping[str, Any]) -> Reading:
        """The same for a position that may hold `?`, with what the seat to move knows of it."""

    @abstractmethod
    def recognises(self, data: Mapping[str, Any]) -> bool:
        """Whether an unchecked position looks like one of this game."""

    @abstractmethod
    def write_position(self, state: Any) -> dict[str, Any]: ...

    @abstractmethod
    def name_event(self, seat: int | None, kind: int, value: int, detail: int) -> dict[str, Any]:
        """The particulars of a row of the history, and a `text` that tells it."""

    @abstractmethod
    def describe(self, facts: Mapping[str, Any], whole_piles: bool = True) -> str:
        """A seat's facts as plain text."""

    @abstractmethod
    def rulebook(self) -> Iterator[str]:
        """The rules in force, in paragraphs of plain words. The names of moves and cards are in backticks."""

    @abstractmethod
    def moves_named(self, known: Any, phrase: str) -> tuple[str, ...]:
        """The moves, legal or not, of which the whole phrase is a name, to a seat with this knowledge.

        The phrase is in lower case, with single spaces between its words. At most one move can be legal.
        """

    @abstractmethod
    def render_text(self, state: Any) -> str:
        """The table with all hands open."""

    @abstractmethod
    def scene(self, state: Any, seat: int | None) -> Scene:
        """What a picture shows to a seat, or with None, with all hands open."""


def _shown(option: Any) -> str:
    if isinstance(option, list) and len(option) > LONGEST_SHOWN_DECK:
        return f"<{len(option)} cards, checksum {zlib.crc32(str(option).encode()):08x}>"
    return str(option)


def load_game(name: str | Game, /, **options: Any) -> Game:
    """The game of this name (`flip` or `flip-v0`) under these options. A Game passes through."""
    if isinstance(name, Game):
        return load_game(name.id, **{**name.options, **options}) if options else name
    bare = plain_word(name).removesuffix("_v0") if isinstance(name, str) else None
    if bare not in GAMES:
        raise InputError(f"unknown game {brief(name)}; {suggestion(bare, GAMES)}")
    kind: type[Game] = pkgutil.resolve_name(GAMES[bare])
    return _build(kind, checked(kind.options_model, options))


def load_stored_game(name: str, options: Mapping[str, Any]) -> Game:
    """For records and weights, which may come from anyone. Their decks are spelt out, and name no file."""
    if is_deck_file(deck := options.get("deck")):
        raise InputError(f"must be a list here, not {brief(deck)}", ("options", "deck"))
    return load_game(name, **options)


@functools.lru_cache(maxsize=64)
def _build(kind: Any, options: Model) -> Game:
    return kind(options)
