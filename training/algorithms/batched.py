"""What the built-in learners with a `learner` section share: their batches, their rate and their checks."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from training.learning import defaults
from training.learning.base import Learner
from training.learning.config import Config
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

    @property
    def rate(self) -> float:
        """The learning rate for this update."""
        return self.settings.learning_rate * (1 - self.progress)

    @classmethod
    def defaults(cls, config: Config, given: dict[str, Any]) -> dict[str, Any]:
        rate = defaults.learning_rate(config, cls.rate_for_a_million, cls.gentle)
        return defaults.batch_sizes(config, given, cls.rollout_share) | {"learning_rate": rate}

    @classmethod
    def check(cls, config: Config) -> None:
        settings = cls.settings_of(config)
        if settings.minibatch > settings.rollout:
            raise InputError(f"is more than learner.rollout ({settings.rollout})", ("learner", "minibatch"))
        if config.workers > min(settings.games, settings.minibatch):
            raise InputError("is more than learner.games or learner.minibatch", ("workers",))
        if config.precision == "bfloat16":
            raise InputError(f"`algorithm: {config.algorithm}` trains in float32 only", ("precision",))

    @classmethod
    def fixed(cls, config: Config) -> dict[str, Any]:
        return {f"learner.{key}": getattr(cls.settings_of(config), key) for key in ("games", "optimizer")}
