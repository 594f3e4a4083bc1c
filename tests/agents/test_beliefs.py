import itertools

import numpy as np
import pytest
import torch

import agents
import uno_env
from agents import beliefs
from agents.pretrained import file_for
from tests.tables import GAMES, table
from training.learning import beliefs as learning
from training.train import train
from uno_env.engine.partial_view import view_of_position

OWN_DECK = uno_env.load_game(
    "your_call", deck=["1/1", "2/2", "3/3", "4/4", "5/5", "6/6"], hand_size=2, rounds=1
)


def mid_game(game, games, moves, player="heuristic"):
    batch, player = uno_env.batch(game, games, skip_forced=True), agents.load(player)
    batch.reset()
    for _ in range(moves):
        batch.step(player.act(batch.view()))
    return batch


@pytest.mark.parametrize("name", GAMES)
def test_the_kernel_agrees_with_torch_and_goes_by_no_other_game_of_the_batch(name):
    view = mid_game(uno_env.load_game(name, players=3), 70, 30).view()
    belief = beliefs.shipped_belief(view.game)
    clues = (torch.from_numpy(part).flatten(0, 1) for part in beliefs.clues_of(view.game).clues(view))
    logits = learning.logits_of(beliefs.Layers(*map(torch.from_numpy, belief.layers)), *clues)
    assert np.log(belief(view)).ravel() == pytest.approx(logits.clamp(-7, 7).numpy().ravel(), abs=1e-3)
    assert np.array_equal(belief(view.select([69])), belief(view)[69:])


def test_each_hand_is_learnt_with_its_own_cards():
    batch = mid_game(uno_env.load_game("classic", players=4), 8, 0)
    examples = learning.Examples.of(batch.view(), batch.hidden_cards(np.arange(8)))
    hands = batch.state_layout["hands"].read(batch.full_state())[:, 1:].reshape(24, -1)
    for hand, faces in zip(hands, np.split(examples.face, examples.counts.cumsum()[:-1]), strict=True):
        assert np.array_equal(np.bincount(faces, minlength=58)[:56], hand)


def test_a_seat_that_drew_by_choice_is_dealt_fewer_cards_that_would_have_played():
    hands = [["red 1", "red 2"], ["blue 4", "blue 5", "green 6"]]
    view = table(hands, "red 3", pile=["green 7"], turn=1).play("draw").env.view()

    def share_with_red(worlds):
        return worlds.state_layout["hands"].read(worlds.full_state())[:, 1, 0].any(axis=1).mean()

    assert (
        share_with_red(agents.load("random").worlds(view, 300))
        < 0.4
        < 0.55
        < share_with_red(view.resample(300))
    )


def test_in_your_call_the_hidden_picks_are_those_that_players_make():
    batch = mid_game("your_call", 40, 19)

    def switches(games):
        hands = games.state_layout["hands"].read(games.full_state())[:, 1]
        return hands[:, ["switch" in card for card in games.game.options["deck"]]].sum(axis=1).mean()

    believed, even = (
        switches(agents.load("heuristic").worlds(batch.view(), 20)),
        switches(batch.view().resample(20)),
    )
    assert abs(believed - switches(batch)) < abs(even - switches(batch)) / 2


@pytest.mark.parametrize("face_down", ["?", "6/0"])
def test_the_named_cards_of_a_position_stay(face_down):
    position = {"turn": 1, "hands": [["3/3", 2], ["4/2"]], "face_down": face_down}
    worlds = agents.load("pretrained").worlds(view_of_position(uno_env.load_game("your_call"), position), 30)
    positions = [worlds.position(row) for row in range(30)]
    assert all(
        "3/3" in one["hands"][0] and len({*one["hands"][0], one["face_down"]}) == 4 for one in positions
    )
    assert ({one["face_down"] for one in positions} == {"6/0"}) == (face_down == "6/0")


def test_a_deck_that_no_belief_reads_gets_even_worlds_until_one_is_learnt():
    view, picker = mid_game(OWN_DECK, 1, 4).view(), agents.load("heuristic")
    assert np.array_equal(picker.worlds(view, 9, 3).full_state(), view.resample(9, 3).full_state())
    picker.belief = learning.train_belief(picker, itertools.repeat(OWN_DECK), 4000, None, 0)
    worlds = picker.worlds(view, 200)
    assert (
        worlds.state_layout["hands"].read(worlds.full_state())[:, 1, -2:].mean() > 0.6
    )  # chance gives a third
    with pytest.raises(uno_env.InputError, match="another game or deck"):
        picker.worlds(mid_game("classic", 1, 0).view(), 1)


def test_a_belief_is_saved_with_its_network(tmp_path):
    view = mid_game("classic", 3, 10).view()
    agent = agents.load(file_for(view.game))
    assert agent.belief is None
    agent.belief = beliefs.BeliefNetwork([layer / 2 for layer in beliefs.shipped_belief(view.game).layers])
    agent.save(tmp_path / "policy.safetensors")
    loaded = agents.load(tmp_path)
    assert np.array_equal(loaded.belief(view), agent.belief(view)) and np.array_equal(
        loaded.act(view), agent.act(view)
    )


@pytest.mark.parametrize("wanted", [True, False])
def test_a_run_learns_a_belief_unless_it_is_told_not_to(tmp_path, monkeypatch, wanted):
    monkeypatch.setattr(learning, "STEPS_FOR_A_HAND", 1)
    config = {
        "game": {"name": OWN_DECK.name, **OWN_DECK.options},
        "steps": 256,
        "network": {} if wanted else {"belief": False},
        "ppo": {"games": 16, "rollout": 256, "minibatch": 128, "lead_in": 0},
        "evaluation": {"games": 2, "final_games": 2},
    }
    assert bool(train(config, out=tmp_path, progress=False).agent.belief) == wanted
