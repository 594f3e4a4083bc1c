"""What a run needs of a learner, and what it gives one."""

import math
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np
import torch
from torch import nn
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LRScheduler

from agents.bots.importing import find
from agents.networks import NetworkAgent
from training.learning import hardware
from training.learning.config import LEARNERS, Config
from training.learning.distributed import Group
from training.learning.measures import checked_metrics
from training.learning.policies import training_seed
from training.learning.soap import Soap
from training.settings.sections import Section
from uno_env import Agent
from uno_env.inputs.checks import InputError, brief, checked, within


def _adam(weights: list[nn.Parameter]) -> Optimizer:
    """The fused step pairs its tensors by their order in memory, which is sure only if all go by rows."""
    return torch.optim.Adam(weights, eps=1e-5, fused=all(weight.is_contiguous() for weight in weights))


OPTIMIZERS: dict[str, Callable[[list[nn.Parameter]], Optimizer]] = {"adam": _adam, "soap": Soap}


class Learner(ABC):
    """An algorithm. A subclass needs only `update`; the run does the logging, evaluation and checkpoints."""

    Settings: ClassVar[type[Section]] = Section
    """Subclass it with a field for each key of a config's `learner` section."""
    data_parallel: ClassVar[bool] = False
    """Whether it can have `workers`. All must call `descend` equally often, and log the same names."""
    metrics: ClassVar[dict[str, str]] = {}
    """The meaning of each metric, for the docs."""
    temperature: ClassVar[float | None] = 0
    """The saved policy's, unless the config sets one. None means 1 in Your Call, and 0 in UNO."""
    network_kind: ClassVar[str | None] = None
    """The one kind of network that it trains, if it takes no other."""
    mixed_precision: ClassVar[bool] = False
    """Whether `precision: auto` may mean `bfloat16`."""
    section: ClassVar[str] = "learner"

    def __init__(self, config: Config, policy: NetworkAgent, group: Group) -> None:
        """`policy` has the config's network, the same on every worker. The run evaluates and saves it."""
        self.config, self.policy, self.group = config, policy, group
        self.settings: Any = self.settings_of(config)
        self.device = hardware.find_device(config.device)
        self.seed = training_seed(config, group.rank)
        self.rng = np.random.default_rng(self.seed + 1)
        self.steps = 0
        """The decisions of all workers so far. `Rollouts.collect` adds to it."""
        policy.network.to(self.device)

    @abstractmethod
    def update(self) -> Mapping[str, Any]:
        """Collect some experience, learn from it, and return metrics by name.

        One whose name starts with `loss` stops the run if it is not finite.
        """

    @property
    def progress(self) -> float:
        """From 0 to 1 over the run."""
        return min(self.steps / self.config.steps, 1)

    def descend(self, optimizer: Optimizer, loss: torch.Tensor, max_norm: float = math.inf) -> None:
        """One step down the workers' mean loss, with the gradient scaled down to `max_norm`."""
        parameters = parameters_of(optimizer)
        optimizer.zero_grad()
        (loss / self.group.size).backward()
        self.group.sum_gradients(parameters)
        if max_norm < math.inf:
            torch.nn.utils.clip_grad_norm_(parameters, max_norm)
        optimizer.step()

    def state_dict(self) -> dict[str, Any]:
        """`steps`, the policy's weights, and each attribute that is a generator or has a `state_dict`."""
        return {"steps": self.steps} | {name: state_of(part) for name, part in self._parts().items()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        if missing := self._parts().keys() - state.keys():
            raise InputError(
                f"the checkpoint lacks the learner's {brief(min(missing))}, so its code has changed"
            )
        self.steps = state["steps"]
        for name, part in self._parts().items():
            restore(part, state[name])

    @classmethod
    def check(cls, config: Config) -> None:
        """Raise an InputError for a config that it cannot train."""
        cls.settings_of(config)

    @classmethod
    def defaults(cls, config: Config, given: dict[str, Any]) -> dict[str, Any]:
        """Settings that follow the run's length or the game. The config's own, which are `given`, win."""
        return {}

    @classmethod
    def fixed(cls, config: Config) -> dict[str, Any]:
        """What its state depends on, by the setting that decides it. A resumed run cannot change these."""
        return {}

    @classmethod
    def settings_of(cls, config: Config) -> Any:
        with within("learner"):
            return checked(cls.Settings, config.learner)

    def sampled_policy(self) -> Agent:
        """`policy` as training samples it, whatever the temperature and the hedge of the saved one."""
        policy = self.policy
        is_sampled = policy.temperature == 1 and not policy.hedge
        return policy if is_sampled else policy.with_network(policy.network, 1, self.seed)

    def close(self) -> None:  # noqa: B027
        """Release whatever it holds, at the end of a run."""

    def advance(self) -> dict[str, float]:
        """The run calls this: `update` with torch's generator seeded, and each metric's mean over workers."""
        before = self.steps
        with hardware.seeded(hash((self.seed, before)) % 2**63, self.device):
            numbers = checked_metrics(self.update())
        self.policy.network.eval()
        if self.steps <= before:
            raise InputError(
                f"the `update` of {self.config.algorithm} must add to `steps`, as `Rollouts` does"
            )
        for part in self._parts().values():
            if isinstance(part, Optimizer):
                self.group.follow_leader(parameters_of(part))
        return self.group.means(numbers)

    def _parts(self) -> dict[str, Any]:
        network = self.policy.network
        own = {name: part for name, part in vars(self).items() if _has_state(part, besides=network)}
        return {"network": network} | own


def learner_of(config: Config) -> type[Learner]:
    if config.algorithm in LEARNERS:
        return pkgutil.resolve_name(LEARNERS[config.algorithm])
    with within("algorithm"):
        kind = find(config.algorithm)
        if not (isinstance(kind, type) and issubclass(kind, Learner)):
            raise InputError(f"{config.algorithm} must be a subclass of training.Learner")
        if kind.__abstractmethods__:
            raise InputError(f"{config.algorithm} lacks `{min(kind.__abstractmethods__)}`")
        if not issubclass(kind.Settings, Section):
            raise InputError(
                f"the Settings of {config.algorithm} must be a subclass of training.Learner.Settings"
            )
    return kind


def new_learner(config: Config, policy: NetworkAgent, group: Group) -> Learner:
    """Any further networks that it makes start alike on every worker."""
    with hardware.seeded(config.seed % 2**62 + 2**62, hardware.find_device(config.device)):
        return learner_of(config)(config, policy, group)


def new_optimizer(name: str, *modules: nn.Module) -> Optimizer:
    """Set its rate with `set_rate` before a step."""
    return OPTIMIZERS[name]([p for p in nn.ModuleList(modules).parameters() if p.requires_grad])


def set_rate(optimizer: Optimizer, rate: float) -> None:
    optimizer.param_groups[0]["lr"] = rate


def follow(slow: nn.Module, fast: nn.Module, share: float) -> None:
    """Move the weights of `slow` this share of the way to those of `fast`."""
    for own, other in zip(slow.parameters(), fast.parameters(), strict=True):
        own.data.lerp_(other.data, share)
    for kept, newest in zip(slow.buffers(), fast.buffers(), strict=True):
        kept.copy_(newest)


def parameters_of(optimizer: Optimizer) -> list[nn.Parameter]:
    """Those that it moves. SOAP's groups hold stand-ins, so it lists them as `weights`."""
    listed = getattr(optimizer, "weights", None)
    return listed or [parameter for group in optimizer.param_groups for parameter in group["params"]]


def _inner(part: Any) -> Any:
    return part.network if isinstance(part, NetworkAgent) else part


def _has_state(part: Any, besides: nn.Module) -> bool:
    saves = isinstance(part, np.random.Generator) or hasattr(_inner(part), "load_state_dict")
    return saves and _inner(part) is not besides


def state_of(part: Any) -> Any:
    """Of an optimiser, its moments alone: its settings come from the config, and differ between releases."""
    if isinstance(part, np.random.Generator):
        return part.bit_generator.state
    if isinstance(part, Optimizer):
        return {str(place): moments for place, moments in part.state_dict()["state"].items()}
    return _inner(part).state_dict()


def restore(part: Any, state: Any) -> None:
    if isinstance(part, np.random.Generator):
        part.bit_generator.state = state
    elif isinstance(part, Optimizer):
        moments = {int(place): values for place, values in state.items()}
        part.load_state_dict({**part.state_dict(), "state": moments})
        # A checkpoint stores by rows, and a user's fused optimiser needs each moment laid out as its weight.
        for weight, own in part.state.items():
            for name, moment in own.items():
                if isinstance(moment, torch.Tensor) and moment.dim() > 1 and moment.shape == weight.shape:
                    own[name] = torch.empty_like(weight, dtype=moment.dtype).copy_(moment)
    else:
        _inner(part).load_state_dict(state)
    if isinstance(part, LRScheduler):
        for group, rate in zip(part.optimizer.param_groups, part.get_last_lr(), strict=True):
            group["lr"] = rate
