"""Metrics as learners and callbacks give them: numbers, or arrays and tensors of one number, by name."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Any

import numpy as np
import torch

from uno_env.inputs.checks import InputError, brief


def numbers_in(metrics: Any) -> dict[str, float]:
    """Whatever else it holds or is, is left out."""
    numbers = {}
    for name, value in metrics.items() if isinstance(metrics, Mapping) else ():
        is_one = isinstance(value, np.ndarray | np.generic | torch.Tensor) and math.prod(value.shape) == 1
        if isinstance(name, str) and isinstance(number := value.item() if is_one else value, int | float):
            numbers[name] = float(number)
    return numbers


def checked_metrics(metrics: Any) -> dict[str, float]:
    if not isinstance(metrics, Mapping):
        raise InputError(f"a learner's `update` must return a dict of metrics, not {brief(metrics)}")
    numbers = numbers_in(metrics)
    if others := [name for name in metrics if name not in numbers]:
        raise InputError(f"metric {brief(others[0])} must be one number, not {brief(metrics[others[0]])}")
    return numbers


def mean_metrics(steps: Iterable[Mapping[str, Any]]) -> dict[str, float]:
    """Each metric's mean over the gradient steps that have it."""
    values = defaultdict(list)
    for step in steps:
        for name, number in checked_metrics(step).items():
            values[name].append(number)
    return {name: fmean(numbers) for name, numbers in values.items()}
