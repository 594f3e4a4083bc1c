"""Checks training on a GPU, and times it beside two cores: `python -m benchmarks.gpu`."""

import copy
import tempfile
from itertools import product
from typing import Any

import torch

import uno_env
from agents.networks import NetworkAgent
from agents.networks.transfers import to_device
from benchmarks import processes
from benchmarks.results import markdown_table, write_page
from training.learning.hardware import find_device
from training.learning.policies import new_policy
from training.runs.launch import load_config
from training.train import resume, train

GOAL, TOLERANCE = 0.85, 1e-3
LEARNERS = list(product(("flip", "your_call"), ("ppo", "mmd", "dmc", "nfsp")))
BRIEFLY = {"games": 20, "final_games": 20}


def _outputs_and_gradients(agent: NetworkAgent, view: uno_env.View, compiled: bool) -> list[torch.Tensor]:
    weights = list(agent.network.parameters())
    inputs, mask = to_device([agent.inputs(view), view.action_mask], weights[0].device)
    logits, value = (torch.compile(agent.forward) if compiled else agent.forward)(inputs, mask)
    loss = (logits * mask).sin().mean() + value.sin().mean()
    return [tensor.detach().cpu() for tensor in (logits * mask, value, *torch.autograd.grad(loss, weights))]


def disagreement(game: str, device: str) -> float:
    """The largest error of the compiled module on `device` against the CPU's way, relative to its tensor."""
    agent = new_policy(load_config({"game": game}, None)[0], fresh=True)
    moved = agent.with_network(copy.deepcopy(agent.network).to(device), 0, 0)
    batch = uno_env.batch(game, games=1024)
    batch.reset()
    for _ in range(40):
        batch.step(batch.random_actions())
    expected = _outputs_and_gradients(agent, batch.view(), compiled=False)
    found = _outputs_and_gradients(moved, batch.view(), compiled=True)
    return max(float((a - b).abs().max() / a.abs().max()) for a, b in zip(expected, found, strict=True))


def resumes(config: Any, **settings: Any) -> bool:
    """Whether a run that is stopped after one update goes on from there."""
    with tempfile.TemporaryDirectory() as out:
        settings |= {"evaluation": BRIEFLY}
        first = train(config, out, settings=settings, callback=lambda *_: False, progress=False)
        second = resume(out, callback=lambda *_: False, progress=False)
    return 0 < first.summary["steps"] < second.summary["steps"]


def _row(name: str, run: processes.Run) -> list[str]:
    seconds, final = run.seconds_to("heuristic", GOAL), run.summary["win_rates"]["heuristic"]["win_rate"]
    return [f"`{name}`", f"{run.rate:,.0f}", f"{seconds:.0f} s" if seconds else "never", f"{final:.1%}"]


def main() -> None:
    device = find_device("cuda")
    errors = {game: disagreement(game, "cuda") for game in ("flip", "classic", "your_call")}
    assert max(errors.values()) < TOLERANCE, errors
    assert resumes("flip_gpu")
    for game, algorithm in LEARNERS:
        assert resumes({"game": game, "algorithm": algorithm}, device="cuda"), (game, algorithm)
    runs = {name: processes.train(name, evaluation__every=500_000) for name in ("flip_gpu", "flip_ppo")}
    write_page(
        "gpu",
        "Training on a GPU",
        f"The GPU is an {torch.cuda.get_device_name(device)}. Its outputs and gradients differ from the CPU's by at most {max(errors.values()):.0e} of each tensor's largest entry, and `ppo`, `mmd`, `dmc` and `nfsp` resume on it. `flip_ppo` uses two cores of the same machine. The time runs to the first evaluation that reaches {GOAL:.0%} against `heuristic`, and includes evaluations and `torch.compile`.",
        markdown_table(
            ["config", "decisions a second", f"time to {GOAL:.0%}", "final win rate"],
            [_row(name, run) for name, run in runs.items()],
        ),
    )


if __name__ == "__main__":
    main()
