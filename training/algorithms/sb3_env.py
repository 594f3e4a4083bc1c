"""A Stable-Baselines3 VecEnv over one batch."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from uno_env import View
from uno_env.core.structs import Array
from uno_env.envs.one_seat import OneSeat
from uno_env.envs.render_modes import METADATA, Renderer, check_render_mode
from uno_env.inputs.checks import InputError


class SeatVecEnv(VecEnv):
    """Every array that it returns is new, since SB3 keeps them."""

    def __init__(
        self,
        one_seat: OneSeat,
        seed: int | None,
        space: spaces.Box,
        encoder: Callable[[View], Array] | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.one_seat, self.game, self.layout = one_seat, one_seat.game, one_seat.game.layout
        self._encoder, self._renderer, self.render_mode = encoder, Renderer(), check_render_mode(render_mode)
        super().__init__(one_seat.batch.games, space, spaces.Discrete(self.game.action_count))
        self.metadata = dict(METADATA)
        self._masks: Array | None = None
        if seed is not None:
            self.seed(seed)

    def reset(self) -> Array:
        seed, positions = self._seeds[0], [options.get("position") for options in self._options]
        given = np.array([position is not None for position in positions])
        if not given.all():
            self.one_seat.reset(seed)
        if given.any():
            self.one_seat.reset(seed if given.all() else None, given, positions)
        self._reset_seeds()
        self._reset_options()
        return self._look()

    def render(self, mode: str | None = None) -> Any:
        """The first game alone. SB3 would tile all of them, and a batch has thousands."""
        return self._renderer.render(self.one_seat.batch, 0, mode or self.render_mode)

    def step_async(self, actions: Array) -> None:
        self.actions = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        reward, outcome = self.one_seat.step(self.actions)
        reward = self.pay(reward, outcome)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if len(ended := np.flatnonzero(outcome.ended)):
            won = outcome.winners[ended, self.one_seat.seats[ended]].tolist()
            last = zip(ended.tolist(), self._encode(self.one_seat.view(ended)), won, strict=True)
            for row, observation, success in last:
                truncated = self.bootstraps and bool(outcome.truncated[row])
                infos[row] = {
                    "terminal_observation": observation,
                    "TimeLimit.truncated": truncated,
                    "is_success": success,
                }
            self.one_seat.reset(mask=outcome.ended)
        return self._look(), reward, outcome.ended, infos

    bootstraps = True
    """Whether SB3 adds the value of the last observation to a truncated game's reward."""

    def pay(self, reward: Array, outcome: Any) -> Array:
        return reward

    def action_masks(self) -> Array:
        """(games, A) bool."""
        if self._masks is None:
            raise InputError("no game has been dealt yet: call reset() first")
        return self._masks.copy()

    def _encode(self, view: View) -> Array:
        return view.observation if self._encoder is None else self._encoder(view).astype(np.float32)

    def _look(self) -> Array:
        view = self.one_seat.view()
        self._masks = self.one_seat.masks(view)
        return self._encode(view)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"the games of a batch have only action_masks(), not {method_name}()")
        masks = self.action_masks()
        return list(masks if indices is None else masks[list(self._get_indices(indices))])

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if indices is not None:
            raise InputError("the games of a batch share their attributes, so set_attr takes no indices")
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: Any, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        self._renderer.close()
