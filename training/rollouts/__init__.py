"""Collects the learner's decisions. Each seat's decisions in a game form a trajectory of their own."""

import copy
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch

from agents.bots.importing import find
from agents.networks import NetworkAgent
from agents.networks.transfers import to_device
from training.learning.base import Learner
from training.learning.config import STALL_MOVES
from training.rollouts.batches import NONE, TrainingBatch, TrainingBatches
from training.rollouts.opponents import Opponents
from training.rollouts.shaping import Transitions, shaped
from training.rollouts.trajectories import LAST, Minibatch, Recorder, Trajectories
from training.rollouts.turns import Decide, Fields, Turn, fields_by_name, sample_the_policy
from uno_env import View
from uno_env.core.structs import Array
from uno_env.engine.kernel_calls import share_out
from uno_env.inputs.checks import InputError, brief, whole_number, whole_numbers

MOST_IDLE_MOVES = 20_000
METRICS = {
    "games/ended": "Games that ended in the last roll-out.",
    "games/truncated": "Those of them that were stopped for their length.",
}


class Rollouts:
    """Plays `games` at once against the config's opponents, until `size` decisions are ready to learn from.

    Those numbers and `minibatch` are shared out over the workers. `decide(turn)` returns the `action` and any
    other fields to record; without it the policy is sampled. `fields` records more: any of `observation`,
    `full_state` and `seat`, or functions of the turn by name. With `whole_games`, a decision is ready only
    once its game has ended. `policy` plays the lead-in and the snapshots, and is by default sampled. With a
    `pipeline` above 1, call `collect_each`. `finish` is told of the learner's ended games, as an agent's is.
    """

    def __init__(
        self,
        learner: Learner,
        games: int,
        size: int,
        minibatch: int | None = None,
        *,
        decide: Decide | None = None,
        fields: Fields = (),
        whole_games: bool = False,
        stall_moves: int = STALL_MOVES,
        lead_in: int = 0,
        policy: NetworkAgent | None = None,
        pipeline: int = 1,
        finish: Callable[[View, Array], None] | None = None,
    ) -> None:
        config, group = learner.config, learner.group
        games, size = whole_number("games", games, group.size), whole_number("size", size, group.size)
        minibatch = size if minibatch is None else whole_number("minibatch", minibatch, group.size, size)
        self._learner, self._decide, self._lead_in = learner, decide or sample_the_policy, lead_in
        self._minibatches = size // minibatch
        self._size = self._minibatches * group.share(minibatch)
        self._pipeline, self.finish = pipeline, finish
        self.policy = policy = policy or learner.policy.with_network(learner.policy.network, 1, learner.seed)
        self._learning = policy.network
        if pipeline > 1 or (policy.model.is_compiled and learner.device.type != "cpu"):
            own = copy.deepcopy(policy.network).to("cpu" if policy.model.is_compiled else learner.device)
            self.policy = policy.with_network(own, policy.temperature, policy.seed)

        self._shaping, every_game = find(config.shaping) if config.shaping else None, config.games_to_check()
        self._further = fields_by_name(["observation"] if self._shaping else [], every_game)
        self._further |= fields_by_name(fields, every_game)
        is_ours = not (decide or isinstance(fields, Mapping))  # a user's functions stay on one thread
        self._threads = config.threads if is_ours and self.policy.is_thread_safe else 1
        rows = max(group.share(games) // TrainingBatches.count_for(config), 1)
        self.opponents = Opponents(config, self.policy, rows, learner.seed)
        self.batches = TrainingBatches(config, self.opponents, learner.seed, stall_moves)
        seats = len(self.batches) * rows * (max(game.players for game in every_game) + 1)
        self._recorder = Recorder(self._size + seats, whole_games)
        self._has_learnt = False
        self.metrics = dict.fromkeys(METRICS, 0.0)
        """The games that ended in the last roll-out, and those of them that were truncated."""

    def collect(self) -> Trajectories:
        """Play, and add the new decisions to the learner's `steps`. The network is left in training mode."""
        self._learning.eval()
        self._catch_up()
        trajectories = self._play()
        self._learning.train()
        return trajectories

    def collect_each(self) -> Iterator[Trajectories]:
        """The `pipeline`'s roll-outs. While the caller learns from one, another thread plays the next."""
        trajectories = self.collect()
        with ThreadPoolExecutor(1) as pool:
            for _ in range(self._pipeline - 1):
                trajectories = copy.deepcopy(trajectories)
                self._catch_up()
                coming = pool.submit(self._play)
                yield trajectories
                trajectories = coming.result()
        yield trajectories

    def minibatches(self, trajectories: Trajectories) -> Iterator[Minibatch]:
        """One shuffled pass over the ready decisions. All have one size, so a few decisions are left out."""
        ready = trajectories.ready
        shuffled = ready[self._learner.rng.permutation(len(ready))[: self._size]]
        order, *fields = to_device([shuffled, *trajectories.values()], self._learner.device)
        for rows in order.view(self._minibatches, -1):
            picked = (field.index_select(0, rows) for field in fields)
            yield Minibatch(**dict(zip(trajectories, picked, strict=True)))

    def _catch_up(self) -> None:
        """A copy plays where the learner's weights would change under it, or lie on another device."""
        if self.policy.network is not self._learning:
            self.policy.network.eval().load_state_dict(self._learning.state_dict())

    def _play(self) -> Trajectories:
        learner, recorder = self._learner, self._recorder
        if not learner.steps:
            self._spread_out()
        if self._has_learnt:
            self.opponents.refresh(learner.steps)
        self.batches.renew()
        self._carry_over()
        self.metrics, carried, idle = dict.fromkeys(METRICS, 0.0), recorder.filled, 0
        while np.count_nonzero(recorder.ready()) < self._size:
            before = recorder.filled
            for games in self.batches:
                rows = games.seating.waiting()
                games.seating.step(self._take_turn(games, rows) if len(rows) else None)
                self._settle(games)
            idle = 0 if recorder.filled > before else idle + 1
            if idle > MOST_IDLE_MOVES:
                raise InputError(
                    "the learner never has a choice in this game: check max_moves and the options"
                )
        self.metrics = learner.group.sums(self.metrics | {"steps": recorder.filled - carried})
        learner.steps += int(self.metrics.pop("steps"))
        self._has_learnt = True
        return recorder.trajectories()

    def _spread_out(self) -> None:
        """Play without recording, so that the games stand at every stage.

        While they all move in step, each target leans on the value of a stage that nothing has been learnt
        about. That error feeds on itself, and a value that is too high everywhere teaches a policy to stall.
        Games of one length would stay in step for ever, so each first starts again at a time of its own.
        """
        for games in self.batches:
            seating = games.seating
            starts = np.linspace(0, self._lead_in, len(games.latest), endpoint=False, dtype=int)
            for move in range(2 * self._lead_in):
                if (starting := starts == move).any():
                    seating.reset(self.opponents.plan(games.game, np.flatnonzero(starting)), starting)
                rows = seating.waiting()
                seating.step(self.policy.act(seating.batch.view(rows)) if len(rows) else None)
                self._settle(games)

    def _take_turn(self, games: TrainingBatch, rows: Array) -> Array:
        recorder, seats = self._recorder, games.seating.player[rows]
        first, earlier = recorder.add(len(rows)), games.latest[rows, seats]

        def decide(part: slice) -> None:
            fields = self._decided(games, rows[part], earlier[part])
            recorder.write(slice(first + part.start, first + part.stop), fields)

        share_out(decide, len(rows), self._threads)
        places, linked = first + np.arange(len(rows)), earlier != NONE
        recorder["successor"][earlier[linked]] = places[linked]
        if self._shaping:
            after = recorder["observation"][places[linked], : games.game.layout.size]
            self._shape(games, earlier[linked], after, ended=False)
        games.latest[rows, seats] = places
        return recorder["action"][places]

    def _decided(self, games: TrainingBatch, rows: Array, earlier: Array) -> dict[str, Array]:
        """The fields to record. `earlier` has the place of each seat's last decision."""

        def previous(name: str, values: Array) -> Array:
            if (linked := earlier != NONE).any():
                values[linked] = self._recorder[name][earlier[linked]]
            return values

        def add_to_previous(name: str, amounts: Array) -> None:
            if (linked := (latest := games.latest[rows]) != NONE).any():
                self._recorder[name][latest[linked]] += amounts[linked]

        turn = Turn(self.policy, games.seating.batch, rows, previous, add_to_previous)

        with torch.no_grad():
            decided = self._decide(turn)
            if not isinstance(decided, Mapping) or "action" not in decided:
                raise InputError(f"`decide` must return a dict with an `action`, not {brief(decided)}")
            turn.fields |= {name: _as_array(values) for name, values in decided.items()}
            turn.fields["action"] = whole_numbers("action", turn.fields["action"], len(rows))
            for name, field in self._further.items():
                turn.fields[name] = _as_array(field(turn))
        return turn.fields

    def _settle(self, games: TrainingBatch) -> None:
        """A reward goes to the seat's last decision, whoever's move earned it. Then ended games restart."""
        outcome, latest, recorder = games.seating.outcome(), games.latest, self._recorder
        outcome.reward[outcome.truncated] += games.stall_reward
        paid = (outcome.reward != 0) & (latest != NONE)
        recorder["reward"][latest[paid]] += outcome.reward[paid]
        games.moves += 1
        if ended := int(np.count_nonzero(outcome.ended)):
            rows, seats = np.nonzero(outcome.ended[:, None] & (latest != NONE))
            recorder["successor"][latest[rows, seats]] = LAST
            if self._shaping:
                self._shape(games, latest[rows, seats], games.seating.batch.observe(seats, rows), ended=True)
            if self.finish and len(rows):
                self.finish(games.seating.batch.view(rows, seats), games.seating.returns[rows, seats])
            latest[rows, seats] = NONE
            games.games_ended += ended
            self.metrics["games/ended"] += ended
            self.metrics["games/truncated"] += int(np.count_nonzero(outcome.truncated))
            games.seating.reset(self.opponents.plan(games.game, np.flatnonzero(outcome.ended)), outcome.ended)

    def _shape(self, games: TrainingBatch, places: Array, after: Array, ended: bool) -> None:
        if self._shaping and len(places):
            layout, recorder = games.game.layout, self._recorder
            before, action = recorder["observation"][places, : layout.size], recorder["action"][places]
            transitions = Transitions(
                before, action, recorder["reward"][places], after, np.full(len(places), ended), layout
            )
            recorder["reward"][places] = shaped(self._shaping, transitions)

    def _carry_over(self) -> None:
        """Drop what has been learnt from. Each seat's last decision still waits for its successor."""
        latest = [games.latest[games.latest != NONE] for games in self.batches]
        moved = self._recorder.keep_only(np.concatenate(latest))
        for games, own in zip(self.batches, np.split(moved, np.cumsum(list(map(len, latest)))), strict=False):
            games.latest[games.latest != NONE] = own

    def state_dict(self) -> dict[str, Any]:
        self._carry_over()
        return {
            "batches": [games.state_dict() for games in self.batches],
            "waiting": dict(self._recorder.trajectories()),
            "opponents": self.opponents.state_dict(),
            "has_learnt": self._has_learnt,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.opponents.load_state_dict(state["opponents"])
        self.batches.load_state_dicts(state["batches"])
        self._recorder.filled, self._has_learnt = 0, state["has_learnt"]
        self._recorder.add(len(state["waiting"]["reward"]))
        self._recorder.write(slice(self._recorder.filled), state["waiting"])


def _as_array(values: Any) -> Array:
    return values.cpu().numpy() if isinstance(values, torch.Tensor) else np.asarray(values)
