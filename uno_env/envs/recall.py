"""One game as a value that never changes, with all that each seat recalls of it."""

import functools
import json
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from uno_env.core import loop
from uno_env.core.structs import Array
from uno_env.engine import kernel_calls
from uno_env.engine.batching import resampled
from uno_env.engine.kernel_calls import FIRST_ROW
from uno_env.engine.store import Selection
from uno_env.games.base import Game
from uno_env.games.history import events_since, named_event


class RecalledMove(NamedTuple):
    seat: int
    known: bytes
    action: int


@dataclass(frozen=True, eq=False)
class RecalledGame:
    game: Game
    states: Array
    """An array of one."""
    returns: Array
    """(players,) float64: the rewards so far."""
    legal: list[int]
    player: int
    decisions: tuple[RecalledMove, ...]
    """Those that were not forced."""

    @classmethod
    def of(
        cls, game: Game, states: Array, returns: Any = 0, decisions: tuple[RecalledMove, ...] = ()
    ) -> Self:
        legal, player = kernel_calls.legal_actions(states[0]), int(states["turn"][0])
        return cls(game, states, returns + np.zeros(game.players), legal, player, decisions)

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def after(self, action: int, skip_forced: bool = False) -> "RecalledGame":
        game, decisions, states = self.game, self.decisions, self.states.take(FIRST_ROW)
        if len(self.legal) > 1:
            decisions += (RecalledMove(self.player, self._knowledge(self.player), action),)
        step = kernel_calls.step_all(game, states, loop.MOVE, action, skip_forced)
        return RecalledGame.of(game, states, self.returns + step.reward[0], decisions)

    def resampled(self, key: int) -> "RecalledGame":
        """A game that the seat to move cannot tell from this one. The others recall no earlier decision."""
        states = resampled(self.game, Selection(self.states, FIRST_ROW), 1, key, None, False).store.states
        own = tuple(decision for decision in self.decisions if decision.seat == self.player)
        return RecalledGame.of(self.game, states, self.returns, own)

    def observation(self, seat: int) -> Array:
        return kernel_calls.observations(self.game, self.states, FIRST_ROW, np.array([seat]))[0]

    def information(self, seat: int) -> str:
        """Perfect recall: the new events, the facts and the move at each of the seat's choices, and now."""
        lines, told = [], 0
        for decider, known, action in (*self.decisions, RecalledMove(seat, self._knowledge(seat), -1)):
            if decider == seat:
                line, told = _in_words(self.game, known, told, action)
                lines.append(line)
        return "\n".join(lines)

    def _knowledge(self, seat: int) -> bytes:
        return self.game.knowledge(self.states, FIRST_ROW, np.array([seat])).tobytes()


@functools.lru_cache(maxsize=2**14)
def _in_words(game: Game, knowledge: bytes, told: int, action: int) -> tuple[str, int]:
    """And the count of events that have then been told."""
    known = np.frombuffer(knowledge, game.knowledge_dtype)[0]
    parts = [named_event(game, *event)["text"] for event in events_since(known, told).tolist()]
    parts.append(json.dumps({name: read(known) for name, read in game.fact_readers.items()}))
    parts += [game.namings[game.naming(known), action]] if action >= 0 else []
    return "; ".join(parts), int(known["history_count"])
