"""Collects the learner's decisions. Each seat's decisions in a game form a trajectory of their own."""

from collections.abc import Callable
from typing import Any

import numpy as np

import uno_env
from agents.networks import NetworkAgent
from agents.networks.sampling import sample
from training.learning.advantages import LAST, OPEN
from training.learning.opponents import Opponents
from training.learning.shaping import Shaping, Transitions, shaped, training_game
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError

NONE = -1


class Rollouts:
    """A buffer of decisions in the order made. One that is still OPEN is carried into the next roll-out."""

    def __init__(
        self,
        policy: NetworkAgent,
        opponents: Opponents,
        games: int,
        size: int,
        seed: int,
        shaping: Shaping | None,
        stall_moves: int,
    ) -> None:
        self.policy, self.opponents, self.shaping = policy, opponents, shaping
        self.size, self.seed = size, seed
        self.on_decision: Callable[[Array, dict[str, Array]], None] | None = None
        """Gets the rows that have just decided, and their new entries in `buffer`, which it may fill in."""
        game, self.stall_reward = training_game(policy.game, stall_moves)
        self.batch = uno_env.batch(game, games, seed=seed, autoreset=False, skip_forced=True)
        self.seating = uno_env.Seating(self.batch, opponents.agents)
        self.seating.reset(opponents.plan(np.arange(games)))
        self.latest = np.full((games, self.batch.players), NONE)
        """Each seat's OPEN decision."""
        self.filled = 0
        self.games_ended = self.games_truncated = 0

        capacity = size + games * (self.batch.players + 1)
        example = policy.inputs(self.batch.view([0]))
        self.buffer = {
            "inputs": np.zeros((capacity, *example.shape[1:]), example.dtype),
            "mask": np.zeros((capacity, self.batch.action_count), np.bool_),
            "action": np.zeros(capacity, np.int64),
            "log_probability": np.zeros(capacity, np.float32),
            "value": np.zeros(capacity, np.float32),
            "reward": np.zeros(capacity, np.float32),
            "successor": np.zeros(capacity, np.int64),
        }
        if shaping:
            self.buffer["observation"] = np.zeros((capacity, self.batch.layout.size), np.uint8)

    def collect(self) -> tuple[dict[str, Array], int]:
        """Play until `size` decisions have a successor. Returns the buffer, and how many of it are new."""
        self._carry_over()
        carried, idle = self.filled, 0
        self.games_ended = self.games_truncated = 0
        while self.filled - np.count_nonzero(self.latest != NONE) < self.size:
            rows = self.seating.waiting()
            self.seating.step(self._decide(rows) if len(rows) else None)
            self._settle(self.seating.outcome())
            idle = 0 if len(rows) else idle + 1
            if idle > 20_000:
                raise InputError(
                    "the learner never has a choice in this game: check max_moves and the options"
                )
        return {name: array[: self.filled] for name, array in self.buffer.items()}, self.filled - carried

    def _decide(self, rows: Array) -> Array:
        view, buffer = self.batch.view(rows), self.buffer
        inputs = self.policy.inputs(view)
        logits, value = self.policy.evaluate(inputs, view.action_mask)
        actions, log_probability = sample(logits, view.action_mask, view.random_keys(self.seed), 1)

        new = slice(self.filled, self.filled + len(rows))
        buffer["inputs"][new], buffer["mask"][new], buffer["action"][new] = inputs, view.action_mask, actions
        buffer["log_probability"][new], buffer["value"][new] = log_probability, value
        buffer["reward"][new], buffer["successor"][new] = 0, OPEN
        places, earlier = np.arange(new.start, new.stop), self.latest[rows, view.seat]
        linked = earlier != NONE
        buffer["successor"][earlier[linked]] = places[linked]
        if self.shaping:
            buffer["observation"][new] = view.observation
            self._shape(earlier[linked], view.observation[linked], ended=False)
        self.latest[rows, view.seat] = places
        self.filled = new.stop
        if self.on_decision:
            self.on_decision(rows, {name: array[new] for name, array in buffer.items()})
        return actions

    def _settle(self, outcome: uno_env.Outcome) -> None:
        """A reward goes to the seat's last decision, whoever's move earned it. Then ended games restart."""
        outcome.reward[outcome.truncated] += self.stall_reward
        paid = (outcome.reward != 0) & (self.latest != NONE)
        self.buffer["reward"][self.latest[paid]] += outcome.reward[paid]
        if ended := np.count_nonzero(outcome.ended):
            rows, seats = np.nonzero(outcome.ended[:, None] & (self.latest != NONE))
            self.buffer["successor"][self.latest[rows, seats]] = LAST
            if self.shaping:
                self._shape(self.latest[rows, seats], self.batch.observe(seats, rows), ended=True)
            self.latest[rows, seats] = NONE
            self.games_ended += int(ended)
            self.games_truncated += int(np.count_nonzero(outcome.truncated))
            self.seating.reset(self.opponents.plan(np.flatnonzero(outcome.ended)), outcome.ended)

    def _shape(self, places: Array, after: Array, ended: bool) -> None:
        if self.shaping and len(places):
            before, action, reward = (
                self.buffer[name][places] for name in ("observation", "action", "reward")
            )
            transitions = Transitions(
                before, action, reward, after, np.full(len(places), ended), self.batch.layout
            )
            self.buffer["reward"][places] = shaped(self.shaping, transitions)

    def _carry_over(self) -> None:
        waiting = self.latest != NONE
        places = self.latest[waiting]
        for array in self.buffer.values():
            array[: len(places)] = array[places]
        self.latest[waiting] = np.arange(len(places))
        self.filled = len(places)

    def state_dict(self) -> dict[str, Any]:
        self._carry_over()
        waiting = {name: array[: self.filled] for name, array in self.buffer.items()}
        return {"seating": self.seating.state_dict(), "latest": self.latest, "waiting": waiting}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.seating.load_state_dict(state["seating"])
        self.latest[:] = state["latest"]
        self.filled = len(state["waiting"]["action"])
        for name in self.buffer.keys() & state["waiting"].keys():
            self.buffer[name][: self.filled] = state["waiting"][name]
