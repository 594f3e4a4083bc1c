"""Collects the learner's decisions. Each seat's decisions in a game form a trajectory of their own."""

from collections.abc import Callable
from typing import Any

import numpy as np

import uno_env
from agents.importing import find
from agents.networks import NetworkAgent
from agents.networks.encoders import first_view
from agents.networks.sampling import sample
from training.learning.advantages import LAST, OPEN
from training.learning.config import Config
from training.learning.opponents import Opponents
from training.learning.rooms import NONE, Room, Rooms
from training.learning.shaping import Transitions, shaped
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError


class Rollouts:
    """A buffer of decisions in the order made. One that is still OPEN is carried into the next roll-out."""

    def __init__(
        self,
        config: Config,
        policy: NetworkAgent,
        opponents: Opponents,
        size: int,
        seed: int,
        stall_moves: int,
    ) -> None:
        self.policy, self.opponents, self.size, self.seed = policy, opponents, size, seed
        self.shaping = find(config.shaping) if config.shaping else None
        self.on_decision: Callable[[uno_env.Batch, Array, dict[str, Array]], None] | None = None
        """Gets the rows that have just decided, and their new entries in `buffer`, which it may fill in."""
        self.rooms = Rooms(config, opponents, seed, stall_moves)
        self.filled = 0
        self.games_ended = self.games_truncated = 0

        games, tables = config.games_to_check(), sum(len(room.batch) for room in self.rooms)
        capacity = size + tables * (max(game.players for game in games) + 1)
        example = policy.inputs(first_view(policy.game))
        self.buffer = {
            "inputs": np.zeros((capacity, *example.shape[1:]), example.dtype),
            "mask": np.zeros((capacity, policy.game.action_count), np.bool_),
            "action": np.zeros(capacity, np.int64),
            "log_probability": np.zeros(capacity, np.float32),
            "value": np.zeros(capacity, np.float32),
            "reward": np.zeros(capacity, np.float32),
            "successor": np.zeros(capacity, np.int64),
        }
        if self.shaping:
            self.buffer["observation"] = np.zeros(
                (capacity, max(game.layout.size for game in games)), np.uint8
            )

    def lead_in(self, decisions: int) -> None:
        """Play without recording, so that the tables stand at every stage of a game.

        While they all move in step, each target leans on the value of a stage that nothing has been learnt
        about. That error feeds on itself, and a value that is too high everywhere teaches a policy to stall.
        """
        for room in self.rooms:
            for _ in range(decisions):
                rows = room.seating.waiting()
                room.seating.step(self.policy.act(room.batch.view(rows)) if len(rows) else None)
                self._settle(room)

    def collect(self) -> tuple[dict[str, Array], int]:
        """Play until `size` decisions have a successor. Returns the buffer, and how many of it are new."""
        self.rooms.renew()
        self._carry_over()
        carried, idle = self.filled, 0
        self.games_ended = self.games_truncated = 0
        while self.filled - sum(np.count_nonzero(room.latest != NONE) for room in self.rooms) < self.size:
            before = self.filled
            for room in self.rooms:
                rows = room.seating.waiting()
                room.seating.step(self._decide(room, rows) if len(rows) else None)
                self._settle(room)
            idle = 0 if self.filled > before else idle + 1
            if idle > 20_000:
                raise InputError(
                    "the learner never has a choice in this game: check max_moves and the options"
                )
        return {name: array[: self.filled] for name, array in self.buffer.items()}, self.filled - carried

    def _decide(self, room: Room, rows: Array) -> Array:
        view, buffer = room.batch.view(rows), self.buffer
        inputs = self.policy.inputs(view)
        logits, value = self.policy.evaluate(inputs, view.action_mask)
        actions, log_probability = sample(logits, view.action_mask, view.random_keys(self.seed), 1)

        new = slice(self.filled, self.filled + len(rows))
        buffer["inputs"][new], buffer["mask"][new], buffer["action"][new] = inputs, view.action_mask, actions
        buffer["log_probability"][new], buffer["value"][new] = log_probability, value
        buffer["reward"][new], buffer["successor"][new] = 0, OPEN
        places, earlier = np.arange(new.start, new.stop), room.latest[rows, view.seat]
        linked = earlier != NONE
        buffer["successor"][earlier[linked]] = places[linked]
        if self.shaping:
            buffer["observation"][new, : room.game.layout.size] = view.observation
            self._shape(room, earlier[linked], view.observation[linked], ended=False)
        room.latest[rows, view.seat] = places
        self.filled = new.stop
        if self.on_decision:
            self.on_decision(room.batch, rows, {name: array[new] for name, array in buffer.items()})
        return actions

    def _settle(self, room: Room) -> None:
        """A reward goes to the seat's last decision, whoever's move earned it. Then ended games restart."""
        outcome, latest = room.seating.outcome(), room.latest
        outcome.reward[outcome.truncated] += room.stall_reward
        paid = (outcome.reward != 0) & (latest != NONE)
        self.buffer["reward"][latest[paid]] += outcome.reward[paid]
        room.moves += 1
        if ended := int(np.count_nonzero(outcome.ended)):
            rows, seats = np.nonzero(outcome.ended[:, None] & (latest != NONE))
            self.buffer["successor"][latest[rows, seats]] = LAST
            if self.shaping:
                self._shape(room, latest[rows, seats], room.batch.observe(seats, rows), ended=True)
            latest[rows, seats] = NONE
            room.games_ended += ended
            self.games_ended += ended
            self.games_truncated += int(np.count_nonzero(outcome.truncated))
            room.seating.reset(self.opponents.plan(room.game, np.flatnonzero(outcome.ended)), outcome.ended)

    def _shape(self, room: Room, places: Array, after: Array, ended: bool) -> None:
        if self.shaping and len(places):
            layout, buffer = room.game.layout, self.buffer
            before, action = buffer["observation"][places, : layout.size], buffer["action"][places]
            transitions = Transitions(
                before, action, buffer["reward"][places], after, np.full(len(places), ended), layout
            )
            buffer["reward"][places] = shaped(self.shaping, transitions)

    def _carry_over(self) -> None:
        waiting = [room.latest != NONE for room in self.rooms]
        places = np.concatenate([room.latest[its] for room, its in zip(self.rooms, waiting, strict=True)])
        for array in self.buffer.values():
            array[: len(places)] = array[places]
        self.filled = 0
        for room, its in zip(self.rooms, waiting, strict=True):
            room.latest[its] = self.filled + np.arange(count := int(its.sum()))
            self.filled += count

    def state_dict(self) -> dict[str, Any]:
        self._carry_over()
        waiting = {name: array[: self.filled] for name, array in self.buffer.items()}
        return {"rooms": [room.state_dict() for room in self.rooms], "waiting": waiting}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        # A checkpoint of format 1 is of one room, and holds only its `seating` and `latest`.
        self.rooms.load_state_dicts(state.get("rooms") or [self.rooms[0].state_dict() | state])
        self.filled = len(state["waiting"]["action"])
        for name in self.buffer.keys() & state["waiting"].keys():
            self.buffer[name][: self.filled] = state["waiting"][name]
