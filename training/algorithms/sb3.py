"""`algorithm: sb3`: stock MaskablePPO, as a learner for our runs."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

import uno_env
from agents.bots.importing import find
from agents.networks import NetworkAgent
from agents.networks.base import PLAY_BIAS
from agents.networks.encoders import input_shape
from training.algorithms.ppo import BasePPO
from training.algorithms.sb3_env import SeatVecEnv
from training.learning import hardware
from training.learning.base import restore, state_of
from training.learning.config import PPO, Config
from training.learning.distributed import Group
from training.rollouts.opponents import Opponents
from training.rollouts.shaping import Transitions, shaped, training_game
from uno_env.core.structs import Array
from uno_env.envs.one_seat import OneSeat
from uno_env.envs.spaces import box
from uno_env.inputs.checks import InputError

LOGGED = {
    "loss/policy": "train/policy_gradient_loss",
    "loss/value": "train/value_loss",
    "policy/entropy": "train/entropy_loss",
    "policy/kl": "train/approx_kl",
    "policy/clipped": "train/clip_fraction",
    "value/explained": "train/explained_variance",
}


class Scaled(BaseFeaturesExtractor):
    """Multiplies the observation by the layout's scales, as our own networks do."""

    scale: torch.Tensor

    def __init__(self, observation_space: Any, scale: torch.Tensor) -> None:
        super().__init__(observation_space, len(scale))
        self.register_buffer("scale", scale.clone(), persistent=False)

    def forward(self, observation: torch.Tensor) -> torch.Tensor:
        return observation.flatten(1) * self.scale


class _MixedSeat(OneSeat):
    """Each row has the opponent that the config's mix gives it."""

    def __init__(self, game: uno_env.Game, opponents: Opponents) -> None:
        super().__init__(game, len(opponents.in_row), None, None, skip_forced=True)
        self.seating, self._in_row = uno_env.Seating(self.batch, opponents.agents), opponents.in_row

    def plan(self, rows: Array) -> Array:
        learner = np.arange(self.game.players) == self.seats[rows, None]
        return np.where(learner, uno_env.CALLER, self._in_row[rows, None])


class _TrainingEnv(SeatVecEnv):
    bootstraps = False

    def __init__(self, config: Config, opponents: Opponents, seed: int) -> None:
        game, self._stall_reward = training_game(config.load_game(), config.ppo.stall_moves)
        self._shaping = find(config.shaping) if config.shaping else None
        self.ended = self.truncated = 0
        shape = input_shape(game, encoder := opponents.policy.model.encoder)
        space = box(game.layout) if shape is None else spaces.Box(-np.inf, np.inf, shape, np.float32)
        super().__init__(_MixedSeat(game, opponents), seed, space, encoder)

    def step_async(self, actions: Array) -> None:
        super().step_async(actions)
        if self._shaping:
            self._before = self.one_seat.view().observation

    def pay(self, reward: Array, outcome: uno_env.Outcome) -> Array:
        self.ended += int(outcome.ended.sum())
        self.truncated += int(outcome.truncated.sum())
        reward[outcome.truncated] += self._stall_reward
        if self._shaping is None:
            return reward
        after = self.one_seat.view().observation
        return shaped(
            self._shaping, Transitions(self._before, self.actions, reward, after, outcome.ended, self.layout)
        )


class SB3Learner(BasePPO):
    """`policy` is a copy of SB3's network in our own form, renewed after each update."""

    network_kind, data_parallel = "sb3", False
    rate_for_a_million, usual_entropy = 0.0025, 0.01  # for Adam, and a network that knows nothing of cards

    @classmethod
    def check(cls, config: Config) -> None:
        super().check(config)
        if (size := _turns(config) * config.ppo.games) % config.ppo.minibatch == 1:
            problem = (
                f"leaves a last minibatch of one of {size} decisions, whose advantage SB3 cannot normalise"
            )
            raise InputError(problem, ("ppo", "minibatch"))
        if config.ppo.pull:
            raise InputError("must be 0 with `algorithm: sb3`", ("ppo", "pull"))
        for key in ("extra_loss", "pipeline", "compile"):
            if getattr(config.ppo, key) != PPO.model_fields[key].default:
                raise InputError("needs `algorithm: ppo`", ("ppo", key))
        if config.vary:
            raise InputError("`algorithm: sb3` trains on one game only", ("vary",))

    def __init__(self, config: Config, policy: NetworkAgent, group: Group) -> None:
        super().__init__(config, policy, group)
        settings = config.ppo
        sampling = policy.with_network(policy.network, 1, self.seed)
        self.opponents = Opponents(config, sampling, settings.games, self.seed, self_as_agent=True)
        self.env = _TrainingEnv(config, self.opponents, self.seed)
        self._rate = settings.learning_rate
        architecture = self.policy.architecture
        with _own_generators(config.seed, self.device):
            self.model = MaskablePPO(
                "MlpPolicy",
                self.env,
                learning_rate=lambda _: self._rate,
                n_steps=_turns(config),
                batch_size=settings.minibatch,
                n_epochs=settings.epochs,
                gamma=settings.discount,
                gae_lambda=settings.gae_lambda,
                clip_range=settings.clip,
                vf_coef=settings.value_weight,
                max_grad_norm=settings.max_grad_norm,
                device=self.device,
                policy_kwargs={
                    "net_arch": {"pi": architecture["pi"], "vf": architecture["vf"]},
                    "activation_fn": torch.nn.ReLU,
                    "features_extractor_class": Scaled,
                    "features_extractor_kwargs": {"scale": self.policy.network.scale},
                },
            )
        self.model.set_logger(Logger(None, []))
        if config.network.weights:
            self.model.policy.load_state_dict(self.policy.network.state_dict())
        else:
            bias: Any = self.model.policy.action_net.bias
            bias.data += PLAY_BIAS * torch.tensor(config.load_game().play_actions).to(bias.device)
        for agent in (self.policy, *self.opponents.snapshots):
            agent.network.load_state_dict(self.model.policy.state_dict())

    def update(self) -> dict[str, float]:
        self._rate, self.model.ent_coef = self.config.ppo.annealed(self.steps, self.config.steps)
        self.env.ended = self.env.truncated = 0
        try:
            with (
                _own_generators(self.config.seed + 1 + self.steps, self.model.device),
                _unchecked_distributions(),
            ):
                self.model.learn(1, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        except RuntimeError as error:
            if "probability tensor contains" not in str(error):
                raise
            return dict.fromkeys(LOGGED, float("nan"))  # torch cannot sample from logits that are not finite
        self.steps = self.model.num_timesteps
        self.policy.network.load_state_dict(self.model.policy.state_dict())
        self.opponents.refresh(self.steps)
        row = {name: float(self.model.logger.name_to_value[key]) for name, key in LOGGED.items()}
        row["policy/entropy"] *= -1
        return row | {
            "games/ended": self.env.ended,
            "games/truncated": self.env.truncated,
            "learning_rate": self._rate,
        }

    def state_dict(self) -> dict[str, Any]:
        """The games under way are not kept, so a resumed run deals new ones."""
        return {
            "steps": self.steps,
            "network": self.model.policy.state_dict(),
            "optimizer": state_of(self.model.policy.optimizer),
            "opponents": self.opponents.state_dict(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.steps = self.model.num_timesteps = state["steps"]
        self.model.policy.load_state_dict(state["network"])
        self.policy.network.load_state_dict(state["network"])
        restore(self.model.policy.optimizer, state["optimizer"])
        self.opponents.load_state_dict(state["opponents"])
        self.env.seed(self.seed + self.steps)

    def close(self) -> None:
        self.env.close()


def _turns(config: Config) -> int:
    """How often each game is stepped in a roll-out."""
    return max(config.ppo.rollout // config.ppo.games, 1)


@contextmanager
def _own_generators(seed: int, device: torch.device) -> Iterator[None]:
    """SB3 draws from the global generators. Seed them for it, and hand the caller's back afterwards."""
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    with hardware.seeded(seed % 2**63, device):
        np.random.seed(seed % 2**32)  # noqa: NPY002
        try:
            yield
        finally:
            random.setstate(states[0])
            np.random.set_state(states[1])  # noqa: NPY002


@contextmanager
def _unchecked_distributions() -> Iterator[None]:
    """Torch checks every distribution's arguments by default, which costs SB3 time at each step."""
    before = torch.distributions.Distribution._validate_args
    torch.distributions.Distribution.set_default_validate_args(False)
    try:
        yield
    finally:
        torch.distributions.Distribution.set_default_validate_args(before)
