"""The `cards` network: its kernels against its torch definition, its symmetries, and its files."""

import subprocess
import sys
import weakref
from itertools import product

import numpy as np
import pytest
import torch

import agents
import training
import uno_env
from agents.networks import Cards, NetworkAgent
from agents.networks.cards import passes
from agents.networks.cards.backs import SIDE
from agents.networks.cards.chains import CHAIN
from agents.networks.cards.features import layouts
from agents.networks.cards.inputs import INPUTS, ONE
from tests.commands import ENVIRONMENT
from tests.tables import HOUSE_RULES

FLIP = uno_env.load_game("flip", players=3)
GAMES = [
    FLIP,
    uno_env.load_game("classic"),
    uno_env.load_game("classic", deck="tiny", hand_size=2, reshuffle=False),
    uno_env.load_game("flip", players=4, teams=True, hide_backs=True, target_score=200),
    uno_env.load_game("flip", players=10, **HOUSE_RULES),
    uno_env.load_game("flip", deck="small", hand_size=4),
]


def agent_for(game, width=64, depth=2, backs=True, chains=True, **settings):
    """With every weight well away from 0, so that no input goes unheard."""
    sizes = {"width": width, "depth": depth, "backs": backs, "chains": chains}
    network, generator = Cards(game, **sizes), torch.Generator().manual_seed(0)
    for weight in network.parameters():
        weight.data = torch.randn(weight.shape, generator=generator) * 0.1
    return NetworkAgent(network, game, {"kind": "cards", **sizes}, **settings)


def view_of(game, games=150):
    batch = uno_env.batch(game, games=games)
    batch.reset()
    for _ in range(60):
        batch.step(batch.random_actions())
    return batch.view()


@pytest.mark.parametrize(("backs", "chains"), [(False, False), (False, True), (True, True)])
@pytest.mark.parametrize(("game", "depth"), list(zip(GAMES, [1, 2, 3, 2, 2, 2], strict=True)), ids=repr)
def test_the_kernels_give_the_outputs_and_gradients_of_the_torch_module(game, depth, backs, chains):
    agent, view = agent_for(game, depth=depth, backs=backs, chains=chains), view_of(game)
    mask, inputs = torch.from_numpy(view.action_mask), agent.inputs(view)
    found = []
    for logits, value in (
        agent.forward(torch.from_numpy(inputs), mask),
        agent.network(torch.from_numpy(view.observation), mask),
    ):
        loss = logits.sin()[mask].mean() + value.cos().mean()
        gradients = torch.autograd.grad(loss, list(agent.network.parameters()), materialize_grads=True)
        found.append([logits, value, *gradients])
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-4)
    for array, tensor in zip(agent.evaluate(inputs, view.action_mask), found[0], strict=False):
        assert np.array_equal(array, tensor.detach())


@pytest.mark.parametrize(("back", "kind"), [("orange draw_five", 1 + 2), ("wild", 1 + 4)])
def test_a_move_reads_the_back_of_its_own_card(back, kind):
    """A red skip has one of two backs. Each reads as its kind: a number, four action cards, two wilds."""
    env = uno_env.env("flip")
    piles = {"discard_pile": ["red 5/pink 2"], "draw_pile": [f"red skip/{back}"]}
    env.reset(seed=0, options={"position": {"hands": [["yellow 2/teal 8"], ["red 1/pink 3"]], **piles}})
    env.step(env.legal_moves()["draw"])  # so the seat has seen the back
    agent, view = agent_for(env.game), env.view()
    inputs, mask = torch.from_numpy(agent.inputs(view)), torch.from_numpy(view.action_mask)
    moves = agent.network._move_features(INPUTS.split(inputs[:, : INPUTS.size] / ONE), inputs, mask)
    of_back = layouts({"backs": True})["move"]["back"].read(moves[0, env.legal_moves()["play red skip"]])
    assert SIDE["kind"].read(of_back)[kind] > 0.99


@pytest.mark.parametrize(
    ("hand", "length", "left"),
    [
        (["red skip", "blue skip", "blue draw_two", "blue 3"], 2, 0),
        (["red skip", "blue skip", "blue draw_two", "green 3"], 2, 1),
        (["red skip", "green reverse", "green 3"], 0, 2),
        (["red skip", "green reverse", "green 3", "wild_draw_four"], 0, 0),
        (["red skip", "red 1", "red 2", "wild"], 0, 2),
    ],
)
def test_a_move_reads_the_chain_that_can_follow_it(hand, length, left):
    env = uno_env.env("classic")
    env.reset(seed=0, options={"position": {"hands": [hand, ["yellow 9"]], "discard_pile": ["red 5"]}})
    agent, view = agent_for(env.game, backs=False), env.view()
    _, _, (features, _) = agent.model._run(passes.forward, agent.inputs(view), view.action_mask)
    (row,) = features.moves[features.action_of_move == env.legal_moves()["play red skip"]]
    own = CHAIN.split(layouts({"chains": True})["move"]["chains"].read(row)[0])
    found = [own[name].item() for name in ("length", "near", "out")]
    assert found == pytest.approx([length / 4, 1 / (1 + left), float(not left)])


def test_a_module_takes_weights_with_further_inputs_or_without():
    view = view_of(FLIP)
    for backs, chains in product([False, True], repeat=2):
        agent = agent_for(FLIP, backs=backs, chains=chains)
        module = Cards(FLIP, width=64, backs=not backs, chains=backs)
        module.load_state_dict(agent.network.state_dict())
        logits, _ = module(torch.from_numpy(view.observation), torch.from_numpy(view.action_mask))
        assert logits.argmax(1).tolist() == agent.act(view).tolist()


def test_a_loss_that_is_kept_for_the_log_holds_no_activations(monkeypatch):
    activations, forward = [], passes.forward

    def watched(*arguments):
        features, codes = forward(*arguments)
        activations.append(weakref.ref(codes.cards))
        return features, codes

    monkeypatch.setattr(passes, "forward", watched)
    agent, view = agent_for(FLIP), view_of(FLIP)
    loss = agent.forward(torch.from_numpy(agent.inputs(view)), torch.from_numpy(view.action_mask))[1].sum()
    loss.backward(retain_graph=True)
    loss.backward()
    assert activations and all(array() is None for array in activations)


def test_a_decision_does_not_depend_on_its_batch():
    agent, view = agent_for(FLIP), view_of(FLIP)
    together = agent.assess(view)
    for row in (0, 77, 149):
        alone = agent.assess(view.select([row]))
        assert np.array_equal(alone.probabilities[0], together.probabilities[row])
        assert alone.value[0] == together.value[row]


def opinion(cards, **options):
    """The policy for a hand of the first five cards, with the sixth on the pile, and its value."""
    env = uno_env.env("classic", **options)
    env.reset(seed=0, options={"position": {"hands": [cards[:5], ["wild"] * 4], "discard_pile": cards[5:]}})
    probabilities, value = agent_for(env.game).assess(env.view())
    moves = [f"play {card}" for card in cards[:3]] + ["draw"]
    return [*(probabilities[0, env.game.action_names.index(move)] for move in moves), *value]


def test_colours_are_alike_and_so_are_numbers_until_a_rule_tells_them_apart():
    cards = ["red 1", "red skip", "blue 7", "blue 1", "green 4", "red 7"]
    recoloured = ["green 1", "green skip", "red 7", "red 1", "yellow 4", "green 7"]
    renumbered = ["red 8", "red skip", "blue 2", "blue 8", "green 5", "red 2"]
    assert opinion(recoloured) == pytest.approx(opinion(cards), abs=1e-5)
    assert opinion(renumbered) == pytest.approx(opinion(cards), abs=1e-5)
    assert opinion(renumbered, seven_zero=True) != pytest.approx(opinion(cards, seven_zero=True), abs=1e-3)


def test_it_is_told_the_options():
    cards = ["red 1", "red skip", "blue 7", "blue 1", "green 4", "red 7"]
    assert opinion(cards, stacking=True) != pytest.approx(opinion(cards), abs=1e-3)
    assert opinion(cards, reward="points", max_moves=99) == opinion(cards)


def test_a_file_says_what_it_covers_and_any_rules_goes_beyond(tmp_path):
    agent_for(FLIP, vary={"players": [3, 5], "stacking": [False, True]}).save(tmp_path / "policy.safetensors")
    assert training.win_rate(tmp_path, game="flip", players=5, stacking=True, games=5).games == 5
    for name, options in (
        ("flip", {"players": 4}),
        ("flip", {"players": 3, "jump_in": True}),
        ("classic", {}),
    ):
        with pytest.raises(uno_env.InputError, match=r"players in \[3, 5\].*any_rules=true"):
            agents.load(tmp_path).check(uno_env.load_game(name, **options))
        assert training.win_rate(f"{tmp_path}(any_rules=true)", game=name, games=12, **options).games == 12
    with pytest.raises(uno_env.InputError, match="cannot read the inputs of your_call"):
        agents.load(tmp_path, any_rules=True).check(uno_env.load_game("your_call"))


def test_a_loaded_network_has_its_torch_module_and_saves_the_same_file(tmp_path):
    agent_for(FLIP).save(tmp_path / "policy.safetensors")
    loaded, view = agents.load(tmp_path), view_of(FLIP)
    moves = loaded.act(view)
    logits, _ = loaded.network(torch.from_numpy(view.observation), torch.from_numpy(view.action_mask))
    assert logits.argmax(1).tolist() == moves.tolist()
    assert loaded.to_bytes() == (tmp_path / "policy.safetensors").read_bytes()


PLAY = """
import sys, agents, uno_env
batch = uno_env.batch("flip", players=3, games=3)
batch.reset()
print(agents.load(sys.argv[1]).assess(batch.view()).value.round(3).tolist(), "torch" in sys.modules)
"""


@pytest.mark.parametrize("uncompiled", ["0", "1"])
def test_it_plays_without_torch_and_with_the_jit_off(tmp_path, uncompiled):
    agent, batch = agent_for(FLIP), uno_env.batch(FLIP, games=3)
    agent.save(tmp_path / "policy.safetensors")
    batch.reset()
    expected = f"{agent.assess(batch.view()).value.round(3).tolist()} False\n"
    environment = ENVIRONMENT | {"NUMBA_DISABLE_JIT": uncompiled}
    assert (
        subprocess.check_output([sys.executable, "-c", PLAY, tmp_path], env=environment, text=True)
        == expected
    )
