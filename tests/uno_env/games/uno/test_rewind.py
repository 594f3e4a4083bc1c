import numpy as np
import pytest

import uno_env
from tests.tables import HOUSE_RULES

ROW = np.zeros(1, np.int64)
FACTS = ("top", "color", "hand_sizes", "direction", "discard_pile", "asked")


def sketch(batch):
    facts = batch.view().facts()
    return {name: facts[name] for name in FACTS}


@pytest.mark.parametrize("seed", range(6))
def test_it_goes_back_to_the_other_seats_plays_and_draws(seed):
    batch, made = uno_env.batch("classic", games=1, seed=seed, players=3, wild_draw="free"), []
    batch.reset()
    for _ in range(20):
        action = batch.random_actions()
        if batch.view().seat[0] and batch.view().facts()["asked"] == "turn":
            made.append((action[0], sketch(batch)))
        batch.step(action)
    found = []
    while (action := batch.rewind(ROW, ROW)[0]) >= 0:
        if batch.view().facts()["asked"] == "turn":
            found.append((action, sketch(batch)))
    assert found == made[::-1]


@pytest.mark.parametrize("name", ["casual", "flip"])
def test_it_loses_no_card_under_any_rules(name):
    batch = uno_env.batch(name, games=200, players=3, **HOUSE_RULES)
    batch.reset()
    for _ in range(60):
        batch.step(batch.random_actions())
    rows = np.arange(len(batch))
    while len(rows := rows[batch.rewind(rows, np.zeros_like(rows)) >= 0]):
        state = batch.state[rows[0]]
        piles = [hand[:size] for hand, size in zip(state["hand"], state["hand_size"], strict=True)]
        piles += [state["draw_pile"][: state["draw_size"]], state["discard_pile"][: state["discard_size"]]]
        assert sorted(np.concatenate(piles)) == list(range(len(batch.game.deck.faces)))
