"""Other trainers, and exporting."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest

import agents
import uno_env
from agents.pretrained import files_of
from examples.export_onnx import export
from tests.agents.networks.test_cards import agent_for
from tests.commands import ENVIRONMENT, ROOT, TINY, on_loopback_alone, run
from training.puzzles.make import make_set
from training.train import train

pytestmark = pytest.mark.slow


def test_the_recurrent_example_improves_and_enters_a_tournament(tmp_path):
    example, folder = ROOT / "examples/recurrent.py", tmp_path / "gru"
    subprocess.run([sys.executable, example, folder], env=ENVIRONMENT, check=True)
    done = run(
        "tournament",
        f"gru={folder}(network={example}:Policy)",
        "random",
        "--games",
        "2000",
        "--out",
        tmp_path / "out",
    )
    assert done.returncode == 0, done.stderr
    best = json.loads((tmp_path / "out/summary.json").read_text())["agents"][0]
    assert best["name"] == "gru" and best["low"] > 0.6


def test_the_rllib_example_improves():
    command = on_loopback_alone([ROOT / ".venv-trainers/bin/python", ROOT / "examples/rllib_masked.py"])
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr[-3000:]  # an illegal move would raise
    before, after = (float(re.search(rf"{when}: ([\d.]+)%", done.stdout)[1]) for when in ("before", "after"))
    assert after > before + 5


@pytest.mark.parametrize("example", ["tianshou_dqn", "torchrl_ppo"])
def test_another_trainer_learns_and_enters_a_tournament(tmp_path, example):
    command = [ROOT / ".venv-trainers/bin/python", ROOT / f"examples/{example}.py"]
    done = subprocess.run(command, cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr[-3000:]  # an illegal move would raise
    (summary,) = tmp_path.glob("results/tournaments/*/summary.json")
    best = json.loads(summary.read_text())["agents"][0]
    assert example.startswith(best["name"]) and best["low"] > 0.6


@pytest.mark.parametrize(("name", "kind"), [("AllHandsCritic", "cards"), ("GuessingHead", "symmetric")])
def test_a_loss_that_sees_the_hidden_cards_is_learnt_from(tmp_path, name, kind):
    settings = {"ppo.extra_loss": f"{ROOT}/examples/losses.py:{name}", "network.kind": kind}
    assert train(TINY, tmp_path, settings=settings, progress=False).metrics[-1]["loss/extra"] > 0


def test_grpo_takes_real_steps_with_a_small_public_model(tmp_path):
    made = make_set(uno_env.load_game("casual", hand_size=3), "few", scored=2, practice=4, worlds=256)
    (tmp_path / "few.json").write_text(made.text())
    words = [ROOT / "examples/grpo.py", "--puzzles", "few.json", "--steps", "2", "--out", "out"]
    done = subprocess.run(
        [ROOT / ".venv-trainers/bin/python", *words],
        cwd=tmp_path,
        env=ENVIRONMENT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    assert len(re.findall(r"(?m)^(?:before|after): [\d.]+ \(", done.stdout)) == 2
    log = json.loads((tmp_path / "out/model/checkpoint-2/trainer_state.json").read_text())["log_history"]
    assert len(log) == 2 and all(-1 < step["reward"] <= 0 for step in log)


def test_torchrls_gym_env_makes_ours():
    code = "from torchrl.envs import GymEnv; print(len(GymEnv('uno_env:uno/flip-v0').rollout(1)))"
    assert subprocess.check_output([ROOT / ".venv-trainers/bin/python", "-c", code], text=True).endswith(
        "1\n"
    )


@pytest.mark.parametrize(
    "file",
    [
        files_of("pretrained-v0")["flip_2p"],
        files_of("pretrained-v0")["your_call_2p"],
        ROOT / "agents/pretrained/v1/your_call.safetensors",
        ROOT / "tests/frozen/format_1/sb3.safetensors",
        ROOT / "tests/frozen/format_2/cards.safetensors",
        None,
    ],
    ids=lambda file: file.stem if file else "a new network for Flip",
)
def test_an_exported_network_makes_the_same_moves_at_any_batch_size(tmp_path, file):
    import onnxruntime

    agent = agents.load(file, temperature=0, hedge=0) if file else agent_for(uno_env.load_game("flip"))
    export(agent, tmp_path / "policy.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "policy.onnx")
    for games in (1, 7, 1000):
        batch = uno_env.batch(agent.game, games=games)
        batch.reset()
        for _ in range(25):
            step = batch.step(batch.random_actions())
        logits, value = session.run(None, {"observation": step.observation, "action_mask": step.action_mask})
        assert logits.argmax(axis=1).tolist() == agent.act(batch.view()).tolist()
        assert np.allclose(value, agent.assess(batch.view()).value, atol=1e-4)
