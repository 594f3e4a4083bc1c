"""The moment at which a learner decides, and the fields that it can record then."""

import functools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

import uno_env
from agents.networks import NetworkAgent
from agents.sampling import sample
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError, brief, suggestion


class Turn:
    """Some games in which the learner is to move."""

    def __init__(
        self,
        policy: NetworkAgent,
        batch: uno_env.Batch,
        rows: Array,
        previous: Callable[[str, Array], Array],
        add_to_previous: Callable[[str, Array], None],
    ) -> None:
        self.policy, self._batch, self._rows, self._previous = policy, batch, rows, previous
        self.view = batch.view(rows)
        self.add_to_previous = add_to_previous
        """Adds (games, seats) amounts to a field of every seat's last decision."""
        self.inputs, self.mask = policy.inputs(self.view), self.view.action_mask
        self.fields: dict[str, Array] = {"inputs": self.inputs, "mask": self.mask}
        """What will be recorded, so far."""

    @functools.cached_property
    def full_state(self) -> Array:
        """(games, S) uint8: with the hidden cards, laid out as in `view.game.state_layout`."""
        return self._batch.full_state(self._rows)

    def copies(self, games: Array) -> uno_env.Batch:
        """Of these games of the view, with their real hidden cards, to try moves in."""
        return self._batch.copies(self._rows[games])

    def previous(self, name: str, at_first: Any) -> Array:
        """A field of each seat's last decision in its game. `at_first` has a row for each game too."""
        return self._previous(name, np.array(at_first))

    def sample(self, logits: Any) -> dict[str, Array]:
        """`action` and its `log_probability`, from a softmax over the legal moves."""
        keys = self.view.random_keys(self.policy.seed)
        return dict(
            zip(("action", "log_probability"), sample(np.asarray(logits), self.mask, keys, 1), strict=True)
        )


Decide = Callable[[Turn], Mapping[str, Any]]
Field = Callable[[Turn], Any]
Fields = Mapping[str, Field] | Iterable[str]


def sample_the_policy(turn: Turn) -> dict[str, Array]:
    logits, value = turn.policy.evaluate(turn.inputs, turn.mask)
    return turn.sample(logits) | {"value": value}


def fields_by_name(fields: Fields, games: list[uno_env.Game]) -> dict[str, Field]:
    """Where the games' vectors differ in size, zeros pad the shorter."""
    if isinstance(fields, Mapping):
        return dict(fields)

    def padded(rows: Array, layout: str) -> Array:
        return np.pad(rows, [(0, 0), (0, max(getattr(game, layout).size for game in games) - rows.shape[1])])

    known: dict[str, Field] = {
        "observation": lambda turn: padded(turn.view.observation, "layout"),
        "full_state": lambda turn: padded(turn.full_state, "state_layout"),
        "seat": lambda turn: turn.view.seat,
    }
    names = [fields] if isinstance(fields, str) else list(fields)
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"unknown field {brief(unknown[0])}; {suggestion(unknown[0], known)}")
    return {name: known[name] for name in names}
