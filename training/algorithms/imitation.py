"""Imitation: behaviour cloning from records, or DAgger (Ross et al., 2011) from a teacher."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np
import torch
from pydantic import AfterValidator, Field, model_validator
from torch import Tensor

import uno_env
from agents import names
from agents.bots.files import user_path
from agents.networks import NetworkAgent
from agents.networks.transfers import to_device
from training.algorithms.batched import BatchedLearner, BatchSettings
from training.evaluation.advice import preferences
from training.learning.base import new_optimizer
from training.learning.config import Config
from training.learning.distributed import Group
from training.learning.distributions import MaskedCategorical
from training.learning.measures import mean_metrics
from training.rollouts import METRICS
from training.rollouts.trajectories import Minibatch
from training.rollouts.turns import Turn
from training.settings.sections import Weight
from uno_env.core.structs import Array
from uno_env.games.base import load_stored_game
from uno_env.inputs.checks import InputError, Real, brief, suggestion, within
from uno_env.replays.records import numbered_records, records_file

TEACHING_WORLDS = 2
"""For a search that names no other count. Many noisy values teach more than a few exact ones."""
VALUE_LAMBDA, HUBER_DELTA = 0.8, 0.3
HELD_OUT = 20
"""One record in so many is not learnt from."""


def _teacher_in_full(name: str) -> str:
    spec = names.parse(name)
    if spec.version == names.NEWEST["search"]:
        name = names.written(spec.label, spec.target, {"worlds": TEACHING_WORLDS} | spec.parameters)
    return names.in_full(name)


class ImitationSettings(BatchSettings):
    teacher: Annotated[str, AfterValidator(_teacher_in_full)] | None = None
    """Any agent's name. The student plays, and the teacher labels each of its decisions."""
    records: str | None = None
    """Or else a file of records, such as a tournament's `records.jsonl`."""
    agents: list[str] = Field(default_factory=list)
    """The labels of the agents whose recorded moves are learnt. Without any, all are."""
    gap: Real = Field(default=0.05, gt=0)
    """For a teacher with values: the difference in value that one unit of the logits stands for."""
    value_weight: Weight = 0.5
    """The weight of the value's squared error."""

    @model_validator(mode="after")
    def _has_one_source(self) -> "ImitationSettings":
        if bool(self.teacher) == bool(self.records):
            raise InputError("needs either a `teacher` or `records`, as in `learner: {teacher: search}`")
        if self.agents and self.teacher:
            raise InputError("is for `records`, not for a teacher", ("agents",))
        return self


class Imitation(BatchedLearner):
    Settings = ImitationSettings
    temperature = None
    rate_for_a_million = 0.012
    metrics: ClassVar[dict[str, str]] = {
        "loss/imitation": "The cross-entropy of the teacher's moves, or the error of its values.",
        "loss/value": "The value's mean squared error.",
        "agreement": "How often the student's likeliest move is the teacher's first choice.",
        "agreement/held_out": f"The same in the records that it never learns from: one in {HELD_OUT}.",
        **METRICS,
    }

    def __init__(self, config: Config, policy: NetworkAgent, group: Group) -> None:
        super().__init__(config, policy, group)
        settings = self.settings
        self.optimizer = new_optimizer(settings.optimizer, policy.network)
        if settings.teacher:
            teacher = names.load_player(settings.teacher, self.seed)
            self._ask = teacher.move_values or partial(preferences, teacher)
            self._has_values = bool(teacher.move_values)
            self.rollouts = self.new_rollouts(decide=self.decide, finish=teacher.finish)
        else:
            self._has_values = False
            self._recorded = uno_env.load_arrays(_file_of(settings), inputs=policy.inputs)
            is_wanted = np.isin(self._recorded["agent"], settings.agents) | (not settings.agents)
            is_held_out = self._recorded["game"] % HELD_OUT == HELD_OUT - 1
            self._rows = np.flatnonzero(is_wanted & ~is_held_out)
            self._held_out = np.flatnonzero(is_wanted & is_held_out)
            if not len(self._rows):
                raise InputError(f"{settings.records} has no unforced decision to learn from")

    def decide(self, turn: Turn) -> dict[str, Array]:
        logits, value = turn.policy.evaluate(turn.inputs, turn.mask)
        if (labels := np.asarray(self._ask(turn.view), np.float32)).shape != turn.mask.shape:
            raise InputError(f"the teacher must answer in the shape {turn.mask.shape}, not {labels.shape}")
        return {"action": turn.sample(logits)["action"], "value": value, "labels": labels}

    def update(self) -> dict[str, float]:
        settings, rate, steps = self.settings, self.rate, []
        for batch in self._labelled() if settings.teacher else self._sampled_records():
            logits, value = self.policy.forward(batch.inputs, batch.mask)
            imitation = self.value_loss(logits, batch) if self._has_values else _cross_entropy(logits, batch)
            error = (value.reshape(-1) - batch.target).square().mean()
            self.gradient_step(self.optimizer, imitation + settings.value_weight * error, rate)
            agreement = _agreement(logits, batch)
            steps.append({"loss/imitation": imitation, "loss/value": error, "agreement": agreement})
        return mean_metrics(steps) | (self.rollouts.metrics if settings.teacher else self._held_out_metrics())

    def value_loss(self, logits: Tensor, batch: Minibatch) -> Tensor:
        """It fits the differences between a decision's moves. Those without a value become unlikely."""
        has_value, gap = ~batch.labels.isnan() & batch.mask, self.settings.gap
        errors = torch.where(has_value, gap * logits - batch.labels.nan_to_num(), 0)
        mean = errors.sum(1, keepdim=True) / has_value.sum(1, keepdim=True).clamp(min=1)
        centred = has_value * (errors - mean)
        misfit = torch.nn.functional.huber_loss(centred, torch.zeros_like(centred), "none", HUBER_DELTA)
        astray = (MaskedCategorical(logits, batch.mask).probabilities * ~has_value).sum(1) * has_value.any(1)
        return (misfit.sum(1) / gap - (1 - astray).clamp(min=1e-6).log()).mean()

    def _labelled(self) -> Iterator[Minibatch]:
        played = self.rollouts.collect()
        played["target"] = played["value"] + played.advantages(1, VALUE_LAMBDA)
        return self.rollouts.minibatches(played)

    def _sampled_records(self) -> Iterator[Minibatch]:
        settings = self.settings
        self.policy.network.train()
        for _ in range(settings.rollout // settings.minibatch):
            self.steps += settings.minibatch
            yield self._recorded_batch(self.rng.choice(self._rows, self.group.share(settings.minibatch)))

    def _recorded_batch(self, rows: Array) -> Minibatch:
        columns = [self._recorded[name][rows] for name in ("inputs", "action_mask", "action", "outcome")]
        inputs, mask, action, target = to_device(columns, self.device)
        labels = torch.nn.functional.one_hot(action, mask.shape[1]).float()
        return Minibatch(inputs=inputs, mask=mask, labels=labels, target=target)

    @torch.no_grad()
    def _held_out_metrics(self) -> dict[str, Any]:
        if not len(self._held_out):
            return {}
        batch = self._recorded_batch(self.rng.choice(self._held_out, self.settings.minibatch))
        self.policy.network.eval()
        return {"agreement/held_out": _agreement(self.policy.forward(batch.inputs, batch.mask)[0], batch)}

    @classmethod
    def check(cls, config: Config) -> None:
        super().check(config)
        if teacher := cls.settings_of(config).teacher:
            with within("learner", "teacher"):
                agent = names.load_player(teacher, 0)
                for game in config.games_to_check():
                    agent.check(game)
        elif config.vary:
            raise InputError("cannot go with `learner.records`, whose games are played already", ("vary",))
        else:
            with within("learner"):
                _check_records(cls.settings_of(config), config.load_game())

    @classmethod
    def fixed(cls, config: Config) -> dict[str, Any]:
        return super().fixed(config) | {"learner.teacher": bool(cls.settings_of(config).teacher)}


def _cross_entropy(logits: Tensor, batch: Minibatch) -> Tensor:
    return -(batch.labels * batch.mask * MaskedCategorical(logits, batch.mask).logs).sum(1).mean()


def _agreement(logits: Tensor, batch: Minibatch) -> Tensor:
    labels = batch.labels.nan_to_num(-torch.inf)
    chosen = MaskedCategorical(logits, batch.mask).logs.argmax(1, keepdim=True)
    return (labels.gather(1, chosen)[:, 0] == labels.amax(1)).float().mean()


def _file_of(settings: ImitationSettings) -> Path:
    return records_file(user_path(settings.records or ""))


def _check_records(settings: ImitationSettings, game: uno_env.Game) -> None:
    with within("records"):
        records = [record for _, _, record in numbered_records(_file_of(settings))]
        if not records:
            raise InputError(f"{settings.records} holds no record")
        theirs = load_stored_game(records[0].game, records[0].options)
        if (theirs.id, theirs.options_of_play) != (game.id, game.options_of_play):
            raise InputError(f"{settings.records} has games of {theirs!r}, and the config's is {game!r}")
    labels = sorted({label for record in records for label in record.agents or []})
    if unknown := [label for label in settings.agents if label not in labels]:
        raise InputError(f"no record has {brief(unknown[0])}; {suggestion(unknown[0], labels)}", ("agents",))
