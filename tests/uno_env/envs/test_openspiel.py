import copy
import pickle
import subprocess
import sys
import unittest
from collections import Counter

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import generate_playthrough, ismcts, mcts, outcome_sampling_mccfr

import uno_env
from tests import small_games
from tests.commands import ROOT
from tests.tables import HOUSE_RULES

MODES = pyspiel.GameType.ChanceMode


def dealt(game, seed):
    state, sampler = game.new_initial_state(), rl_environment.ChanceEventSampler(seed)
    while state.is_chance_node():
        state.apply_action(sampler(state))
    return state


@pytest.mark.parametrize(
    ("name", "options", "mode"),
    [
        ("your_call", {"players": 3, "rounds": 2, "reward": "points"}, MODES.DETERMINISTIC),
        ("classic", {"deck": "tiny", "hand_size": 2, "reshuffle": False}, MODES.EXPLICIT_STOCHASTIC),
        ("flip", {"deck": "small", "reshuffle": False, "skip_forced": True}, MODES.EXPLICIT_STOCHASTIC),
        ("casual", {"players": 4, "teams": True, "max_moves": 60, **HOUSE_RULES}, MODES.EXPLICIT_STOCHASTIC),
        ("flip", {"max_moves": 40, "reward": "points"}, MODES.EXPLICIT_STOCHASTIC),
    ],
)
def test_random_sim_test(name, options, mode):
    game = uno_env.openspiel_game(name, **options)
    assert game.get_type().chance_mode == mode
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)


def test_it_plays_as_the_env_does():
    env, state = (
        uno_env.env("classic", max_moves=300),
        uno_env.openspiel_game(seed=4, max_moves=300).new_initial_state(),
    )
    env.reset(seed=4)
    while state.is_chance_node():
        state.apply_action(0)
    while legal := env.legal_moves():
        assert {state.action_to_string(action): action for action in state.legal_actions()} == legal
        assert np.allclose(state.observation_tensor(), env.view().observation[0] * env.layout.scale)
        action = min(legal.values())
        env.step(action), state.apply_action(action)
    assert state.returns() == list(env.rewards.values())


@pytest.mark.parametrize("first_card", ["act", "number"])
def test_the_chance_nodes_deal_as_the_engine_does(first_card):
    deck = ["red 1", "red skip", "red skip", "blue 1", "wild_draw_four", "wild"]
    game = small_games.uno(deck, first_card=first_card)
    spiel, batch = uno_env.openspiel_game(game), uno_env.batch(game, games=40_000)
    batch.reset()

    def table(state):
        cards = np.concatenate([state["hand"][0, :2], state["discard_pile"][:1]])
        return tuple(game.deck.card_names[card] for card in cards)

    expected, seen = Counter(), Counter(map(table, batch.state))
    for drawn, chance in game.deal.every():
        expected[table(spiel.dealt(drawn).states[0])] += chance * len(batch)
    assert seen.keys() == expected.keys()
    assert max(abs(seen[cards] - mean) / mean**0.5 for cards, mean in expected.items()) < 4


def test_a_seat_recalls_its_own_picks_and_not_the_others():
    def strings(*picks):
        state = uno_env.openspiel_game(small_games.your_call()).new_initial_state()
        for pick in picks:
            state.apply_action(pick)
        return state.information_state_string(0)

    assert strings(0, 1, 0, 1) == strings(0, 1, 2, 0) != strings(1, 0, 0, 1)


def test_an_illegal_action_is_refused_and_a_clone_moves_alone():
    state = uno_env.openspiel_game("your_call").new_initial_state()
    before, clone = str(state), copy.deepcopy(state)
    with pytest.raises(uno_env.InputError, match="illegal action"):
        state.apply_action(20)
    clone.apply_action(0)
    assert str(state) == before != str(clone)


@pytest.mark.parametrize("reshuffle", [True, False])
def test_its_samplers_run(reshuffle):
    game = uno_env.openspiel_game("casual", deck="small", hand_size=3, reshuffle=reshuffle, max_moves=30)
    solver, rng = outcome_sampling_mccfr.OutcomeSamplingSolver(game), np.random.RandomState(0)
    solver.iteration()
    bot, state = (
        ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 2, 6, random_state=rng),
        game.new_initial_state(),
    )
    while not state.is_terminal():
        state.apply_action(state.legal_actions()[0] if state.is_chance_node() else bot.step(state))
    assert sum(state.returns()) == 0 and len(state.history()) > 3


@pytest.mark.slow
def test_outcome_sampling_stays_finite_in_your_call_at_its_defaults():
    game = uno_env.openspiel_game("your_call")
    solver = outcome_sampling_mccfr.OutcomeSamplingSolver(game)
    for _ in range(20):
        solver.iteration()
    first = solver.average_policy().action_probabilities(game.new_initial_state())
    assert sum(first.values()) == pytest.approx(1)


def test_chance_nodes_alone_choose_the_deal():
    game = uno_env.openspiel_game()
    cached = pyspiel.load_game(f"cached_tree(game={game})")
    tables = [str(dealt(game, seed)) for seed in range(5)]
    assert len(set(tables)) == 5 and [str(dealt(cached, seed)) for seed in range(5)] == tables

    def first_observations(seed):
        env = rl_environment.Environment(game)
        env.seed(seed)
        return [env.reset().observations["info_state"] for _ in range(2)]

    assert first_observations(1) == first_observations(1) != first_observations(2)


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
@pytest.mark.parametrize("game", ["classic", small_games.uno(), "your_call"], ids=str)
def test_a_copied_game_or_state_plays_on_alike(game, copied):
    game = uno_env.openspiel_game(game, seed=3, skip_forced=True)
    states = [dealt(game, 0), dealt(copied(game), 0), copied(dealt(game, 0))]
    for state in states:
        while not state.is_terminal() and state.move_number() < 30:
            state.apply_action(state.legal_actions()[0])
    assert (
        len({(str(state), state.history_str(), state.information_state_string(0)) for state in states}) == 1
    )


@pytest.mark.slow
def test_a_pickle_opens_in_a_new_process():
    state = dealt(game := uno_env.openspiel_game("flip"), 0)
    code = (
        "import pickle, sys; game, state = pickle.load(sys.stdin.buffer); print(game, state.legal_actions())"
    )
    shown = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps((game, state)), cwd=ROOT)
    assert shown.decode().strip() == f"{game} {state.legal_actions()}"


def test_there_is_no_empty_information_state_tensor():
    game = uno_env.openspiel_game(small_games.your_call())
    for ask in (game.new_initial_state().information_state_tensor, game.information_state_tensor_size):
        with pytest.raises(uno_env.InputError, match="no information_state_tensor"):
            ask()


@pytest.mark.parametrize(
    "game", [uno_env.load_game("classic", max_moves=12), small_games.uno(), small_games.your_call()], ids=str
)
def test_a_playthrough_is_made_again_from_its_actions(game):
    name = str(uno_env.openspiel_game(game))
    lines = generate_playthrough.playthrough_lines(name, seed=0)
    actions = [int(line.removeprefix("action: ")) for line in lines if line.startswith("action: ")]
    assert actions and generate_playthrough.playthrough_lines(name, action_sequence=actions, seed=1) == lines


def test_a_resampled_state_does_not_pass_for_one_with_an_empty_history():
    state = dealt(uno_env.openspiel_game(), 0)
    other = state.resample_from_infostate(state.current_player(), lambda: 0.5).clone()
    assert other.information_state_string() == state.information_state_string()
    for ask in (other.history, other.full_history, other.history_str):
        with pytest.raises(uno_env.InputError, match="no history"):
            ask()


@pytest.mark.slow
@pytest.mark.parametrize("game", ["classic", "flip", "your_call", small_games.uno()], ids=str)
def test_their_own_tests_of_the_api(game):
    from open_spiel.integration_tests.api_test import EnforceAPIOnPartialTreeBase

    members = {"game": uno_env.openspiel_game(game), "game_name": "uno_lab"}
    tests = unittest.defaultTestLoader.loadTestsFromTestCase(
        type("Ours", (EnforceAPIOnPartialTreeBase,), members)
    )
    result = tests.run(unittest.TestResult())
    assert result.testsRun and not result.errors + result.failures
