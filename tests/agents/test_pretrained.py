import shlex
from pathlib import Path

import numpy as np
import pytest

import agents
import training
import uno_env
from agents.names import label_in
from agents.networks import weights
from agents.pretrained import file_for, files_of
from tests.tables import HOUSE_RULES
from training.console.commands import parse_settings
from training.learning.policies import architecture_of
from training.runs.launch import load_config

CONFIGS = {f"pretrained_v2_{name}": file for name, file in files_of().items()}


@pytest.mark.parametrize("name", CONFIGS)
def test_each_network_fits_its_config_and_has_met_no_stranger(name, beside_flip_start):
    config, described = load_config(name, None)[0], weights.describe(CONFIGS[name])
    assert config.load_game() == uno_env.load_game(described.game, **described.options)
    assert (described.architecture, described.vary) == (architecture_of(config), config.vary)
    assert bool(agents.load(CONFIGS[name]).belief) == config.network.belief
    assert (described.temperature, described.hedge) == (config.network.temperature, config.network.hedge)
    assert set(map(label_in, [*config.opponents, *config.evaluation.opponents])) <= {
        "self",
        "heuristic",
        "pretrained-v1",
    }


def test_all_networks_together_are_small():
    assert sum(file.stat().st_size for file in Path(agents.pretrained.__file__).parent.glob("v*/*")) < 8e6


@pytest.mark.parametrize(
    ("game", "file"),
    [
        (uno_env.load_game("classic"), "classic_2p"),
        (uno_env.load_game("flip", max_moves=300), "flip_2p"),
        (uno_env.load_game("your_call"), "your_call_2p"),
        (uno_env.load_game("casual", players=3, target_score=100), "classic"),
        (uno_env.load_game("classic", deck="small", hand_size=4), "classic"),
        (uno_env.load_game("flip", players=10, teams=True, **HOUSE_RULES), "flip"),
        (uno_env.load_game("your_call", players=6, rounds=2, hand_size=5), "your_call"),
    ],
    ids=repr,
)
def test_it_has_a_network_for_any_table_that_is_whole_enough_to_beat_random(game, file):
    rate = training.win_rate("pretrained", "random", game, games=300)
    assert file_for(game).stem == file and rate.low > rate.even_share


def test_without_the_backs_it_does_not_hoard_points_in_a_match():
    game = uno_env.load_game("flip", hide_backs=True, target_score=200)
    assert training.win_rate("pretrained", "heuristic", game, games=200).win_rate > 0.45


@pytest.mark.parametrize(
    ("name", "version"), [("pretrained", "pretrained-v2"), ("pretrained-v0", "pretrained-v0")]
)
def test_one_agent_plays_several_games_and_incidental_options(name, version):
    agent = agents.load(name)
    for game, options in (("flip", {"max_moves": 50}), ("classic", {"players": 4, "reward": "points"})):
        env = uno_env.env(game, **options)
        env.reset(seed=0)
        assert agent.choose(env) in env.legal_moves().values()
    assert agent.version == version


def test_its_seed_and_temperature_reach_the_network():
    batch = uno_env.batch("classic", games=200)
    batch.reset()
    names = (
        "pretrained",
        "pretrained(seed=1)",
        "pretrained(temperature=1)",
        "pretrained(temperature=1, seed=1)",
    )
    cold, other_cold, warm, other_warm = (agents.load(name).act(batch.view()) for name in names)
    assert np.array_equal(cold, other_cold) and not np.array_equal(warm, other_warm)
    with pytest.raises(ValueError, match="temperature"):
        agents.load("pretrained(temperature=-1)")


@pytest.mark.parametrize(("moves", "script"), [(2999, None), (3000, "heuristic"), (6000, "random")])
def test_in_a_round_that_drags_on_it_plays_as_a_script(moves, script):
    env, agent = uno_env.env("flip"), agents.load("pretrained")
    for seed in range(20):
        env.reset(seed=seed)
        env.reset(options={"position": env.position() | {"moves": moves}})
        view = env.view()
        like = agents.load(script) if script else agent.network_for(view.game)
        assert agent.act(view) == like.act(view) and np.allclose(agent.policy(view), like.policy(view))
        assert np.allclose(agent.assess(view)[0], like.assess(view)[0] if like.assess else like.policy(view))


def test_it_deals_by_the_belief_of_its_own_network():
    batch, agent = uno_env.batch("your_call", games=4), agents.load("pretrained")
    batch.reset()
    for _ in range(20):
        batch.step(agent.act(batch.view()))
    dealt = (view := batch.view()).deal(agent.network_for(view.game).belief(view), 8)
    assert np.array_equal(agent.worlds(view, 8).full_state(), dealt.full_state())
    assert not np.array_equal(agents.load("pretrained-v1").worlds(view, 8).full_state(), dealt.full_state())


OWN_DECK = uno_env.load_game("your_call", hand_size=2, deck=["1/2", "strike/9", "3/3"])


@pytest.mark.parametrize(
    ("agent", "game"),
    [
        ("pretrained-v0", uno_env.load_game("casual")),
        ("pretrained-v0", uno_env.load_game("flip", players=6, stacking=True, wild_draw="free")),
        ("pretrained-v0", uno_env.load_game("classic", players=4, teams=True)),
        ("pretrained-v0", OWN_DECK),
        ("pretrained-v2", OWN_DECK),
    ],
    ids=repr,
)
def test_for_other_rules_it_names_the_command_that_trains_one(agent, game):
    with pytest.raises(ValueError, match="no network") as refusal:
        training.win_rate(agent, game=game, games=2)
    name, *flags = shlex.split(str(refusal.value).split("python -m training.train ")[1])
    assert load_config(name, parse_settings(flags[1::2]))[0].load_game() == game
