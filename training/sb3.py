"""Stable-Baselines3: a native VecEnv for MaskablePPO, and trained models as agents."""

import os
from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecEnv

import agents
import uno_env
from agents.networks import NetworkAgent
from agents.networks.base import fill
from agents.networks.dense import ACTIVATIONS, SB3Network
from agents.networks.encoders import Encoder
from training.algorithms.sb3_env import SeatVecEnv
from uno_env.envs.one_seat import OneSeat, one_seat_game
from uno_env.envs.spaces import FloatBox
from uno_env.inputs.checks import InputError

__all__ = ["as_agent", "vec_env"]


def vec_env(
    game: str | uno_env.Game = "classic",
    games: int = 1024,
    opponent: Any = "random",
    *,
    seat: int | None = None,
    seed: int | None = None,
    skip_forced: bool = False,
    threads: int = 1,
    render_mode: str | None = None,
    **options: Any,
) -> VecEnv:
    """One seat of each game against `opponent`: an agent or a name, or a list for the other seats."""
    listed = isinstance(opponent, list | tuple)
    opponents = [agents.load(one) for one in opponent] if listed else agents.load(opponent or "random")
    one_seat = OneSeat(one_seat_game(game, options), games, opponents, seat, skip_forced, threads)
    return SeatVecEnv(one_seat, seed, FloatBox(one_seat.game.layout), render_mode=render_mode)


def as_agent(model: Any, game: str | uno_env.Game | None = None, **options: Any) -> agents.Agent:
    """A MaskablePPO model as an agent, with the moves of its `predict(..., deterministic=True)`.

    The game is that of the model's env, unless `game` gives it. With a stock MlpPolicy the agent has
    `save(path)`, which writes a `policy.safetensors`.
    """
    if isinstance(model, str | os.PathLike):
        raise InputError(f"expected a model, not a path: pass MaskablePPO.load({os.fspath(model)!r})")
    if not isinstance(getattr(model, "policy", None), MaskableActorCriticPolicy):
        raise InputError(
            f"{type(model).__name__} knows no action masks: train sb3_contrib's MaskablePPO instead"
        )
    if game is None and model.get_env() is None:
        raise InputError("this model has no env, so name its game: as_agent(model, 'flip', players=2)")
    game = uno_env.load_game(model.get_env().get_attr("game", 0)[0] if game is None else game, **options)
    if model.observation_space.shape != (game.layout.size,) or model.action_space.n != game.action_count:
        raise InputError(f"this model's observation {model.observation_space.shape} is not that of {game!r}")
    if not model.get_vec_normalize_env() and _saw_changed_observations(model):
        raise InputError(
            "this model learnt from normalised observations, and its file does not hold their statistics.\n"
            "Load it with them: MaskablePPO.load(file, env=VecNormalize.load(statistics, vec_env(game)))"
        )

    policy = model.policy
    activation = policy.activation_fn.__name__
    stock = type(policy) is MaskableActorCriticPolicy and type(policy.features_extractor) is FlattenExtractor
    normaliser = model.get_vec_normalize_env()
    if not stock or activation not in ACTIVATIONS or normaliser:
        encoder = normaliser and Encoder(
            "VecNormalize", lambda view: normaliser.normalize_obs(view.observation)
        )
        return NetworkAgent(_AnyPolicy(policy).eval(), game, {}, encoder=encoder)
    architecture = {"kind": "sb3", "activation": activation, "scaled": False}
    for key, layers in (("pi", policy.mlp_extractor.policy_net), ("vf", policy.mlp_extractor.value_net)):
        architecture[key] = [layer.out_features for layer in layers if isinstance(layer, torch.nn.Linear)]
    network = SB3Network.new_module(game, architecture)
    fill(network, policy.state_dict())
    return NetworkAgent(network, game, architecture)


def _saw_changed_observations(model: Any) -> bool:
    """A saved model keeps its last observation, and ours are whole numbers."""
    if model._last_obs is None:
        return model._last_original_obs is not None
    return bool((model._last_obs % 1).any())


class _AnyPolicy(torch.nn.Module):
    """The model's own policy, for one that has parts of the user's."""

    def __init__(self, policy: MaskableActorCriticPolicy) -> None:
        super().__init__()
        self.policy = policy

    def forward(
        self, observation: torch.Tensor, action_mask: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        moves: Any = self.policy.get_distribution(observation)
        return moves.distribution.logits, self.policy.predict_values(observation)
