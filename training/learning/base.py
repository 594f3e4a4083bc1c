"""What a run needs of a learner."""

import pkgutil
from abc import ABC, abstractmethod
from typing import Any, ClassVar

from agents.networks import NetworkAgent
from training.learning.config import Config
from training.learning.distributed import Group
from training.learning.learners import LEARNERS
from training.learning.policies import architecture_of, new_policy
from uno_env.inputs.checks import Place


class Learner(ABC):
    section: ClassVar[str]
    """The section of a config that holds its settings."""
    metrics: ClassVar[dict[str, str]]
    """The name and meaning of all that `update` returns. A `loss/...` that is not finite stops the run."""

    def __init__(self, config: Config, policy: NetworkAgent, group: Group) -> None:
        """`policy` has the first weights, the same on every worker. The run evaluates and saves it."""
        self.config, self.policy, self.group = config, policy, group
        self.steps = 0

    @classmethod
    @abstractmethod
    def check(cls, config: Config) -> None:
        """Raise an InputError for a config that it cannot train."""

    @classmethod
    @abstractmethod
    def fixed(cls, config: Config) -> dict[str, Any]:
        """What its state depends on, by the setting that decides it. A resumed run cannot change these."""

    @classmethod
    @abstractmethod
    def memory(cls, config: Config) -> dict[Place, float]:
        """The bytes that all workers need together, by the setting that calls for them."""

    @classmethod
    def new_policy(cls, config: Config, fresh: bool = True) -> NetworkAgent:
        return new_policy(config, architecture_of(config), fresh)

    @abstractmethod
    def update(self) -> dict[str, float]:
        """Collect some experience, learn from it, and add it to `steps`."""

    @abstractmethod
    def state_dict(self) -> dict[str, Any]: ...

    @abstractmethod
    def load_state_dict(self, state: dict[str, Any]) -> None: ...

    def close(self) -> None:  # noqa: B027
        pass


def learner_of(config: Config) -> type[Learner]:
    return pkgutil.resolve_name(LEARNERS[config.algorithm])
