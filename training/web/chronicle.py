"""One game as a list of moments, with the story so far at each."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

import uno_env
from uno_env.core import loop
from uno_env.core.structs import RUNNING
from uno_env.engine.kernel_calls import legal_moves, step_all
from uno_env.games.history import events_since, named_event
from uno_env.games.story import Score

PERSON = "you"


class Moment(NamedTuple):
    state: Any
    moves: int
    """How many have been made."""
    told: int
    """How many of the lines have been told."""
    result: str = ""
    """At the end of a round, where the table stands as its last move left it: how it ended."""
    scores: Sequence[Score] = ()
    """Likewise, unless the game is a single round."""


def state_of(view: uno_env.View) -> Any:
    """The whole game that a view is of, hidden cards included."""
    return view.transcript(0)[1]


def told_apart(names: Sequence[str]) -> list[str]:
    """Equal names are numbered."""
    copies = Counter(names)
    return [
        name if copies[name] == 1 else f"{name} {names[: seat + 1].count(name)}"
        for seat, name in enumerate(names)
    ]


class Chronicle:
    def __init__(self, game: uno_env.Game, names: Sequence[str], person: int | None, opening: Any) -> None:
        self.game, self.story = game, game.story(game, told_apart(names), person)
        self.lines: list[str] = []
        self.moments: list[Moment] = []
        self._tell(opening, opening, 0)
        self.moments.append(Moment(opening.copy(), 0, len(self.lines)))

    def note(self, action: int, after: Any) -> None:
        """A move that ends a round adds two moments, unless it ends the game too."""
        story, before, moves = self.story, self.moments[-1].state, self.moments[-1].moves + 1
        is_legal, is_over = action in legal_moves(self.game, before).values(), after["status"] != RUNNING
        if not is_legal:
            self.lines.append(self._foul(int(before["turn"]), is_over))
        ended = self._as_it_ended(before, action) if after["round"] != before["round"] else after
        self._tell(before, ended, int(before["history_count"]))
        if ended["status"] != RUNNING:
            summary = story.round_result(before, ended) if is_legal and story.winners(ended) else ""
            result = " ".join(filter(None, [summary, story.result(after) if is_over else ""]))
            scores = story.scores(before, ended) if summary else []
            totals = "; ".join(f"{score.name}: {score.total}" for score in scores)
            self.lines.append(f"{result} ({totals})" if scores else result)
            self.moments.append(Moment(ended.copy(), moves, len(self.lines), result, scores))
        if not is_over:
            self._tell(after, after, int(ended["history_count"]))
            self.moments.append(Moment(after.copy(), moves, len(self.lines)))

    def _foul(self, seat: int, is_forfeit: bool) -> str:
        if is_forfeit:
            return f"{self.story.does(seat, 'forfeit')}, through an illegal move or a fault."
        return f"{self.story.does(seat, 'make')} an illegal move."

    def _as_it_ended(self, before: Any, action: int) -> Any:
        """The engine deals the next round at once, so the move is made again where no round follows."""
        states = np.array([before])
        step_all(uno_env.load_game(self.game, **self.story.as_last_round(before)), states, loop.MOVE, action)
        return states[0]

    def _tell(self, start: Any, end: Any, told_events: int) -> None:
        events = [named_event(self.game, *row) for row in events_since(end, told_events).tolist()]
        self.lines += self.story.tell(start, events, end)
