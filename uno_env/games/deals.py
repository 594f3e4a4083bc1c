"""A game's chance, spelt out for solvers: outcomes that are drawn one by one, before the first move."""

from collections.abc import Iterator, Sequence

from uno_env.core import loop
from uno_env.core.structs import Array


class Deal:
    """This one is for a game without chance."""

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
