"""What the built-in learners share: their batches, their gradient steps and their checks."""

import copy
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field
from torch import Tensor
from torch.optim import Optimizer

from agents.networks import NetworkAgent
from training.learning import defaults
from training.learning.base import Learner, set_rate
from training.learning.config import Config
from training.rollouts import Rollouts
from training.settings.sections import Positive, Section
from uno_env.inputs.checks import InputError, Real, Word

MAX_GRAD_NORM = 0.5


class BatchSettings(Section):
    games: Positive = Field(default=512, le=2**20)
    """Games played at once, shared out over the workers."""
    rollout: Positive = 8192
    """Decisions collected for each update."""
    minibatch: Positive = 2048
    """Decisions in each gradient step."""
    optimizer: Annotated[Literal["adam", "soap"], Word] = "soap"
    """`adam` or `soap`, as for PPO."""
    learning_rate: Real = Field(default=0.004, gt=0)
    """The optimiser's rate at the start. It falls in a straight line to 0."""


class BatchedLearner(Learner):
    data_parallel = True
    rate_for_a_million: ClassVar[float]
    """The default `learning_rate` for a run of so many steps."""
    gentle: ClassVar[float] = defaults.GENTLE
    """The share of it with which finished weights go on."""
    rollout_share: ClassVar[float] = 1
    """Its default `rollout`, as a share of PPO's."""
    fixed_settings: ClassVar[tuple[str, ...]] = ("games", "optimizer")

    @property
    def rate(self) -> float:
        """The learning rate for this update."""
        return self.settings.learning_rate * (1 - self.progress)

    def copy_of_policy(self, temperature: float) -> NetworkAgent:
        """With weights of its own."""
        return self.policy.with_network(copy.deepcopy(self.policy.network), temperature, self.seed)

    def new_rollouts(self, **keywords: Any) -> Rollouts:
        settings = self.settings
        return Rollouts(self, settings.games, settings.rollout, settings.minibatch, **keywords)

    def gradient_step(self, optimizer: Optimizer, loss: Tensor, rate: float) -> None:
        set_rate(optimizer, rate)
        self.descend(optimizer, loss, MAX_GRAD_NORM)

    @classmethod
    def defaults(cls, config: Config, given: dict[str, Any]) -> dict[str, Any]:
        rate = defaults.learning_rate(config, cls.rate_for_a_million, cls.gentle)
        return defaults.batch_sizes(config, given, cls.rollout_share) | {"learning_rate": rate}

    @classmethod
    def check(cls, config: Config) -> None:
        settings, section = cls.settings_of(config), cls.section
        if settings.minibatch > settings.rollout:
            raise InputError(f"is more than {section}.rollout ({settings.rollout})", (section, "minibatch"))
        if config.workers > min(settings.games, settings.minibatch):
            raise InputError(f"is more than {section}.games or {section}.minibatch", ("workers",))
        if config.precision == "bfloat16" and not cls.mixed_precision:
            raise InputError(f"`algorithm: {config.algorithm}` trains in float32 only", ("precision",))

    @classmethod
    def fixed(cls, config: Config) -> dict[str, Any]:
        return {f"{cls.section}.{key}": getattr(cls.settings_of(config), key) for key in cls.fixed_settings}
