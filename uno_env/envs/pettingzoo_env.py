"""One game as a PettingZoo AEC environment."""

import secrets
from collections.abc import Sequence
from functools import partial
from operator import index
from typing import Any

import numpy as np
from gymnasium import spaces
from numba import typeof
from numba.extending import is_jitted
from pettingzoo import AECEnv

from uno_env.core import loop
from uno_env.core.structs import RAISE, Array
from uno_env.engine import kernel_calls
from uno_env.engine.batching import Batch
from uno_env.engine.picture import Picture
from uno_env.engine.view import View
from uno_env.envs.render_modes import METADATA, Renderer, check_render_mode
from uno_env.envs.spaces import MaskedDiscrete, box
from uno_env.games.base import Game
from uno_env.inputs.checks import InputError, brief, suggestion

PLAIN_ACTIONS = {int, np.int64}


class OneGame(Batch):
    """A batch of one game, with a move that costs little more than its kernel.

    `start` and `move` fill the same arrays each time, so copy what must last.
    """

    def __init__(self, game: Game, skip_forced: bool) -> None:
        super().__init__(game, 1, autoreset=False, skip_forced=skip_forced)
        self.keep_moves()
        self.last = kernel_calls.new_step(game, 1)
        self._bind()

    def __getstate__(self) -> dict[str, Any]:
        return {name: part for name, part in vars(self).items() if not isinstance(part, memoryview | partial)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._bind()

    def _bind(self) -> None:
        """Views into the arrays, which a copy would cut loose. A memoryview gives a number soonest."""
        last, states, action = self.last, self.store.states, np.zeros(1, np.int64)
        self.observation, self.action_mask = last.observation[0], last.action_mask[0].view(np.int8)
        self.player, self.reward, self.status = last.player.data, last.reward[0].data, states["status"].data
        self._move_count, self._action = states["move_count"].data, action.data
        raises = self.game.rules["on_illegal"][0] == RAISE
        self._allowed = (self.action_mask if raises else np.ones_like(self.action_mask)).data
        moving = kernel_calls.FIRST_ROW, loop.MOVE, action
        self._step = partial(
            self._first_step, states, self.game.rules, *moving, self.skip_forced, False, last
        )

    def _first_step(self, *arguments: Any) -> None:
        """Go on with the compiled function itself, since typing the arguments takes longer than a move."""
        entry: Any = self.game.entry_points.step_games
        kernel = entry.compile(tuple(map(typeof, arguments))) if is_jitted(entry) else entry
        self._step = partial(kernel, *arguments)
        self._step()

    def start(self, seed: Any, deals: Any, positions: Any, playings: Any) -> None:
        for array, new in zip(self.last, self.reset(seed, deals, positions, playings=playings), strict=True):
            array[...] = new

    def move(self, action: int) -> None:
        store: Any = self.store
        if not (0 <= action < self.action_count and self._allowed[action]):
            raise kernel_calls.refusal(self.game, store.states[0], action)
        if store.lent:
            store.before_change()
        store.transcripts[0].asked[self._move_count[0]] = self._action[0] = action
        self._step()


def check_action(action: Any) -> int:
    scalar_array = getattr(action, "shape", None) == () and np.asarray(action).dtype.kind in "iu"
    if isinstance(action, bool) or not (scalar_array or isinstance(action, int)):
        raise InputError(f"an action is a whole number, not {brief(action)}; see legal_moves()")
    if abs(int(action)) >= 2**63:
        raise InputError(f"action {action} is outside the action space")
    return int(action)


class Env(AECEnv):
    """Make one with `uno_env.env`. It makes the checks of PettingZoo's wrappers itself, for speed."""

    def __init__(self, game: Game, render_mode: str | None = None, skip_forced: bool = False) -> None:
        super().__init__()
        self.game = game
        self.layout, self.state_layout = game.layout, game.state_layout
        self.render_mode = check_render_mode(render_mode)
        self.metadata = METADATA | {"name": f"{game.name}_v{game.version}", "is_parallelizable": False}
        self.possible_agents = [f"player_{seat}" for seat in range(game.players)]
        self.action_spaces = {agent: MaskedDiscrete(game.action_count) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=box(game.layout), action_mask=spaces.Box(0, 1, (game.action_count,), np.int8)
            )
            for agent in self.possible_agents
        }
        self.state_space = box(game.state_layout)
        self._batch = OneGame(game, skip_forced)
        self._renderer = Renderer()
        self._changes = 0
        self._over, self._mover = True, ""
        self._pays_rounds = bool(game.rules["points_reward"][0])

    def __repr__(self) -> str:
        return f"Env({self.game!r})"

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal game 0 of `batch(seed=seed)`, or without a seed the next game.

        `options` may give a `position` to start from (as data or a file), or a `deal` and its `playing`.
        """
        position, deal, playing = (
            None if (value := (options or {}).get(key)) is None else [value]
            for key in ("position", "deal", "playing")
        )
        if seed is None and not self._changes:
            seed = secrets.randbits(63)  # only now, or copies of a new env would all deal the same games
        self._batch.start(seed, deal, position, playing)
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self._over = False
        self._take()

    def step(self, action: Any) -> None:
        if self._over or (action is None and self._ended_by_a_wrapper()):
            return self._leave(action)
        self._batch.move(index(action) if type(action) in PLAIN_ACTIONS else check_action(action))
        self._cumulative_rewards[self.agent_selection] = 0.0
        return self._take()

    def observe(self, agent: str) -> dict[str, Array]:
        if agent == self._mover:
            batch = self._batch
            return {"observation": batch.observation.copy(), "action_mask": batch.action_mask.copy()}
        view = self.view(agent)
        return {"observation": view.observation[0], "action_mask": view.action_mask[0].view(np.int8)}

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._over:
            self._require_game()
        agent = self.agent_selection
        seen, reward = self.observe(agent) if observe else None, self._cumulative_rewards[agent]
        return seen, reward, self.terminations[agent], self.truncations[agent], self.infos[agent]

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        self._require_game()
        return self._turns(max_iter)

    def state(self) -> Array:
        """The full-information vector, laid out as in `state_layout`."""
        return self._batch.full_state()[0]

    def legal_moves(self) -> dict[str, int]:
        """Move name -> action, for the seat to move."""
        return self._batch.legal_moves(0)

    def position(self) -> dict[str, Any]:
        """The whole game as plain, JSON-ready data, for `reset(options={"position": ...})`."""
        return self._batch.position(0)

    def view(self, agent: str | None = None) -> View:
        """What the seat to move may know, or the seat of `agent`."""
        return self._batch.view(seats=self._seat(agent))

    def picture(self, agent: str | None = None, *, names: Sequence[str] | None = None) -> Picture:
        """The table with all hands open, or as `agent` sees it. `names` label the seats."""
        return self._batch.picture(0, self._seat(agent), names=names)

    def render(self) -> str | Array | None:
        return self._renderer.render(self._batch, 0, self.render_mode)

    def close(self) -> None:
        self._renderer.close()

    def _repr_svg_(self) -> str | None:
        return self.picture().svg() if self._changes else None

    def _seat(self, agent: str | None) -> int | None:
        if agent is not None and agent not in self.possible_agents:
            raise InputError(f"unknown agent {brief(agent)}; {suggestion(agent, self.possible_agents)}")
        return None if agent is None else self.possible_agents.index(agent)

    def _turns(self, limit: int) -> Any:
        for _ in range(limit):
            if not self.agents:
                return
            before = self._changes
            yield self.agent_selection
            if self._changes == before:
                raise InputError("call step() or reset() in each round of agent_iter()")

    def _require_game(self) -> None:
        if not self._changes:
            raise InputError("no game has been dealt yet: call reset() first")

    def _ended_by_a_wrapper(self) -> bool:
        self._over = self.terminations[self.agent_selection] or self.truncations[self.agent_selection]
        return self._over

    def _leave(self, action: Any) -> None:
        self._require_game()
        if not self.agents:
            raise InputError("the game is over and every agent has left: call reset()")
        if action is not None:
            raise InputError(
                f"the game is over, so {self.agent_selection} must step None, not {brief(action)}"
            )
        self._changes += 1
        self._was_dead_step(None)

    def _take(self) -> None:
        batch = self._batch
        self._changes += 1
        self._mover = self.agent_selection = self.possible_agents[batch.player[0]]
        if batch.status[0] or self._pays_rounds:
            for agent, reward in zip(self.agents, batch.reward, strict=True):
                self.rewards[agent] = reward
                self._cumulative_rewards[agent] += reward
        if batch.status[0]:
            step, self._over = batch.last, True
            self.terminations = dict.fromkeys(self.agents, bool(step.terminated[0]))
            self.truncations = dict.fromkeys(self.agents, bool(step.truncated[0]))
            for agent, won, score in zip(
                self.agents, step.winners[0].tolist(), step.scores[0].tolist(), strict=True
            ):
                self.infos[agent] = {"won": won, "score": score}
        if self.render_mode == "human":
            self.render()
