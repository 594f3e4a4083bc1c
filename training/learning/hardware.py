"""The device and the precision that a run can have."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from uno_env.inputs.checks import InputError, brief


def find_device(name: str) -> torch.device:
    kind, _, number = name.partition(":")
    if kind not in ("cpu", "cuda", "mps") or not (number.isdecimal() or name == kind):
        raise InputError(f"must be cpu, cuda, cuda:N or mps, not {brief(name)}", ("device",))
    found = {"cpu": 1, "cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available())}[kind]
    if int(number or 0) >= found:
        problem = f"{name} is not available: torch {torch.__version__} finds {found} {kind} devices here"
        raise InputError(f"{problem}; use `device: cpu`", ("device",))
    return torch.device(name)


def has_bfloat16(device: torch.device) -> bool:
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch's generators for the CPU and for `device`, and hand the caller's back afterwards."""
    module = torch.get_device_module(device)
    others = [] if device.type == "cpu" else [device]
    before = torch.get_rng_state(), [module.get_rng_state(one) for one in others]
    torch.default_generator.manual_seed(seed)
    for one in others:
        module.set_rng_state(torch.Generator(one).manual_seed(seed).get_state(), one)
    try:
        yield
    finally:
        torch.set_rng_state(before[0])
        for one, state in zip(others, before[1], strict=True):
            module.set_rng_state(state, one)
