import json

import numpy as np
import pytest
import safetensors.torch
import torch

import agents
import training
import uno_env
from agents.networks import MLP, Cards, NetworkAgent, Symmetric, weights
from agents.networks.dense import SB3MLP
from agents.pretrained import file_for
from agents.sampling import sample

FLIP = uno_env.load_game("flip", players=3)


def view_of(game, moves=30):
    batch = uno_env.batch(game, games=64)
    batch.reset()
    for _ in range(moves):
        batch.step(batch.random_actions())
    return batch.view()


@pytest.fixture
def saved(tmp_path):
    agent = NetworkAgent(MLP(FLIP, 16, 1), FLIP, {"kind": "mlp", "width": 16, "depth": 1})
    agent.save(tmp_path / "policy.safetensors")
    return agent, tmp_path / "policy.safetensors"


def rewrite(path, **changes):
    with safetensors.safe_open(path, "pt") as file:
        metadata = file.metadata() | {key: json.dumps(value) for key, value in changes.items()}
    path.write_bytes(safetensors.torch.save(safetensors.torch.load(path.read_bytes()), metadata))


def test_the_symmetric_network_treats_colours_alike():
    view, order = view_of(FLIP), [2, 0, 3, 1]
    observation, actions = view.observation.copy(), np.arange(FLIP.action_count)
    for field in FLIP.layout.values():
        if field.color_axis is not None:
            observation[:, field.slice] = (
                field.read(view.observation).take(order, field.color_axis + 1).reshape(64, -1)
            )
    actions[FLIP.color_actions] = FLIP.color_actions[order]
    agent = NetworkAgent(Symmetric(FLIP), FLIP, {})
    logits, value = agent.evaluate(view.observation, view.action_mask)
    turned_logits, turned_value = agent.evaluate(observation, view.action_mask[:, actions])
    assert turned_logits == pytest.approx(logits[:, actions], abs=1e-5)
    assert turned_value == pytest.approx(value, abs=1e-5) and value.std() > 1e-4


@pytest.mark.parametrize(
    ("temperature", "shares"), [(1, [0.2, 0, 0.8]), (0.5, [1 / 17, 0, 16 / 17]), (0, [0, 0, 1])]
)
def test_sampling_follows_the_policy_and_the_mask(temperature, shares):
    logits, masks = np.tile(np.log([1.0, 99, 4]), (20_000, 1)), np.tile([True, False, True], (20_000, 1))
    actions, logs = sample(logits, masks, np.random.default_rng(0).integers(2**63, size=20_000), temperature)
    assert np.bincount(actions) / 20_000 == pytest.approx(shares, abs=0.01)
    assert np.exp(logs) == pytest.approx(np.take(shares, actions), abs=1e-5)


def test_a_saved_network_plays_as_it_did_from_its_file_or_folder(saved):
    agent, path = saved
    view = view_of(FLIP)
    assert (
        agents.load(path).act(view).tolist()
        == agents.load(path.parent).act(view).tolist()
        == agent.act(view).tolist()
    )
    probabilities, value = agents.load(path).assess(view)
    assert probabilities.sum(axis=1) == pytest.approx(1) and not probabilities[~view.action_mask].any()
    assert probabilities.argmax(axis=1).tolist() == agent.act(view).tolist() and value.shape == (64,)


def test_the_caller_can_override_the_temperature(saved):
    assert (
        agents.load(saved[1], temperature=1).temperature
        == agents.load(f"{saved[1]}(temperature=1)").temperature
        == 1
    )


def test_other_rules_are_refused_with_both_named(saved):
    with pytest.raises(
        ValueError, match=r"trained for flip-v0\(players=3\).*flip-v0\(players=3, stacking=True\)"
    ):
        training.win_rate(saved[1], game=FLIP, stacking=True)
    assert training.win_rate(saved[1], game=FLIP, games=3, reward="points", max_moves=50).games == 3


def test_loading_never_imports_what_the_file_names(saved, tmp_path):
    (tmp_path / "net.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    rewrite(saved[1], architecture={"kind": f"{tmp_path}/net.py:Net"})
    with pytest.raises(ValueError, match="If you trust it, name it"):
        agents.load(saved[1])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 4}, "reads formats 1 to 3"),
        ({"architecture": {"kind": "mlp", "width": "8", "depth": 1}}, "whole numbers"),
        ({"architecture": {"kind": "mlp", "width": -8, "depth": 1}}, "above 0"),
        ({"architecture": {"kind": "mlp", "height": 8}}, "height"),
        ({"game": "flip-v1"}, "unknown game"),
        ({"architecture": {"kind": "mlp", "width": 8, "depth": 1}}, "do not fit"),
        ({"architecture": {"kind": "mlp", "width": 10**6, "depth": 10**9}}, "too few"),
    ],
)
def test_wrong_metadata_is_refused(saved, changes, message):
    rewrite(saved[1], **changes)
    with pytest.raises(ValueError, match=message):
        agents.load(saved[1])


@pytest.mark.parametrize("kept", [0, 5, 200, -10])
def test_cut_off_weights_are_named(saved, kept):
    saved[1].write_bytes(saved[1].read_bytes()[:kept])
    with pytest.raises(ValueError, match="policy.safetensors is cut off"):
        agents.load(saved[1])


def test_loading_leaves_torchs_generator_alone(saved):
    before = torch.get_rng_state()
    agents.load(saved[1])
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize("temperature", [0, 0.5, 1])
def test_a_hedge_keeps_each_call_likely_and_is_saved(temperature, tmp_path):
    game = uno_env.load_game("your_call")
    network = MLP(game, 8, 1)
    network.head.bias.data[game.action_names.index("call side")] = 20
    architecture = {"kind": "mlp", "width": 8, "depth": 1}
    NetworkAgent(network, game, architecture, temperature, hedge=0.3).save(tmp_path / "policy.safetensors")
    batch = uno_env.batch(game, games=4000)
    batch.reset(positions={"turn": 1, "hands": [["3/3"], ["4/2"]], "face_down": "6/0"})
    up, hedged = game.action_names.index("call up"), agents.load(tmp_path)
    assert np.mean(hedged.act(batch.view()) == up) == pytest.approx(0.3, abs=0.03)
    assert hedged.assess(batch.view([0])).probabilities[0, up] == pytest.approx(0.3)
    assert up not in agents.load(tmp_path, hedge=0).act(batch.view())
    with pytest.raises(ValueError, match="hedge must be"):
        agents.load(tmp_path, hedge=0.6)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::torch.jit.TracerWarning")
@pytest.mark.parametrize(
    "network",
    [Cards(FLIP), Symmetric(FLIP), MLP(FLIP), SB3MLP(FLIP, [8], [8])],
    ids=lambda one: type(one).__name__,
)
def test_a_network_that_was_traced_on_one_row_is_right_for_many(network):
    view = view_of(FLIP)
    inputs = torch.from_numpy(view.observation), torch.from_numpy(view.action_mask)
    traced = torch.jit.trace(network, tuple(tensor[:1] for tensor in inputs))
    torch.testing.assert_close(traced(*inputs), network(*inputs))


def test_the_same_weights_give_the_same_bytes(saved):
    agent, path = saved
    assert (
        {agent.to_bytes() for _ in range(5)}
        == {path.read_bytes(), agents.load(path).to_bytes()}
        == {path.read_bytes()}
    )


@pytest.mark.parametrize("architecture", [{"kind": ""}, {}])
def test_weights_without_a_kind_are_refused_for_that(saved, architecture):
    rewrite(saved[1], architecture=architecture)
    with pytest.raises(ValueError, match="names no network: the `kind`"):
        agents.load(saved[1])


class Rounding(torch.nn.Module):
    """All moves tie, and a tiny error that depends on the batch decides."""

    def __init__(self):
        super().__init__()
        self.unused = torch.nn.Linear(1, 1)

    def forward(self, observation, action_mask):
        error = 1e-6 * torch.sin(torch.arange(action_mask.shape[1]) * len(action_mask))
        return error.expand(action_mask.shape).clone(), torch.zeros(len(action_mask))


def test_each_game_gets_the_move_that_it_gets_alone():
    agent, view = NetworkAgent(Rounding(), FLIP, {"kind": "own"}), view_of(FLIP)
    alone = [agent.act(view.select([i]))[0] for i in range(len(view))]
    assert agent.act(view).tolist() == alone != agent.with_network(agent.network, 0, 0).act(view).tolist()


@pytest.mark.parametrize(
    ("game", "matrix", "name"),
    [
        ("flip", "card", "any_of_color"),
        ("flip", "table", "standings"),
        ("your_call", "body.0.weight", "played"),
    ],
)
def test_an_input_that_a_file_lacks_gets_zero_weights(tmp_path, game, matrix, name):
    """As when that input is newer than the file."""
    agent, file = agents.load(file_for(uno_env.load_game(game))), tmp_path / "policy.safetensors"
    view, (layout, axis) = (
        view_of(agent.game),
        agent.model.named_inputs(agent.game, agent.architecture)[matrix],
    )
    whole = agent.assess(view)
    agent.network.get_parameter(matrix).data.swapaxes(0, axis)[layout[name].slice] = 0
    agent.save(file)
    tensors = safetensors.torch.load(file.read_bytes())
    kept = np.delete(np.arange(layout.size), layout[name].slice)
    tensors[matrix] = tensors[matrix].index_select(axis, torch.from_numpy(kept))
    with safetensors.safe_open(file, "pt") as opened:
        file.write_bytes(safetensors.torch.save(tensors, opened.metadata()))
    names = weights.describe(file).inputs
    with pytest.raises(ValueError, match="do not fit"):
        agents.load(file)
    rewrite(file, inputs=names | {matrix: [one for one in layout if one != name]})
    assert all(map(np.array_equal, agents.load(file).assess(view), agent.assess(view)))
    assert not np.array_equal(whole.value, agent.assess(view).value)
    rewrite(file, inputs=names | {matrix: ["tomorrow"]})
    with pytest.raises(ValueError, match="reads 'tomorrow', and this one does not"):
        agents.load(file)
