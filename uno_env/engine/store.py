"""A batch's states, with the views and the transcripts that must keep up when those change."""

import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from uno_env.core.structs import Array
from uno_env.engine.transcript import Transcript
from uno_env.games.base import Game


class Store:
    def __init__(self, game: Game, states: Array) -> None:
        self.game, self.states = game, states
        self.transcripts: dict[int, Transcript] | None = None
        """By row, once moves are kept."""
        self.lent: list[weakref.ref[Selection]] = []

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "lent": []}

    def select(self, rows: Array) -> "Selection":
        selection = Selection(self.states, rows, self)
        self.lent.append(weakref.ref(selection))
        return selection

    def before_change(self) -> None:
        """Views read the states lazily. Those that outlive this moment take copies first."""
        while self.lent:
            if (selection := self.lent.pop()()) is not None:
                selection.detach()

    def keep_moves(self) -> dict[int, Transcript]:
        if self.transcripts is None:
            self.transcripts = {}
            self.open_transcripts(np.arange(len(self.states)), None)
        return self.transcripts

    def open_transcripts(self, rows: Array, task: int | None) -> None:
        if self.transcripts is not None:
            for row, start in zip(rows.tolist(), self.states.take(rows)[:, None], strict=True):
                self.transcripts[row] = Transcript(self.game, start, task)


class Selection:
    """The games that a view shows: `rows` of `states`, which belong to `store` until they are detached."""

    def __init__(
        self, states: Array, rows: Array, store: Store | None = None, transcripts: Sequence[Transcript] = ()
    ) -> None:
        self.states, self.rows, self._store, self._transcripts = states, rows, store, transcripts

    def __getstate__(self) -> dict[str, Any]:
        self.detach()
        return self.__dict__

    def transcripts(self, places: Sequence[int]) -> list[Transcript]:
        """A batch that kept no moves does so from now on. If it has moved on by then, there are none."""
        if self._store is not None:
            return list(map(self._store.keep_moves().__getitem__, self.rows[places].tolist()))
        return [self._transcripts[place] for place in places] if self._transcripts else []

    def part(self, places: Array) -> "Selection":
        part = Selection(self.states.take(self.rows[places]), np.arange(len(places)))
        if self._store is None or self._store.transcripts:
            part._transcripts = self.transcripts(places.tolist())
        return part

    def detach(self) -> None:
        if self._store is not None:
            if kept := self._store.transcripts:
                self._transcripts = [kept[row] for row in self.rows.tolist()]
            self.states, self.rows = self.states.take(self.rows), np.arange(len(self.rows), dtype=np.int64)
            self._store = None
