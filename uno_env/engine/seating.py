"""Plays a batch with an agent in each seat. This is the one loop that hands decisions to agents."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from uno_env.core.loop import Step
from uno_env.core.structs import Array
from uno_env.engine.agent import Adapter, Agent
from uno_env.engine.batching import Batch
from uno_env.engine.kernel_calls import share_out
from uno_env.games.base import Game
from uno_env.inputs.checks import InputError, whole_numbers

CALLER = -1
"""In a seating plan: the caller moves for this seat."""


class Outcome(NamedTuple):
    """What has happened in each game since the last outcome."""

    reward: Array
    """(games, players) float32."""
    ended: Array
    """(games,) bool: the game is over, and waits for `reset`."""
    truncated: Array
    """(games,) bool."""
    winners: Array
    """(games, players) bool, where the game has ended."""
    scores: Array
    """(games, players) int32, where the game has ended."""


def team_count(game: Game) -> int:
    """How many seats, or teams, compete at the table. Its inverse is the even share."""
    return game.players // 2 if game.teams else game.players


def own_seats(game: Game, seats: Array) -> Array:
    """(games, players) bool: each of these seats, and its partner."""
    return (np.arange(game.players) - seats[:, None]) % team_count(game) == 0


def win_shares(game: Game, seats: Array, winners: Array) -> Array:
    """Of these seats, with their partners. A win counts 1, and a tie shares it."""
    return (winners & own_seats(game, seats)).sum(axis=1) / winners.sum(axis=1)


class Seating:
    """A batch made with `autoreset=False`, and agents to seat at it. None stands for the `random` bot."""

    def __init__(self, batch: Batch, agents: Sequence[Any]) -> None:
        if batch.autoreset:
            raise InputError("Seating restarts games itself: make the batch with autoreset=False")
        self.batch = batch
        self.agents = [one if one is None or isinstance(one, Agent) else Adapter(one) for one in agents]
        for agent in filter(None, self.agents):
            agent.check(batch.game)
            if agent.reads_events:
                batch.keep_moves()
        shape = (batch.games, batch.players)
        self.plan = np.full(shape, CALLER, np.int64)
        """(games, players): for each seat, its place in `agents`, or CALLER."""
        self.player = np.zeros(batch.games, np.int64)
        """(games,) the seat to move."""
        self.running = np.zeros(batch.games, np.bool_)
        self.returns = np.zeros(shape, np.float32)
        """(games, players): each seat's total reward in the present game."""
        self._all = np.arange(batch.games)
        self._outcome = self._no_outcome()

    def reset(self, plan: Any, mask: Any = None, **start: Any) -> None:
        """Start new games, all or those of `mask`, with one row of `plan` for each (or one for all).

        `start` goes on to `Batch.reset`.
        """
        rows = self._all if mask is None else np.flatnonzero(mask)
        plan = self._checked(plan, rows)
        step = self.batch.reset(mask=mask, observe=False, **start)
        self._seat(rows, plan, Step(*(array[rows] for array in step)))

    def join(self, plan: Any, actions: Any) -> None:
        """Take over a batch whose games are under way, such as resampled ones, by making `actions` in them.

        `plan` is as for `reset`, or one place for every seat.
        """
        plan = self._checked(np.full(self.batch.players, plan) if np.ndim(plan) == 0 else plan, self._all)
        self._seat(self._all, plan, self.batch.step(actions, observe=False))

    def waiting(self) -> Array:
        """The rows in which one of the caller's seats is to move."""
        return (self.running & (self.plan[self._all, self.player] == CALLER)).nonzero()[0]

    def step(self, actions: Any = None, rows: Any = None) -> int:
        """Make one move in each running game, and return how many were made.

        `actions` are the caller's, for the `waiting()` games or those of them in `rows`. Its other games
        stand still.
        """
        moves = []
        if actions is not None:
            rows = self.waiting() if rows is None else rows
            moves.append((rows, whole_numbers("actions", actions, len(rows))))
        for place, own in self.turns():
            moves.append((own, self._ask(self.agents[place], own)))
        return self.move(moves)

    def turns(self) -> Iterator[tuple[int, Array]]:
        """Each agent that is to move somewhere, by its place, with the rows in which it is."""
        live = self.running.nonzero()[0]
        movers = self.plan[live, self.player[live]]
        return ((place, rows) for place in range(len(self.agents)) if len(rows := live[movers == place]))

    def move(self, moves: Iterable[tuple[Array, Any]]) -> int:
        """Make these actions in these rows, all in one step of the batch. Returns how many there were."""
        chosen, moving = np.zeros(len(self.plan), np.int64), np.zeros(len(self.plan), np.bool_)
        for rows, actions in moves:
            chosen[rows], moving[rows] = actions, True
        if len(rows := moving.nonzero()[0]):
            self._note(rows, self.batch.step(chosen[rows], rows, observe=False))
        return len(rows)

    def play(self) -> None:
        """Let the agents move until every game is over or waits for the caller."""
        while self.step():
            pass

    def outcome(self) -> Outcome:
        """What has happened since the last call. Read it before a `reset`, which clears its rows."""
        outcome, self._outcome = self._outcome, self._no_outcome()
        return outcome

    def decided_outcome(self) -> Outcome:
        """`outcome`, with winners for truncated games too, or else putting off a loss would pay."""
        outcome = self.outcome()
        outcome.winners[outcome.truncated] = self.batch.leaders(outcome.truncated)
        return outcome

    def state_dict(self) -> dict[str, Any]:
        """The games and who sits where, for a checkpoint. The agents' own memories are left out."""
        arrays = {name: array.copy() for name, array in self._arrays().items()}
        return {"batch": self.batch.state_dict(), **arrays}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.batch.load_state_dict(state["batch"])
        for name, array in self._arrays().items():
            array[:] = state[name]

    def _arrays(self) -> dict[str, Array]:
        own = {"plan": self.plan, "player": self.player, "running": self.running, "returns": self.returns}
        return own | self._outcome._asdict()

    def _checked(self, plan: Any, rows: Array) -> Array:
        plan = np.asarray(plan)
        shapes = ((len(rows), self.batch.players), (self.batch.players,))
        if plan.shape not in shapes or plan.dtype.kind not in "iu":
            raise InputError(f"plan must be whole numbers of shape {shapes[0]}, not {plan.shape}")
        if plan.size and not (plan.min() >= CALLER and plan.max() < len(self.agents)):
            raise InputError(f"plan must hold CALLER or places in the {len(self.agents)} agents")
        return plan

    def _seat(self, rows: Array, plan: Array, step: Step) -> None:
        self.plan[rows], self.returns[rows], self.running[rows] = plan, 0, True
        for array in self._outcome:
            array[rows] = 0
        self._note(rows, step)

    def _ask(self, agent: Agent | None, rows: Array) -> Array:
        if agent is None:
            return self.batch.random_actions(rows)
        actions, subject = np.empty_like(rows), f"the actions of {agent.name or type(agent).__name__}"

        def ask(part: slice) -> None:
            actions[part] = whole_numbers(subject, agent.act(self.batch.view(rows[part])), len(rows[part]))

        share_out(ask, len(rows), self.batch.threads if agent.is_thread_safe else 1)
        return actions

    def _no_outcome(self) -> Outcome:
        games, seats = len(self.plan), self.plan.shape
        flags = np.zeros(games, np.bool_), np.zeros(games, np.bool_), np.zeros(seats, np.bool_)
        return Outcome(np.zeros(seats, np.float32), *flags, np.zeros(seats, np.int32))

    def _note(self, rows: Array, step: Step) -> None:
        outcome = self._outcome
        self.player[rows] = step.player
        games, seats = np.divmod(np.flatnonzero(step.reward != 0), self.batch.players)
        if len(games):
            places, earned = (rows[games], seats), step.reward[games, seats]
            outcome.reward[places] += earned
            self.returns[places] += earned
        over = (step.terminated | step.truncated).nonzero()[0]
        if len(over):
            ended = rows[over]
            self.running[ended] = False
            outcome.ended[ended] = True
            outcome.truncated[ended] = step.truncated[over]
            outcome.winners[ended] = step.winners[over]
            outcome.scores[ended] = step.scores[over]
            self._finish(ended)

    def _finish(self, ended: Array) -> None:
        for place, agent in enumerate(self.agents):
            if agent and agent.finish:
                games, seats = np.nonzero(self.plan[ended] == place)
                if len(games):
                    agent.finish(self.batch.view(ended[games], seats), self.returns[ended[games], seats])
