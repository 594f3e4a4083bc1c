"""Settings that a config leaves out, and the exact curves by which learners are compared."""

import pytest
import yaml

import agents
from tests.commands import SIX_CARDS, SMALL_YOUR_CALL
from tests.training.configs import config_of
from training.exploit import exact
from training.train import resume, train

BRIEFLY = {"opponents": [], "exact": True}


@pytest.mark.parametrize("algorithm", ["ppo", "dmc", "nfsp", "mmd"])
def test_a_longer_run_has_more_updates_larger_batches_and_no_higher_rate(algorithm):
    runs = [config_of(game="flip", algorithm=algorithm, steps=10**power) for power in (5, 6, 7, 8)]
    sizes = [run.learner or run.ppo.model_dump() for run in runs]
    updates = [run.steps / own["rollout"] for run, own in zip(runs, sizes, strict=True)]
    assert updates[0] > 90 and updates == sorted(updates) and sizes[0]["rollout"] < sizes[-1]["rollout"]
    assert sizes[0]["learning_rate"] > sizes[-1]["learning_rate"]
    assert all(own["rollout"] >= 16 * own["games"] for own in sizes)
    assert all(run.ppo.warmup <= run.steps / 10 for run in runs if algorithm == "ppo")


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"rollout": 512}, (512, 128, 16)),
        ({"minibatch": 8192}, (8192, 8192, 256)),
        ({"games": 1024}, (16_384, 4096, 1024)),
    ],
)
def test_the_sizes_that_are_left_out_suit_those_that_are_given(given, expected):
    ppo = config_of(game="classic", steps=100_000, ppo=given).ppo
    assert (ppo.rollout, ppo.minibatch, ppo.games) == expected


def test_a_run_stores_what_they_came_to_and_keeps_it_when_it_is_extended(tmp_path):
    config = train({"game": SIX_CARDS, "steps": 2000, "evaluation": BRIEFLY}, tmp_path, progress=False).config
    assert yaml.safe_load((tmp_path / "config.yaml").read_text())["ppo"] == config.ppo.model_dump()
    longer = resume(tmp_path, settings={"steps": 10**7}, callback=lambda *_: False, progress=False)
    assert longer.config.ppo == config.ppo and config.ppo.warmup == 200


@pytest.mark.parametrize("algorithm", ["ppo", "dmc", "nfsp", "mmd"])
def test_finished_weights_go_on_gently(algorithm):
    new, tuned = (
        config_of(game="flip", algorithm=algorithm, network=network)
        for network in ({}, {"weights": "pretrained"})
    )
    rates = [run.learner.get("learning_rate", run.ppo.learning_rate) for run in (new, tuned)]
    assert rates[1] < rates[0] / 10


@pytest.mark.parametrize(("game", "discount"), [("classic", 0.99), ("your_call", 1)])
def test_only_games_that_need_not_end_have_a_discount(game, discount):
    assert config_of(game=game).ppo.discount == discount


@pytest.mark.slow
def test_the_exact_curve_scores_the_sampled_policy_and_the_saved_one(tmp_path):
    config = {"game": SIX_CARDS, "steps": 100_000, "evaluation": BRIEFLY}
    result = train(config, tmp_path, progress=False)
    curve = [row["exploitability"] for row in result.metrics if "exploitability" in row]
    assert len(curve) == 6 and curve[-1] == result.summary["exploitability"] < 0.05 < curve[0]
    for name, temperature in (("exploitability", 1), ("exploitability/saved", 0)):
        found = exact(agents.load(tmp_path, temperature=temperature), progress=False)
        assert result.summary[name] == pytest.approx(found.nash_conv / 2, abs=1e-6)


@pytest.mark.parametrize(("algorithm", "differs"), [("nfsp", False), ("mmd", False), ("dmc", True)])
def test_the_saved_policy_is_scored_only_if_it_differs(tmp_path, algorithm, differs):
    config = {"game": SIX_CARDS, "algorithm": algorithm, "steps": 2000, "evaluation": BRIEFLY}
    first = train(config, tmp_path, progress=False).metrics[0]
    assert "exploitability" in first and ("exploitability/saved" in first) == differs


@pytest.mark.parametrize(
    ("game", "problem"),
    [
        ("classic", "need not end"),
        ("your_call", "positions"),
        (SMALL_YOUR_CALL | {"players": 3}, "two seats"),
    ],
)
def test_a_game_that_cannot_be_solved_is_refused_before_training(tmp_path, game, problem):
    with pytest.raises(ValueError, match=f"evaluation.exact: .*{problem}"):
        train({"game": game, "evaluation": {"exact": True}}, tmp_path / "run")
    assert not (tmp_path / "run").exists()
