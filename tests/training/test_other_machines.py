"""Windows, macOS and GPUs, as far as they can be simulated."""

import signal
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import mslex
import pytest
import torch

from tests.commands import TINY
from training.console.commands import resume_command
from training.jobs import ray_pool
from training.learning import hardware
from training.tournament import tournament
from training.train import train


def test_on_windows_commands_are_quoted_for_cmd(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    folder = r"C:\Users\Ann & Bob\run (1)"
    command = resume_command("train", Path(folder))
    assert command == f'python -m training.train --resume "{folder}"' and mslex.split(command)[-1] == folder


def test_a_clock_that_has_not_ticked_divides_nothing_by_zero(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(time, "perf_counter", lambda: 1.0)
    train(TINY | {"steps": 1}, tmp_path / "run")
    tournament(["heuristic", "random"], games=2, out=tmp_path / "played")
    assert "100%" in capsys.readouterr().out


@pytest.mark.parametrize(("native", "expected"), [(False, False), (True, True)])
def test_a_gpu_that_only_emulates_bfloat16_trains_in_float32(monkeypatch, native, expected):
    monkeypatch.setattr(
        torch.cuda, "is_bf16_supported", lambda including_emulation=True: native or including_emulation
    )
    assert hardware.has_bfloat16(torch.device("cuda")) == expected


def test_the_seed_reaches_a_gpus_generator_which_is_then_handed_back(monkeypatch):
    states, on_the_cpu = ["the caller's"], torch.Generator
    monkeypatch.setattr(torch, "Generator", lambda device: on_the_cpu())
    monkeypatch.setattr(torch.cuda, "get_rng_state", lambda device: states[-1])
    monkeypatch.setattr(torch.cuda, "set_rng_state", lambda state, device: states.append(state))
    with hardware.seeded(5, torch.device("cuda")):
        assert torch.equal(states[-1], on_the_cpu().manual_seed(5).get_state())
    assert states[-1] == "the caller's"


def test_ray_leaves_sigterm_to_us_and_is_told_what_a_job_needs(monkeypatch):
    asked = []
    ray = SimpleNamespace(
        is_initialized=bool,
        put=repr,
        init=lambda **_: signal.signal(signal.SIGTERM, print),
        cluster_resources=lambda: {"CPU": 20},
        nodes=lambda: [{"Alive": True, "Resources": node} for node in ({"CPU": 16}, {"CPU": 4, "GPU": 1})],
        remote=lambda **needs: (
            asked.append(needs)
            or (lambda job: SimpleNamespace(remote=lambda *_: SimpleNamespace(future=object)))
        ),
    )
    monkeypatch.setitem(sys.modules, "ray", ray)
    before = signal.getsignal(signal.SIGTERM)
    pool = ray_pool.RayPool("auto", [])
    assert signal.getsignal(signal.SIGTERM) == before
    for needs in ({}, {"cores": 8}, {"cores": 8, "gpus": 2}):
        pool.submit(print, **needs)
    assert [(job["num_cpus"], job["num_gpus"]) for job in asked] == [(1, 0), (8, 0), (4, 1)]
