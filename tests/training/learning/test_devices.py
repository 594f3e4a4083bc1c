"""The path that a GPU takes, as far as a CPU can show it: threads, the pipeline, fake tensors and compiling."""

import copy
import sys
from contextlib import nullcontext

import numpy as np
import pytest
import torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.utils._python_dispatch import TorchDispatchMode

from agents.networks.transfers import from_device, to_device
from benchmarks import gpu
from tests.commands import TINY
from tests.training.configs import config_of
from training.learning.checkpoints import pack, unpack
from training.learning.workers import start_learner
from training.train import train
from uno_env import InputError

FLIP = TINY | {"game": {"name": "flip"}}
ON_THREADS = TINY["ppo"] | {"games": 512, "rollout": 2048}


def weights_after(updates, learner):
    for _ in range(updates):
        learner.advance()
    return torch.nn.utils.parameters_to_vector(learner.policy.network.parameters())


def test_threads_change_no_decision():
    one, three = (
        start_learner(config_of(**FLIP | {"ppo": ON_THREADS, "threads": threads})).rollouts.collect()
        for threads in (1, 3)
    )
    assert list(one) == list(three) and all(np.array_equal(one[name], three[name]) for name in one)


@pytest.mark.parametrize("game", ["flip", "your_call"])
def test_a_pipeline_plays_by_the_weights_of_one_roll_out_before_and_resumes_exactly(game):
    config = config_of(**TINY | {"game": {"name": game}, "ppo": TINY["ppo"] | {"pipeline": 3}})
    learner, valued_by = start_learner(config), []
    for played in learner.rollouts.collect_each():
        valued_by.append(learner.policy.with_network(copy.deepcopy(learner.policy.network), 1, 0))
        newest = {name: array[-5:] for name, array in played.items()}
        _, value = valued_by[max(len(valued_by) - 2, 0)].evaluate(newest["inputs"], newest["mask"])
        assert value == pytest.approx(newest["value"], abs=1e-5)
        for weight in learner.policy.network.parameters():
            weight.data += 0.01
    assert len(valued_by) == 3 and learner.steps >= 3 * config.ppo.rollout

    learner.advance()
    resumed = start_learner(config, fresh=False)
    resumed.load_state_dict(unpack(pack(learner.state_dict()))[0])
    assert torch.equal(weights_after(1, learner), weights_after(1, resumed))


def test_a_pipeline_needs_one_worker():
    with pytest.raises(InputError, match="must be 1 with several workers"):
        config_of(**FLIP | {"workers": 2, "ppo": {"pipeline": 2}})


class Transfers(TorchDispatchMode):
    """Notes every copy between devices, and keeps the bytes that last left the CPU."""

    def __init__(self):
        super().__init__()
        self.sources, self.sent = [], None

    def __torch_dispatch__(self, operation, types, arguments=(), settings=None):
        result = operation(*arguments, **settings or {})
        if operation is torch.ops.aten._to_copy.default and result.device != arguments[0].device:
            self.sources.append(arguments[0].device.type)
            self.sent = arguments[0]
        return result


def test_arrays_of_any_types_go_to_a_device_in_one_transfer():
    arrays = [np.array([[True, False, True]]), np.arange(6, dtype=np.float32).reshape(3, 2).T, np.arange(3)]
    with Transfers() as transfers:
        tensors = to_device(arrays, torch.device("meta"))
    assert transfers.sources == ["cpu"]
    for array, tensor in zip(arrays, tensors, strict=True):
        sent = transfers.sent.view(tensor.dtype).as_strided(
            tensor.shape, tensor.stride(), tensor.storage_offset()
        )
        assert np.array_equal(from_device([sent])[0], array)


@pytest.mark.parametrize("game", ["flip", "your_call"])
@pytest.mark.parametrize("algorithm", ["ppo", "dmc", "nfsp"])
def test_no_minibatch_waits_for_the_device(game, algorithm, monkeypatch):
    """A fake tensor has no values to read, and refuses to meet a tensor of another device."""
    sizes = {"games": 32, "rollout": 512, "minibatch": 256}
    config = config_of(
        game={"name": game}, algorithm=algorithm, **{"ppo" if algorithm == "ppo" else "learner": sizes}
    )
    rollouts = start_learner(config).rollouts
    played, rollouts.collect = rollouts.collect(), lambda: played
    monkeypatch.setattr("training.algorithms.batched.Rollouts", lambda *_, **__: rollouts)
    monkeypatch.setattr("training.learning.hardware.find_device", lambda name: torch.device("meta"))
    monkeypatch.setattr("training.learning.hardware.seeded", lambda seed, device: nullcontext())
    monkeypatch.setattr(sys.modules["torch.optim.adam"], "_device_dtype_check_for_fused", lambda weight: None)
    # These two come between minibatches.
    monkeypatch.setattr(f"training.algorithms.{algorithm}.mean_metrics", lambda steps: {"steps": steps})
    monkeypatch.setattr("training.learning.soap._eigenvectors", torch.empty_like)

    learner = rollouts._learner = start_learner(config)
    with FakeTensorMode(allow_non_fake_inputs=True), Transfers() as transfers:
        steps = learner.update()["steps"]
    assert len(steps) == 2 and all(term.device.type == "meta" for term in steps[-1].values())
    assert transfers.sources == ["cpu"] * (3 if algorithm == "nfsp" else 1)  # it samples its reservoir twice


@pytest.mark.slow
@pytest.mark.parametrize("game", ["flip", "your_call"])
def test_the_compiled_module_agrees_with_the_kernels(game):
    assert gpu.disagreement(game, "cpu") < gpu.TOLERANCE


@pytest.mark.slow
def test_the_gpu_config_learns_and_resumes_on_a_cpu_in_one_graph(tmp_path):
    sizes = {"ppo.games": 128, "ppo.rollout": 4096, "ppo.minibatch": 1024, "ppo.warmup": 20_000, "threads": 2}
    settings = sizes | {"device": "cpu", "steps": 100_000, "evaluation.final_games": 1000}
    torch._dynamo.reset()
    torch._dynamo.utils.counters.clear()
    result = train("flip_gpu", tmp_path, settings=settings, progress=False)
    counters = torch._dynamo.utils.counters
    assert counters["stats"]["unique_graphs"] == 1 and not counters["graph_break"]
    assert result.summary["win_rates"]["random"]["low"] > 0.6
    assert gpu.resumes("flip_gpu", **sizes, device="cpu")
