"""A game in a person's words: what happened, what is asked, and what each answer does."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

from uno_env.core.structs import TRUNCATED
from uno_env.pictures.scene import Scene

Event = dict[str, Any]


class Question(NamedTuple):
    text: str
    help: str = ""


class Answer(NamedTuple):
    label: str
    effect: str = ""
    """What comes of it, where the label leaves that open."""
    paint: tuple[str, ...] = ()
    """For a colour: its paint, and the ink that can be read on that."""
    repeats: bool = False
    """It is one of a series, so two quick taps mean two of them."""


class Score(NamedTuple):
    name: str
    gained: int
    """In the round that has ended."""
    total: int


def listed(words: Iterable[str], last: str = "and") -> str:
    *others, final = words
    return f"{', '.join(others)} {last} {final}" if others else final


class Story(ABC):
    """It calls the seats by their `names`, and the `person`, if there is one, "you".

    It is handed whole states, and tells only what is public or belongs to the seat that it speaks to.
    """

    hidden_questions: ClassVar[tuple[str, ...]] = ()
    """The other seats may not know that a seat is asked one of these."""
    secret_series: ClassVar[tuple[str, ...]] = ()
    """A seat answers these several times in a row and unseen, so it could take an answer back."""

    def __init__(self, game: Any, names: Sequence[str], person: int | None) -> None:
        self.game, self.names, self.person = game, names, person
        self.options = game.checked_options

    def name(self, seat: int) -> str:
        return "you" if seat == self.person else self.names[seat]

    def subject(self, seat: int) -> str:
        """`name`, at the start of a sentence. A label keeps its own spelling."""
        return "You" if seat == self.person else self.names[seat]

    def whose(self, seat: int) -> str:
        return "your" if seat == self.person else f"{self.names[seat]}'s"

    def verb(self, seat: int, verb: str) -> str:
        return verb if seat == self.person else verb + ("es" if verb.endswith(("ch", "s", "o")) else "s")

    def does(self, seat: int, verb: str) -> str:
        return f"{self.subject(seat)} {self.verb(seat, verb)}"

    def facts(self, state: Any) -> dict[str, Any]:
        """Those of the seat to move."""
        return dict(self.game.facts(state, int(state["turn"])))

    def winning(self, winners: Sequence[int]) -> str:
        """Such as `You win`, or `Ann and Bob win`."""
        if len(winners) == 1:
            return self.does(winners[0], "win")
        return f"{listed(map(self.subject, sorted(winners, key=lambda seat: seat != self.person)))} win"

    def winners(self, state: Any) -> list[int]:
        return [seat for seat in range(self.game.players) if int(state["winners"]) >> seat & 1]

    def result(self, state: Any) -> str:
        """Of a game that is over."""
        if state["status"] == TRUNCATED:
            return "The game has reached its limit of moves, and is stopped."
        winners = self.winners(state)
        return "It is a tie." if len(winners) == self.game.players else f"{self.winning(winners)}."

    def scores(self, before: Any, ended: Any) -> list[Score]:
        """From the states around a round's last move. Its winners come first, and then the leaders."""
        gained, totals, winners = ended["score"] - before["score"], ended["score"], self.winners(ended)
        seats = sorted(range(self.game.players), key=lambda seat: (seat not in winners, -totals[seat]))
        return [Score(self.subject(seat), int(gained[seat]), int(totals[seat])) for seat in seats]

    def rules(self) -> list[str]:
        return [self.plain(paragraph.replace("`", "")) for paragraph in self.game.rulebook()]

    def in_focus(self, state: Any) -> int:
        """The seat whose cards matter now."""
        return int(state["turn"])

    def newcomers(self, earlier: Any, state: Any, seat: int) -> int:
        """How many cards at the end of the seat's hand it has gained since the `earlier` state."""
        return 0

    @abstractmethod
    def plain(self, text: str) -> str:
        """With the names of cards as people say them."""

    @abstractmethod
    def tell(self, before: Any, events: list[Event], after: Any) -> Iterator[str]:
        """The sentences for the events of one move, or of a deal, between these states."""

    @abstractmethod
    def question(self, state: Any) -> Question:
        """For the seat to move."""

    @abstractmethod
    def answers(self, state: Any, moves: Iterable[str]) -> dict[str, Answer]:
        """For these moves of that seat."""

    @abstractmethod
    def scene(self, state: Any, seat: int | None) -> Scene:
        """`Game.scene` in these words."""

    @abstractmethod
    def as_last_round(self, state: Any) -> dict[str, Any]:
        """The options under which the present round would end the game, and so stay on the table."""

    @abstractmethod
    def round_result(self, before: Any, ended: Any) -> str:
        """How a round ended, from the same states as `scores`. It is empty if the game is a single round."""
