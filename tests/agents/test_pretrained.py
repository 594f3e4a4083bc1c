import shlex

import numpy as np
import pytest

import agents
import training
import uno_env
from agents.networks import weights
from agents.pretrained import FOLDER, SHIPPED
from training.console.commands import parse_settings
from training.learning.policies import architecture_of
from training.runs.launch import load_config


def game_of(name):
    return uno_env.load_game(SHIPPED[name][0], players=SHIPPED[name][1])


@pytest.mark.parametrize("name", SHIPPED)
def test_each_network_is_small_and_fits_its_config(name):
    config, file = load_config(f"pretrained_{name}", None)[0], FOLDER / f"{name}.safetensors"
    description = weights.describe(file)
    assert file.stat().st_size < 2_000_000 and config.load_game() == game_of(name)
    assert (description.architecture, description.temperature) == (
        architecture_of(config),
        config.network.temperature,
    )
    assert "rlcard" not in [*config.opponents, *config.evaluation.opponents]


@pytest.mark.parametrize("name", SHIPPED)
def test_each_network_is_whole_enough_to_beat_random(name):
    rate = training.win_rate("pretrained", "random", game_of(name), games=600)
    assert rate.low > rate.even_share


def test_one_agent_plays_several_games_and_incidental_options():
    agent = agents.load("pretrained")
    for name, options in (("flip", {"max_moves": 50}), ("classic", {"players": 4, "reward": "points"})):
        env = uno_env.env(name, **options)
        env.reset(seed=0)
        assert agent.choose(env) in env.legal_moves().values()
    assert agent.version == "pretrained-v0"


def test_its_seed_and_temperature_reach_the_network():
    batch = uno_env.batch("flip", games=200)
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


@pytest.mark.parametrize(
    "game",
    [
        uno_env.load_game("casual"),
        uno_env.load_game("flip", players=6, stacking=True, wild_draw="free"),
        uno_env.load_game("classic", players=4, teams=True),
        uno_env.load_game("your_call", hand_size=2, deck=["1/2", "strike/9", "3/3"]),
    ],
    ids=repr,
)
def test_for_other_rules_it_names_the_command_that_trains_one(game):
    with pytest.raises(ValueError, match="no network") as refusal:
        training.win_rate("pretrained", game=game, games=2)
    name, *flags = shlex.split(str(refusal.value).split("python -m training.train ")[1])
    assert load_config(name, parse_settings(flags[1::2]))[0].load_game() == game
