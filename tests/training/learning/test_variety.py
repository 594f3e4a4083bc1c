"""A config's `vary`."""

import pytest

import agents
import uno_env
from tests.commands import TINY
from tests.training.configs import config_of
from training.learning.workers import start_learner
from training.rollouts import batches
from training.train import resume, train

VARIED = TINY | {
    "game": "classic",
    "steps": 3000,
    "vary": {"players": [2, 4], "teams": [False, True]},
}
MANY = {"players": [2, 3, 6], "stacking": [False, True], "jump_in": [False, True]}


def games_of(learner):
    return [batch.game for batch in learner.rollouts.batches]


def test_one_network_trains_on_every_game_that_the_lists_allow(tmp_path):
    games = [
        uno_env.load_game("classic", **options)
        for options in ({}, {"players": 4}, {"players": 4, "teams": True})
    ]
    assert games_of(start_learner(config_of(**VARIED))) == games
    result = train(VARIED, tmp_path, progress=False)
    assert {"heuristic", f"heuristic@{games[2]!r}"} < result.summary["win_rates"].keys()
    assert f"win_rate/heuristic@{games[2]!r}" in result.metrics[-1]
    for game in games:
        agents.load(tmp_path).check(game)
    with pytest.raises(uno_env.InputError, match="2 or 4 players, not 3"):
        agents.load(tmp_path).check(uno_env.load_game("classic", players=3))
    with pytest.raises(uno_env.InputError, match="vary.*cannot change"):
        resume(tmp_path, settings={"vary.players": [2, 3, 4]})


def test_many_games_take_turns_and_resume_exactly(monkeypatch):
    monkeypatch.setattr(batches, "LEAST_MOVES", 20)
    config = config_of(**VARIED | {"game": {"name": "casual", "hand_size": 2}, "vary": MANY})
    alone, resumed = start_learner(config), start_learner(config)
    met = set(first := games_of(alone))
    for update in range(7):
        alone.advance()
        met |= set(games_of(alone))
        if update == 3:
            resumed.load_state_dict(alone.state_dict())
    for _ in range(3):
        resumed.advance()
    assert len(met) > max(len(set(first)), 8)
    assert games_of(resumed) == games_of(alone) and resumed.policy.to_bytes() == alone.policy.to_bytes()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"vary": {"player": [2]}}, r"vary\.player.*players"),
        ({"vary": {"players": []}}, r"vary\.players.*at least one"),
        ({"vary": {"players": [2, 11]}}, r"vary\.players.*10"),
        ({"vary": {"teams": [True]}}, r"vary\.teams.*needs 4, 6, 8 or 10 players"),
        ({"network": {"kind": "mlp"}}, "vary.*cannot read both"),
        ({"opponents": {"pretrained-v0": 1}}, "pretrained-v0 has no network"),
        ({"algorithm": "sb3"}, "vary.*one game only"),
    ],
)
def test_a_mix_that_cannot_be_trained_is_refused(tmp_path, changes, message):
    with pytest.raises(uno_env.InputError, match=message):
        train(VARIED | changes, tmp_path / "run", progress=False)
    assert not (tmp_path / "run").exists()
