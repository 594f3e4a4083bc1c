"""One suite over every game."""

import copy
import json
import pickle

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, seed_test

import uno_env
from tests.tables import GAMES, HOUSE_RULES

VARIANTS = [
    *(uno_env.load_game(name) for name in GAMES),
    uno_env.load_game("flip", players=10, teams=True, max_moves=300, **HOUSE_RULES),
    uno_env.load_game("casual", players=3, target_score=100, reward="points"),
    uno_env.load_game("your_call", players=6, reward="points"),
]
pytestmark = pytest.mark.parametrize("game", VARIANTS, ids=repr)


def run(env, moves, seed=0):
    """Play at random, and return all that was seen."""
    seen = []
    for agent in env.possible_agents:
        env.action_space(agent).seed(seed)
    for agent in env.agent_iter(moves):
        observation, reward, terminated, truncated, _ = env.last()
        seen.append((agent, observation["observation"].tobytes(), reward))
        env.step(
            None if terminated or truncated else env.action_space(agent).sample(observation["action_mask"])
        )
    return seen


def first_games(game, games, count, **settings):
    """Each deal's ending, from a batch that restarts by itself."""
    batch, endings = uno_env.batch(game, games=games, seed=5, **settings), {}
    step, deals = batch.reset(), np.arange(games)
    while not endings.keys() >= set(range(count)):
        ids, step = step.game_id, batch.step(batch.random_actions())
        for row in np.flatnonzero(step.terminated | step.truncated):
            endings[deals[row]] = (ids[row], step.scores[row].tolist(), step.winners[row].tolist())
            deals[row] += games
    return [endings[deal] for deal in range(count)]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("skip_forced", [False, True])
def test_pettingzoos_own_tests(game, skip_forced):
    api_test(uno_env.env(game, skip_forced=skip_forced), num_cycles=150)
    seed_test(lambda: uno_env.env(game, skip_forced=skip_forced), num_cycles=50)


def test_it_is_registered(game):
    assert pettingzoo.make("aec", f"uno/{game.id}", **game.options).unwrapped.game == game


def test_the_same_games_at_any_batch_size_and_thread_count_and_without_forced_moves(game):
    expected = first_games(game, 7, 40)
    assert first_games(game, 200, 40, threads=3) == expected
    assert first_games(game, 40, 40, skip_forced=True) == expected
    assert len({ending[0] for ending in expected}) == 40


def test_an_env_plays_game_0_of_a_batch(game):
    env, batch = uno_env.env(game), uno_env.batch(game, games=3, seed=9)
    env.reset(seed=9)
    step = batch.reset()
    while not (step.terminated[0] or step.truncated[0]):
        observation = env.last()[0]
        assert env.agent_selection == f"player_{step.player[0]}"
        assert np.array_equal(observation["observation"], step.observation[0])
        assert np.array_equal(observation["action_mask"], step.action_mask[0])
        assert sorted(env.legal_moves().values()) == np.flatnonzero(step.action_mask[0]).tolist()
        actions = batch.random_actions()
        env.step(actions[0])
        step = batch.step(actions)
        assert list(env.rewards.values()) == step.reward[0].tolist()
    assert (
        [info["score"] for info in env.infos.values()] == step.scores[0].tolist() == env.position()["scores"]
    )
    with pytest.raises(ValueError, match="already over"):
        env.reset(options={"position": env.position()})


def test_options_survive_a_seeded_reset_and_an_unseeded_one_deals_the_next_game(game):
    env, batch = uno_env.env(game), uno_env.batch(game, games=2, seed=4)
    env.reset(seed=4)
    env.reset()
    batch.reset()
    assert env.game.options == game.options and env.position() == batch.position(1)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_keeps_the_game_in_progress(game, clone):
    env = uno_env.env(game)
    env.reset(seed=1)
    run(env, 20)
    twin = clone(env)
    assert twin.view().events() == env.view().events()
    assert run(twin, 200) == run(env, 200)


def test_only_the_seat_to_move_has_a_mask(game):
    env = uno_env.env(game)
    env.reset(seed=1)
    assert [agent for agent in env.agents if env.observe(agent)["action_mask"].any()] == [env.agent_selection]


def test_the_layout_covers_the_vectors_and_the_state_starts_with_the_observation(game):
    env = uno_env.env(game)
    env.reset(seed=1)
    run(env, 30)
    observation, state = env.last()[0]["observation"], env.state()
    assert sum(part.size for part in env.layout.split(observation).values()) == len(observation)
    assert env.state_space.contains(state) and np.array_equal(state[: len(observation)], observation)


def test_a_table_and_a_render_tell_the_game_in_words(game):
    env = uno_env.env(game, render_mode="ansi")
    env.reset(seed=1)
    run(env, 25)
    table, position = env.view().table(), env.position()
    json.dumps([position, env.view().facts(), table.history])
    assert all(text in str(table) for text in [*table.hand, *table.legal_moves, table.history[-1]["text"]])
    assert all(card in env.render() for hand in position["hands"] for card in hand)


def test_a_view_has_the_whole_history_though_forced_moves_are_skipped(game):
    asked, skipping = (
        uno_env.batch(game, games=1, autoreset=False, skip_forced=skip) for skip in (False, True)
    )
    for batch in (asked, skipping):
        batch.keep_moves()
        batch.reset()
        while batch.running.any():
            batch.step(batch.random_actions())
    view = skipping.view()
    assert len(view.events()) == view.history_count[0]
    assert view.events() == asked.view().events() and skipping.moves(0) == asked.moves(0)
    kinds = [game.event_kinds[kind] for kind in view.history[0, :, 1] if kind]
    assert kinds == [event["kind"] for event in view.events()][-64:]


def test_first_is_true_once_for_each_seat(game):
    batch, asked = uno_env.batch(game, games=8), set()
    batch.reset()
    for _ in range(200):
        view = batch.view()
        keys = list(zip(view.game_id.tolist(), view.seat.tolist(), strict=True))
        assert view.first.tolist() == [key not in asked for key in keys]
        asked.update(keys)
        batch.step(batch.random_actions())


def test_a_game_takes_under_6_kb(game):
    assert uno_env.batch(game, games=1).state.nbytes < 6000
