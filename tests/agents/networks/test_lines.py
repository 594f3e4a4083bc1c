import numpy as np
import pytest
import torch

import agents
import uno_env
from agents.networks.lines import OF_A_PLACE, PLACES, POINTS, Lines, fold
from tests.commands import TINY
from training.train import train
from uno_env.games.your_call.cards import DEFAULT_DECK, twins_of

CONFIG = TINY | {"game": "your_call", "steps": 1, "network": {"kind": "lines", "width": 16}}


@pytest.mark.parametrize("players", [2, 5])
def test_a_place_says_what_turning_its_card_does(players):
    game = uno_env.load_game("your_call", players=players, strikes=30)
    batch, checked = uno_env.batch(game, 64, autoreset=False), 0
    batch.reset()
    for _ in range(16 * players):
        view, actions = batch.view(), batch.random_actions()
        places = fold(game, torch.from_numpy(view.observation), False)[:, -PLACES:].reshape(
            len(view), -1, OF_A_PLACE
        )
        before = game.layout.split(view.observation.astype(int))
        batch.step(actions)
        after = game.layout.split(batch.observe(view.seat).astype(int))
        place = actions - game.action_names.index("switch 0")
        for row in np.flatnonzero((place >= 0) & (after["round"] == before["round"])[:, 0]):
            points, strikes = (after[name][row] - before[name][row] for name in ("line_points", "strikes"))
            own_less_others = [points[0, 1] - points[1:, 1].sum(), strikes[0] - strikes[1:].sum()]
            assert (places[row, place[row]].numpy() * [POINTS, 1]).tolist() == pytest.approx(own_less_others)
            checked += 1
    assert checked > 20


def test_twins_have_their_outcomes_the_other_way_round_give_or_take_a_point():
    assert twins_of(DEFAULT_DECK) == [1, 0, 3, 2, 5, 4, 7, 6, 8, 9, 11, 10, 13, 12, 15, 14]
    assert twins_of(["6/0", "0/5", "0/6", "100/1", "1/strike", "1/double"]) == [2, 1, 0, 3, 4, 5]


def test_with_twins_only_a_call_tells_a_card_from_its_mirror_image():
    network = Lines(uno_env.load_game("your_call"), twins=True)
    network.head.weight.data.normal_()

    def logits(hand, shown, **asked):
        env = uno_env.env("your_call")
        position = {"hands": [hand, ["10/strike", "4/2"]], "lines": [[["3/3", "up"]], [shown]], **asked}
        env.reset(options={"position": position})
        view = env.view()
        found, _ = network(torch.from_numpy(view.observation), torch.from_numpy(view.action_mask))
        return found[0, view.action_mask[0]].tolist()

    assert logits(["6/0", "5/1"], ["5/1", "up"]) == pytest.approx(logits(["0/6", "5/1"], ["1/5", "side"]))
    calling = {"player": 1, "asked": "call", "face_down": "0/double"}
    up, side = logits(["6/0"], ["5/1", "up"], **calling)
    assert up != side and logits(["6/0"], ["1/5", "side"], **calling) == pytest.approx([side, up])
    assert logits(["6/0"], ["3/3", "up"], **calling) == [0, 0]


@pytest.mark.slow
def test_one_network_trains_at_several_tables_and_reads_any_hand_size(tmp_path):
    train(CONFIG | {"vary": {"players": [2, 6]}}, tmp_path, progress=False)
    agent = agents.load(tmp_path, any_rules=True)
    for hand_size in (1, 16):
        batch = uno_env.batch("your_call", 8, players=3, hand_size=hand_size)
        batch.reset()
        for _ in range(100):
            batch.step(agent.act(batch.view()))
    assert not agent.model.reads(uno_env.load_game("your_call", hand_size=1, deck=["1/2"]))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"game": "flip"}, "`lines` is not made for flip"),
        ({"vary": {"hand_size": [4, 8]}}, "one deck and hand size"),
    ],
)
def test_what_it_cannot_learn_is_refused(tmp_path, changes, message):
    with pytest.raises(uno_env.InputError, match=message):
        train(CONFIG | changes, tmp_path, progress=False)
