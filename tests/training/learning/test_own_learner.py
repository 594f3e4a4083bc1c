"""A researcher's own learner, loss term and metrics."""

import csv
import json

import numpy as np
import pytest
import torch
import yaml
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import agents
import training
import uno_env
from tests.commands import ROOT, TINY, TINY_WITHOUT_PPO, assert_refused, run
from tests.training.configs import config_of
from training.learning.checkpoints import pack, unpack
from training.learning.workers import start_learner
from training.rollouts.trajectories import LAST
from training.sweep import sweep
from training.train import resume, train

IDEA = """
import torch, training

class Reinforce(training.Learner):
    data_parallel = True

    class Settings(training.Learner.Settings):
        rate: float = 0.01
        label: str = "mine"

    def __init__(self, config, policy, group):
        super().__init__(config, policy, group)
        self.optimizer = torch.optim.Adam(policy.network.parameters(), self.settings.rate)
        self.decay = torch.optim.lr_scheduler.ExponentialLR(self.optimizer, 0.9)
        self.baseline = torch.nn.Linear(1, 1)
        self.rollouts = training.Rollouts(self, games=32, size=512, minibatch=256)

    def update(self):
        played = self.rollouts.collect()
        played["advantage"] = played.advantages(1, 0.9)
        for batch in self.rollouts.minibatches(played):
            logits, _ = self.policy.forward(batch.inputs, batch.mask)
            chosen = logits.log_softmax(1).gather(1, batch.action[:, None])[:, 0]
            loss = -(chosen * (batch.advantage + 0.1 * torch.randn(()))).mean()
            self.descend(self.optimizer, loss)
        self.decay.step()
        return {"loss": loss, "=rate": self.optimizer.param_groups[0]["lr"]}

class Idle(training.Learner):
    def update(self):
        return {}

class Wordy(Reinforce):
    def update(self):
        return super().update() | {"note": "fine"}

class Usurper(Reinforce):
    def update(self):
        return super().update() | {"win_rate/random": 1}

class Unfinished(training.Learner):
    pass

class Stranger:
    pass

def calm(batch, policy, value):
    return 50 * value.square().mean(), {"value/size": value.abs().mean()}

def per_row(batch, policy, value):
    return value

class Peek(torch.nn.Module):
    fields = ["full_state"]

    def __init__(self, agent):
        super().__init__()
        self.guess = torch.nn.Linear(agent.game.state_layout.size, 1)

    def forward(self, batch, policy, value):
        return (self.guess(batch.full_state.float() / 50)[:, 0] - batch.target).square().mean()

def misspelt(batch, policy, value):
    pass

misspelt.fields = ["ful_state"]
"""
SMALL = TINY_WITHOUT_PPO | {"steps": 3000}


@pytest.fixture
def idea(tmp_path):
    (tmp_path / "idea.py").write_text(IDEA)
    return tmp_path / "idea.py"


def rows_of(file):
    return list(csv.DictReader(file.read_text().splitlines()))


def test_a_learner_gets_its_settings_and_its_metrics_are_logged(tmp_path, idea):
    config = SMALL | {"algorithm": f"{idea}:Reinforce", "learner": {"rate": "2e-2"}}
    result = train(config, tmp_path / "run", progress=False)
    assert yaml.safe_load((result.folder / "config.yaml").read_text())["learner"] == {
        "rate": 0.02,
        "label": "mine",
    }
    rows = rows_of(result.folder / "metrics.csv")
    assert float(rows[1]["'=rate"]) == pytest.approx(0.018) and "loss/policy" not in rows[1]
    assert len(EventAccumulator(str(result.folder)).Reload().Scalars("loss")) == len(rows) - 1
    measured = training.win_rate(result.folder, "random", "casual", 40)
    assert measured.win_rate == result.summary["win_rates"]["random"]["win_rate"]
    assert list(result.summary["fingerprints"]) == [f"{idea}:Reinforce"]


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_it_resumes_exactly_with_no_code_for_that(tmp_path, idea, workers):
    config = SMALL | {"algorithm": f"{idea}:Reinforce", "workers": workers}
    alone = train(config, tmp_path / "alone", progress=False)
    train(config, tmp_path / "cut", callback=lambda row, _: row["steps"] < 1000, progress=False)
    resumed = resume(tmp_path / "cut", progress=False)
    assert resumed.agent.to_bytes() == alone.agent.to_bytes()
    assert [row.get("loss") for row in resumed.metrics] == [row.get("loss") for row in alone.metrics]


def test_a_sweep_varies_its_settings(tmp_path, idea):
    config = SMALL | {"algorithm": f"{idea}:Reinforce", "steps": 1}
    found = sweep(config, {"learner.rate": [0.1, 0.2]}, 1, out=tmp_path / "out", progress=False)
    rates = [
        rows_of(tmp_path / "out" / cell["runs"][0] / "metrics.csv")[1]["'=rate"] for cell in found["cells"]
    ]
    assert rates == ["0.09", "0.18"]


@pytest.mark.parametrize(
    ("name", "learner", "message"),
    [
        ("Reinforce", {"rat": 1}, "learner.*did you mean 'rate'"),
        ("Reinforce", {"rate": "fast"}, "learner.rate"),
        ("Unfinished", {}, "lacks `update`"),
        ("Stranger", {}, "subclass of training.Learner"),
        ("Idle", {}, "must add to `steps`"),
        ("Wordy", {}, "'note' must be one number"),
        ("Usurper", {}, "logs 'win_rate/random' itself"),
    ],
)
def test_a_mistake_in_a_learner_is_named(tmp_path, idea, name, learner, message):
    with pytest.raises(uno_env.InputError, match=message):
        train(SMALL | {"algorithm": f"{idea}:{name}", "learner": learner}, tmp_path / "run", progress=False)


def test_a_wrong_setting_is_named_with_its_line(tmp_path, idea):
    (tmp_path / "c.yaml").write_text("game: casual\nalgorithm: idea.py:Reinforce\nlearner:\n  rat: 1\n")
    assert_refused(run("train", "c.yaml", cwd=tmp_path), "c.yaml", "4", "'rate'")
    assert not (tmp_path / "results").exists()


def test_an_extra_loss_moves_the_policy_and_reports_metrics(tmp_path, idea):
    settings = {"ppo.extra_loss": f"{idea}:calm"}
    last = train(TINY, tmp_path / "run", settings=settings, progress=False).metrics[-1]
    free = train(TINY, tmp_path / "free", progress=False)
    batch = uno_env.batch("casual", games=256)
    batch.reset()
    assert last["loss/extra"] > 0
    assert last["value/size"] < np.abs(free.agent.assess(batch.view()).value).mean()


def test_an_extra_module_reads_hidden_fields_and_is_trained_and_saved(idea):
    config = config_of(**TINY | {"ppo": TINY["ppo"] | {"extra_loss": f"{idea}:Peek"}})
    alone, stopped, resumed = (start_learner(config) for _ in range(3))
    first = alone.extra.term.guess.weight.clone()
    for learner in (alone, alone, stopped):
        learner.advance()
    resumed.load_state_dict(unpack(pack(stopped.state_dict()))[0])
    resumed.advance()
    assert torch.equal(resumed.extra.term.guess.weight, alone.extra.term.guess.weight)
    assert not torch.equal(first, alone.extra.term.guess.weight)


@pytest.mark.parametrize(
    ("name", "message"),
    [("per_row", "must return a scalar"), ("misspelt", "did you mean 'full_state'"), ("Stranger", "agent")],
)
def test_a_mistake_in_an_extra_loss_is_named(tmp_path, idea, name, message):
    with pytest.raises(uno_env.InputError, match=message):
        train(TINY, tmp_path / "run", settings={"ppo.extra_loss": f"{idea}:{name}"}, progress=False)


def test_a_callbacks_metrics_are_logged_and_outlast_a_resume(tmp_path):
    def callback(metrics, agent):
        metrics["mine/added"], metrics["steps"], metrics["words"] = 1, 0, "left out"
        return {"mine/returned": np.float32(2)}

    train(TINY | {"steps": 2000}, tmp_path, callback=callback, progress=False)
    resume(tmp_path, settings={"steps": 4000}, progress=False)
    rows = rows_of(tmp_path / "metrics.csv")
    assert [(row["mine/added"], row["mine/returned"]) for row in (rows[1], rows[-1])] == [
        ("1", "2"),
        ("", ""),
    ]
    assert int(rows[1]["steps"]) > 0 and "words" not in rows[1]
    assert json.loads((tmp_path / "summary.json").read_text())["steps"] >= 4000


def new_rollouts(**arguments):
    learner = start_learner(
        config_of(**TINY | {"game": {"name": "casual", "players": 3}, "opponents": {"self": 1}})
    )
    return learner, training.Rollouts(learner, games=16, size=300, **arguments)


def test_a_field_follows_its_own_seat_across_rollouts():
    def count(turn):
        return turn.previous("count", at_first=np.zeros(len(turn.view), int)) + 1

    _, rollouts = new_rollouts(fields={"count": count, "seat": lambda turn: turn.view.seat})
    for _ in range(3):
        played = rollouts.collect()
        linked = np.flatnonzero(played["successor"] >= 0)
        later = played["successor"][linked]
        assert (played["count"][later] == played["count"][linked] + 1).all()
        assert (played["seat"][later] == played["seat"][linked]).all()
    assert played["count"][:48].max() > 5 and played["count"][48:].min() == 1


def test_with_whole_games_every_decision_is_learnt_from_once_and_with_its_result():
    numbers = iter(range(10**6))
    learner, rollouts = new_rollouts(
        whole_games=True, fields={"number": lambda turn: [next(numbers) for _ in range(len(turn.view))]}
    )
    learnt = []
    for _ in range(4):
        played = rollouts.collect()
        returns = (played["value"] + played.advantages(1, 1))[played.ready]
        assert set(returns.round(4)) == {1, -0.5} and (played["successor"] == LAST).any()
        learnt += played["number"][played.ready].tolist()
    waiting = np.delete(played["number"], played.ready).tolist()
    assert sorted(learnt + waiting) == list(range(learner.steps))


def test_a_recurrent_policy_remembers_within_a_game_alone(tmp_path):
    example = ROOT / "examples/recurrent.py"
    config = SMALL | {"algorithm": f"{example}:Learner", "network": {"kind": f"{example}:Policy"}}
    train(config, tmp_path, progress=False)
    agent = agents.load(f"{tmp_path}(network={example}:Policy)")
    batch = uno_env.batch("casual", games=64, seed=1, autoreset=False)
    batch.reset()
    first = agent.assess(batch.view()).value
    for _ in range(4):
        batch.step(agent.act(batch.view()))
    fresh = agents.load(f"{tmp_path}(network={example}:Policy)")
    assert not np.allclose(agent.assess(batch.view()).value, fresh.assess(batch.view()).value)
    again = uno_env.batch("casual", games=64, seed=1, autoreset=False)
    again.reset()
    assert np.array_equal(agent.assess(again.view()).value, first)
    with pytest.raises(uno_env.InputError, match="has a memory, which `algorithm: ppo` does not carry"):
        train(config | {"algorithm": "ppo"}, tmp_path / "other", progress=False)
