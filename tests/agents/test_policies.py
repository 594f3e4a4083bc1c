"""`policy(view)` is how an agent really plays."""

import numpy as np
import pytest

import agents
import uno_env
from agents.pretrained import files_of
from agents.scripted.heuristic import chances_of_best
from tests.tables import HOUSE_RULES

HEDGED = f"{files_of('pretrained-v0')['your_call_2p']}(temperature=0, hedge=0.3)"


@pytest.mark.parametrize(
    ("name", "game"),
    [
        *((name, "your_call") for name in ("uniform", "random", "heuristic", "pretrained", HEDGED)),
        *((name, "flip") for name in ("random", "heuristic", "pretrained", "pretrained(temperature=0.7)")),
        ("heuristic", uno_env.load_game("classic", players=3, **HOUSE_RULES)),
        ("search(base=random, worlds=2)", "casual"),
    ],
    ids=lambda value: str(value)[-34:],
)
def test_it_gives_the_shares_of_the_moves_made(name, game):
    agent, samples = agents.load(name), 200
    batch = uno_env.batch(game, games=4 if name.startswith("search") else 40, skip_forced=True)
    batch.reset()
    for moves in range(len(batch)):
        rows = np.arange(moves, len(batch))
        batch.step(batch.random_actions(rows), rows)
    view = batch.view()
    policy, copies = agent.policy(view), batch.copies(np.arange(len(batch)).repeat(samples))
    copies.store.states["game_id"] = np.arange(len(copies))
    shares = (
        np.eye(batch.action_count)[agent.act(copies.view())].reshape(len(batch), samples, -1).mean(axis=1)
    )
    assert np.allclose(policy.sum(axis=1), 1) and not policy[~view.action_mask].any()
    assert (np.abs(shares - policy) <= 4.5 * np.sqrt((policy * (1 - policy)).clip(0) / samples) + 0.01).all()


def test_the_chances_of_noisy_worths_by_hand():
    worths = np.array([[0, 0.5, -np.inf], [1, 1, 1], [0, 0.25, -5], [2, 0, 0]])
    noises = np.array([[1, 1, 0], [1, 1, 1], [1, 0, 1], [0, 1, 1]])
    expected = [[1 / 8, 7 / 8, 0], [1 / 3] * 3, [3 / 4, 1 / 4, 0], [1, 0, 0]]
    assert np.allclose(chances_of_best(worths, noises), expected)
