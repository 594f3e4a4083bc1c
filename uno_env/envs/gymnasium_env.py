"""One seat against opponents, as a Gymnasium env and as a native vector env."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from uno_env.core.structs import Array
from uno_env.engine.view import View
from uno_env.envs.one_seat import OneSeat, Opponent, one_seat_game
from uno_env.envs.pettingzoo_env import check_action
from uno_env.envs.render_modes import METADATA, Renderer, check_render_mode
from uno_env.envs.spaces import FloatBox, MaskedDiscrete, box
from uno_env.envs.text import FORFEIT_NOTICE, ReplySpace, actions_of, prompt_space, prompts
from uno_env.games.base import Game
from uno_env.inputs.checks import InputError, whole_number


class _SeatEnvBase:
    def _set_up(self, one_seat: OneSeat, render_mode: str | None, text: bool) -> None:
        self._one_seat, self.render_mode, self._text = one_seat, check_render_mode(render_mode), text
        if text:
            one_seat.forfeit_notice = FORFEIT_NOTICE
        self.game, self.layout = one_seat.game, one_seat.game.layout
        self._masks: Array | None = None
        self._renderer = Renderer()

    def view(self) -> View:
        """What the learner may know, for an agent or an encoding of your own."""
        return self._one_seat.view()

    def _spaces(self, numbers: gymnasium.Space[Any]) -> tuple[gymnasium.Space[Any], gymnasium.Space[Any]]:
        """Of one game's observations and actions."""
        return (
            (prompt_space(), ReplySpace())
            if self._text
            else (numbers, MaskedDiscrete(self.game.action_count))
        )

    def _read(self, replies: Any, resting: Array | bool = False) -> Array:
        self._current_masks()
        return actions_of(self.view(), replies, self._one_seat.seating.running & np.logical_not(resting))

    def _look(self) -> tuple[Any, dict[str, Array]]:
        view = self._one_seat.view()
        self._masks = self._one_seat.masks(view)
        observations = prompts(view) if self._text else view.observation
        return observations, {"action_mask": self._masks.astype(np.int8), "seat": view.seat}

    def _current_masks(self) -> Array:
        if self._masks is None:
            raise InputError("no game has been dealt yet: call reset() first")
        return self._masks.copy()


class SeatEnv(_SeatEnvBase, gymnasium.Env[Any, Any]):
    """Made by `gymnasium.make("uno_env:uno/flip-v0", opponent=..., seat=..., **options)`."""

    metadata = METADATA

    def __init__(
        self,
        game: str | Game,
        opponent: Opponent = None,
        seat: int | None = None,
        skip_forced: bool = False,
        render_mode: str | None = None,
        text: bool = False,
        **options: Any,
    ) -> None:
        self._set_up(OneSeat(one_seat_game(game, options), 1, opponent, seat, skip_forced), render_mode, text)
        self.observation_space, self.action_space = self._spaces(FloatBox(self.layout))
        self._over = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self._one_seat.reset(seed, position=(options or {}).get("position"))
        super().reset(seed=None if seed is None else int(seed))
        self._over = False
        return self._single()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._over:
            raise InputError("the game is over: call reset()")
        reward, outcome = self._one_seat.step(self._read([action]) if self._text else [check_action(action)])
        self._over, truncated = bool(outcome.ended[0]), bool(outcome.truncated[0])
        observation, info = self._single()
        if self._over:
            info["is_success"] = bool(outcome.winners[0, info["seat"]])
        return observation, float(reward[0]), self._over and not truncated, truncated, info

    def action_masks(self) -> Array:
        """(A,) bool."""
        return self._current_masks()[0]

    def legal_moves(self) -> dict[str, int]:
        return self.view().legal_moves()

    def render(self) -> Any:
        return self._renderer.render(self._one_seat.batch, 0, self.render_mode)

    def close(self) -> None:
        self._renderer.close()

    def _repr_svg_(self) -> str | None:
        return None if self._masks is None else self.view().picture().svg()

    def _single(self) -> tuple[Any, dict[str, Any]]:
        observation, info = self._look()
        if self.render_mode == "human":
            self.render()
        own_info = {"action_mask": info["action_mask"][0], "seat": int(info["seat"][0])}
        return observation[0] if self._text else observation[0].astype(np.float32), own_info


class SeatVectorEnv(_SeatEnvBase, VectorEnv[Any, Any, Array]):
    """Made by `gymnasium.make_vec(..., num_envs=n)`. A finished game restarts in the next step."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        game: str | Game,
        num_envs: int = 1,
        opponent: Opponent = None,
        seat: int | None = None,
        skip_forced: bool = False,
        threads: int = 1,
        render_mode: str | None = None,
        text: bool = False,
        max_episode_steps: int | None = None,
        disable_env_checker: bool | None = None,
        **options: Any,
    ) -> None:
        """The last two are as for `gymnasium.make`, where -1 sets no limit. This env has no checker."""
        unlimited = max_episode_steps in (None, -1)
        self._step_limit = np.inf if unlimited else whole_number("max_episode_steps", max_episode_steps, 1)
        self._set_up(
            OneSeat(one_seat_game(game, options), num_envs, opponent, seat, skip_forced, threads),
            render_mode,
            text,
        )
        self.num_envs = self._one_seat.batch.games
        self.single_observation_space, self.single_action_space = self._spaces(box(self.layout))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._over = np.zeros(self.num_envs, np.bool_)
        self._steps = np.zeros(self.num_envs, np.int64)

    def reset(
        self, *, seed: int | list[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        mask = (options or {}).get("reset_mask")
        self._one_seat.reset(seed, mask, (options or {}).get("position"))
        super().reset(seed=int(seed) if isinstance(seed, int | np.integer) else None)
        rows = slice(None) if mask is None else mask
        self._over[rows], self._steps[rows] = False, 0
        return self._all_games()

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        actions = self._read(actions, self._over) if self._text else actions
        reward, outcome = self._one_seat.step(actions, resting=self._over)
        self._steps += 1
        if self._over.any():
            self._one_seat.reset(mask=self._over)
            self._steps[self._over] = 0
        truncated = outcome.truncated | (self._steps >= self._step_limit)
        self._over = outcome.ended | truncated
        observation, info = self._all_games()
        info["is_success"] = outcome.winners[np.arange(self.num_envs), info["seat"]]
        info["_is_success"] = outcome.ended
        return observation, reward, outcome.ended & ~outcome.truncated, truncated, info

    def action_masks(self) -> Array:
        """(num_envs, A) bool."""
        return self._current_masks()

    def render(self) -> Any:
        batch = self._one_seat.batch
        if self.render_mode == "human":  # one window cannot show thousands of games
            self._renderer.render(batch, 0, self.render_mode)
            return (None,) * self.num_envs
        return tuple(self._renderer.render(batch, row, self.render_mode) for row in range(self.num_envs))

    def close_extras(self, **_: Any) -> None:
        self._renderer.close()

    def _all_games(self) -> tuple[Any, dict[str, Array]]:
        observation, info = self._look()
        if self.render_mode == "human":
            self.render()
        # Gymnasium says by `_key` which envs have `key`.
        return observation, info | {f"_{key}": np.ones(self.num_envs, np.bool_) for key in info}
