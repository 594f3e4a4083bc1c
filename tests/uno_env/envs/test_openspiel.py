import copy
from collections import Counter

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import ismcts, mcts, outcome_sampling_mccfr

import uno_env
from tests import small_games
from tests.tables import HOUSE_RULES

MODES = pyspiel.GameType.ChanceMode


@pytest.mark.parametrize(
    ("name", "options", "mode"),
    [
        ("your_call", {"players": 3, "rounds": 2, "reward": "points"}, MODES.DETERMINISTIC),
        ("classic", {"deck": "tiny", "hand_size": 2, "reshuffle": False}, MODES.EXPLICIT_STOCHASTIC),
        ("flip", {"deck": "small", "reshuffle": False, "skip_forced": True}, MODES.EXPLICIT_STOCHASTIC),
        ("casual", {"players": 4, "teams": True, "max_moves": 60, **HOUSE_RULES}, MODES.SAMPLED_STOCHASTIC),
        ("flip", {"max_moves": 40, "reward": "points"}, MODES.SAMPLED_STOCHASTIC),
    ],
)
def test_random_sim_test(name, options, mode):
    game = uno_env.openspiel_game(name, **options)
    assert game.get_type().chance_mode == mode
    pyspiel.random_sim_test(game, num_sims=2, serialize=mode != MODES.SAMPLED_STOCHASTIC, verbose=False)


def test_it_plays_as_the_env_does():
    env, state = (
        uno_env.env("classic", max_moves=300),
        uno_env.openspiel_game(seed=4, max_moves=300).new_initial_state(),
    )
    env.reset(seed=4)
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

    expected, dealt = Counter(), Counter(map(table, batch.state))
    for drawn, chance in game.deal.every():
        expected[table(spiel.dealt(drawn).states[0])] += chance * len(batch)
    assert dealt.keys() == expected.keys()
    assert max(abs(dealt[cards] - mean) / mean**0.5 for cards, mean in expected.items()) < 4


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
