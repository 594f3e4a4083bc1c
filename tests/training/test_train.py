import csv
import json
import os
import pty
import subprocess
import sys

import numpy as np
import pytest
import torch
import yaml
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import agents
import training
from tests.commands import ENVIRONMENT, ROOT, TINY, assert_refused, run
from training.runs.launch import load_config
from training.train import train

OWN_CODE = """
import numpy as np, torch

class Net(torch.nn.Module):
    def __init__(self, game, input_shape, hidden):
        super().__init__()
        size = int(np.prod(input_shape))
        self.layers = torch.nn.Sequential(torch.nn.Linear(size, hidden), torch.nn.Dropout(0.1), torch.nn.Linear(hidden, game.action_count + 1))

    def forward(self, observation, action_mask):
        out = self.layers(observation.float().flatten(1))
        return out[:, :-1], out[:, -1]

class Wrong(Net):
    def forward(self, observation, action_mask):
        return super().forward(observation, action_mask)[0]

def with_torch(transitions):
    return (torch.eye(len(transitions.reward)) @ torch.tensor(transitions.reward)).numpy()

class TorchBot:
    def act(self, view):
        return (torch.tensor(view.action_mask).float() @ torch.eye(83)).numpy().argmax(axis=1)

def encode(view):
    return np.concatenate([view.observation[:, :58], view.history[:, -4:].reshape(len(view), -1) / 255], axis=1)

def shed(transitions):
    sizes = transitions.layout["hand_sizes"]
    before, after = sizes.read(transitions.observation)[:, 0], sizes.read(transitions.next_observation)[:, 0]
    assert ((after == 0) == (transitions.reward > 0)).all()
    return transitions.reward + 100 * (before.astype(float) - after)
"""


@pytest.fixture
def code(tmp_path):
    (tmp_path / "own.py").write_text(OWN_CODE)
    return tmp_path / "own.py"


def test_the_command_writes_the_run_folder(tmp_path):
    (tmp_path / "мой опыт.yaml").write_text(yaml.dump(TINY), encoding="utf-8")
    done = run("train", "мой опыт.yaml", "--set", "steps=6e3", "--set", "game.players=3", cwd=tmp_path)
    (folder,) = (tmp_path / "results/runs").glob("мой опыт-*")
    assert done.returncode == 0 and folder.name in done.stdout and "against heuristic" in done.stdout
    assert "\x1b" not in done.stdout and "training.tournament --game casual --set players=3" in done.stdout

    summary = json.loads((folder / "summary.json").read_text())
    assert 6000 <= summary["steps"] < 7500 and summary["seconds"] > 0
    for name, rate in summary["win_rates"].items():
        again = training.win_rate(folder, name, "casual", 40, players=3)
        assert [rate[key] for key in ("win_rate", "low", "high", "games")] == [
            again.win_rate,
            again.low,
            again.high,
            42,
        ]
    assert yaml.safe_load((folder / "config.yaml").read_text())["ppo"]["clip"] == 0.2
    rows = [
        row
        for row in csv.DictReader((folder / "metrics.csv").read_text().splitlines())
        if row["win_rate/random"]
    ]
    logged = EventAccumulator(str(folder)).Reload().Scalars("win_rate/random")
    assert [event.step for event in logged] == [int(row["steps"]) for row in rows] and len(rows) == 3
    assert (folder / "win_rate.png").read_bytes().startswith(b"\x89PNG")
    assert agents.load(folder / "best.safetensors").game.players == 3


@pytest.mark.slow
def test_a_terminal_gets_a_live_display(tmp_path):
    (tmp_path / "tiny.yaml").write_text(yaml.dump(TINY))
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "training.train", "tiny.yaml"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=theirs, env=ENVIRONMENT | {"TERM": "xterm"}):
        os.close(theirs)
        shown = b""
        while b"To try next" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert "━".encode() in shown and b" left" in shown and b"\x1b[" in shown


@pytest.mark.parametrize("file", sorted((ROOT / "configs").glob("*_*.yaml")), ids=lambda file: file.stem)
def test_every_shipped_config_is_valid_by_path_and_by_name(file, beside_flip_start):
    assert load_config(file, None, here=False) == load_config(file.stem, None, here=False)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ppo.learning_rte": 1}, "ppo.learning_rte: unknown key; did you mean 'learning_rate'"),
        ({"stpes": 1}, "did you mean 'steps'"),
        ({"game.player": 3}, "game.player: unknown key; did you mean 'players'"),
        ({"game.name": "flop"}, "game.name: unknown game 'flop'"),
        ({"steps": 1.5}, "steps: should be a valid integer"),
        ({"steps": True}, "steps: must be a number"),
        ({"ppo.learning_rate": float("nan")}, "ppo.learning_rate"),
        ({"ppo.minibatch": 4096}, "more than ppo.rollout"),
        ({"opponents": {"self": 0}}, "needs a weight above 0"),
        ({"opponents.heurstic": 1}, "did you mean 'heuristic'"),
        ({"game.name": "flip", "evaluation.opponents": ["rlcard"]}, "only the classic deck"),
        ({"game.name": "your_call", "network.kind": "symmetric"}, "needs `kind: lines`"),
        ({"network.kind": "symetric"}, "did you mean 'symmetric'"),
        ({"network.weights": "nothing"}, "network.weights: no such file"),
        ({"shaping": "nothing.py:shape"}, "shaping: no such file"),
        ({"device": "tpu"}, "must be cpu, cuda"),
        ({"device": "cuda:99"}, "cuda:99 is not available"),
        ({"algorithm": "sb3", "workers": 2}, "must be 1"),
        ({"ppo.rollout": 1e12}, "ppo.rollout: the run needs about .* GB"),
        ({"algorithm": "sb3", "ppo.pull": 1}, "ppo.pull: must be 0"),
        ({"network.hedge": 0.3}, "network.hedge: must be 0, since casual has no guess"),
        (
            {"algorithm": "sb3", "ppo.games": 25, "ppo.rollout": 1025},
            "ppo.minibatch: leaves a last minibatch of one",
        ),
        ({"network.weights": "pretrained-v0", "game.players": 3}, "pretrained-v0 has no network for"),
        ({"network.encoder": "idea.py:encode"}, "network.kind: `cards` takes no encoder, so say which"),
        ({"network.weights": "pretrained"}, "The file's network is .*'width': 128"),
        ({"format": 4}, "reads formats 1 to 3"),
    ],
)
def test_all_of_a_config_is_checked_before_a_folder_is_made(tmp_path, settings, message):
    with pytest.raises(ValueError, match=message):
        train(TINY, tmp_path / "run", settings=settings)
    assert not (tmp_path / "run").exists()


@pytest.mark.skipif(torch.backends.mps.is_available(), reason="this machine has it")
def test_a_missing_device_is_named():
    with pytest.raises(ValueError, match="mps is not available"):
        train(TINY, settings={"device": "mps"})


def test_a_mistake_is_a_line_with_status_2(tmp_path):
    (tmp_path / "a.yaml").write_text("game: flip\nppo:\n  entrpy: 1\n")
    assert_refused(run("train", tmp_path / "a.yaml"), "a.yaml, line 3", "'entropy'")
    assert_refused(run("train", "flip_pop"), "did you mean 'flip_ppo'")
    assert_refused(run("train"), "--resume")


def test_the_function_takes_a_callback_and_touches_no_global_state(tmp_path):
    seen, before = [], (torch.get_rng_state(), torch.get_num_threads())

    def callback(metrics, agent):
        seen.append(metrics["steps"])
        return len(seen) < 3

    result = train(TINY, tmp_path, callback=callback, progress=False)
    assert len(seen) == 3 and result.summary["steps"] == seen[-1] == result.metrics[-1]["steps"]
    assert torch.equal(before[0], torch.get_rng_state()) and before[1] == torch.get_num_threads()


@pytest.mark.parametrize("algorithm", ["ppo", "sb3"])
def test_a_run_can_start_from_weights(tmp_path, algorithm):
    config = TINY | {"algorithm": algorithm, "steps": 1}
    first = train(config, tmp_path / "a", progress=False).agent
    settings = {"network.weights": str(tmp_path / "a"), "seed": 1, "ppo.learning_rate": 1e-12}
    second = train(config, tmp_path / "b", settings=settings, progress=False).agent
    torch.testing.assert_close(second.network.state_dict(), first.network.state_dict())
    with pytest.raises(ValueError, match="do not fit"):
        train(config, tmp_path / "c", settings=settings | {"network.width": 96})


def test_a_users_network_and_encoder_train_and_load_again_when_named(tmp_path, code):
    network = {"kind": f"{code}:Net", "parameters": {"hidden": 5}, "encoder": f"{code}:encode"}
    result = train(TINY | {"network": network}, tmp_path / "run", progress=False)
    assert result.agent.network.layers[0].weight.shape == (5, 74)
    with pytest.raises(ValueError, match=f"network={code}:Net, encoder={code}:encode"):
        agents.load(result.folder)
    name = f"{result.folder}(network={code}:Net, encoder={code}:encode)"
    assert (
        training.win_rate(name, "random", "casual", 40).win_rate
        == result.summary["win_rates"]["random"]["win_rate"]
    )
    with pytest.raises(ValueError, match=r"must map \(observation, action_mask\) to \(logits, value\)"):
        train(TINY | {"network": network | {"kind": f"{code}:Wrong"}})


@pytest.mark.parametrize("algorithm", ["ppo", "sb3"])
def test_shaping_reaches_the_learner_but_not_the_win_rates(tmp_path, code, algorithm):
    settings = {"algorithm": algorithm, "shaping": f"{code}:shed", "network.encoder": f"{code}:encode"}
    settings["network.kind"] = {"ppo": "mlp", "sb3": "auto"}[algorithm]
    result = train(TINY, tmp_path / "run", settings=settings, progress=False)
    assert np.mean([row["loss/value"] for row in result.metrics[1:]]) > 1000
    assert (
        result.summary["win_rates"]["random"]["win_rate"]
        == training.win_rate(result.agent, "random", "casual", 40).win_rate
    )


@pytest.mark.parametrize(("format_", "kind"), [(1, "symmetric"), (2, "cards")])
def test_a_run_can_start_from_the_shipped_weights(tmp_path, format_, kind):
    settings = {"game": {"name": "flip", "stacking": True}, "network": {"weights": "pretrained"}, "steps": 1}
    first = train(TINY | settings | {"format": format_}, tmp_path, progress=False).metrics[0]
    assert first["win_rate/random"] > 0.7 and agents.load(tmp_path).architecture["kind"] == kind


def test_bfloat16_covers_the_learners_network_alone(tmp_path, code):
    settings = {
        "precision": "bfloat16",
        "network": {"kind": "mlp"},
        "steps": 1,
        "opponents": {"self": 1, f"{code}:TorchBot": 1},
    }
    result = train(TINY | settings | {"shaping": f"{code}:with_torch"}, tmp_path / "run", progress=False)
    assert result.summary["steps"] > 1000
