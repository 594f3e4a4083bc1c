import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import vector
from hypothesis import given
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy as evaluate_with_masks
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecNormalize

import agents
import uno_env
from tests.strategies import any_game, examples
from tests.tables import GAMES
from training.sb3 import vec_env


def make(name="flip", **settings):
    return gymnasium.make(f"uno_env:uno/{name}-v0", **settings)


def make_vec(name="flip", num_envs=32, **settings):
    return gymnasium.make_vec(f"uno_env:uno/{name}-v0", num_envs=num_envs, **settings)


def trace(envs, seed, steps=150):
    _, info = envs.reset(seed=seed)
    seen = []
    for _ in range(steps):
        observation, reward, terminated, truncated, info = envs.step(info["action_mask"].argmax(axis=1))
        seen.append((observation.tobytes(), reward.tolist(), terminated.tolist(), truncated.tolist()))
    return seen


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("text", [False, True])
def test_gymnasiums_checker(name, text):
    check_env(make(name, opponent=agents.load("heuristic"), text=text).unwrapped)


@examples(25)
@given(any_game)
def test_every_option_works(game):
    options = {key: value for key, value in game.options.items() if key != "on_illegal"}
    check_env(make(game.name, **options).unwrapped)
    envs = make_vec(game.name, 4, **game.options)
    assert trace(envs, 1, 30) == trace(envs, 1, 30)


def test_a_seed_repeats_a_run_with_its_opponents_even_if_they_are_shared():
    opponent = agents.load("random")
    one, other = make_vec(opponent=opponent), make_vec(opponent=opponent)
    assert trace(one, 3) == trace(other, 3) == trace(one, 3) != trace(one, 4)


def test_the_seat_is_drawn_unless_it_is_fixed():
    assert set(make_vec(players=3).reset(seed=0)[1]["seat"]) == {0, 1, 2}
    assert set(make_vec(players=3, seat=2).reset(seed=0)[1]["seat"]) == {2}


def test_each_other_seat_can_have_its_own_opponent():
    class Seated:
        def __init__(self):
            self.seats = set()

        def act(self, view):
            self.seats.update(view.seat.tolist())
            return view.action_mask.argmax(axis=1)

    opponents = [Seated(), Seated()]
    trace(uno_env.envs.gymnasium_env.SeatVectorEnv("flip", 8, opponents, seat=1, players=3), 0, 20)
    assert [opponent.seats for opponent in opponents] == [{2}, {0}]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"opponent": "random"}, "agents.load"),
        ({"opponent": [None, None]}, "give one opponent, or 1"),
        ({"seat": 2}, "seat must be"),
    ],
)
def test_wrong_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        make(**settings)


def test_an_illegal_move_forfeits_and_the_mask_is_reached_through_wrappers():
    env = make()
    _, info = env.reset(seed=0)
    mask = env.get_wrapper_attr("action_masks")()
    assert (
        mask.dtype == bool
        and info["action_mask"].dtype == np.int8
        and np.array_equal(mask, info["action_mask"])
    )
    assert env.step(mask.argmin())[1:4] == (-1, True, False)


def test_a_game_that_ends_before_the_learners_first_move_is_an_episode_of_one_step():
    env = make("classic", seat=1)
    _, info = env.reset(
        seed=0, options={"position": {"hands": [["red 1"], ["blue 2"]], "discard_pile": ["red 3"]}}
    )
    assert info["action_mask"].sum() == 1
    _, reward, terminated, _, info = env.step(info["action_mask"].argmax())
    assert (reward, terminated, info["is_success"]) == (-1, True, False)


def test_such_games_count_so_that_an_equal_learner_gets_the_even_share():
    envs = make_vec(
        "casual", 20_000, players=10, hand_size=2, seven_zero=True, jump_in=True, skip_forced=True
    )
    envs.reset(seed=0)
    assert not envs.unwrapped._one_seat.seating.running.all()
    bot, rewards, done = agents.load("random"), np.zeros(20_000), np.zeros(20_000, bool)
    while not done.all():
        _, reward, terminated, _, _ = envs.step(bot.act(envs.unwrapped.view()))
        rewards, done = rewards + reward * ~done, done | terminated
    assert np.mean(rewards == 1) == pytest.approx(0.1, abs=0.007) and rewards.all()


def test_the_vector_env_restarts_in_the_next_step_and_works_under_wrappers():
    envs = vector.DictInfoToList(vector.NormalizeReward(vector.RecordEpisodeStatistics(make_vec("casual"))))
    _, infos = envs.reset(seed=0)
    over, episodes = np.zeros(32, bool), []
    for _ in range(150):
        _, reward, terminated, _, infos = envs.step(
            np.array([info["action_mask"].argmax() for info in infos])
        )
        assert not (reward[over].any() or terminated[over].any())
        episodes += [(info["episode"]["r"], info["is_success"]) for info in infos if "episode" in info]
        over = terminated
    assert set(episodes) == {(1, True), (-1, False)}


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_gymnasiums_own_vector_envs_work_too(mode):
    envs = make_vec(num_envs=2, vectorization_mode=mode, opponent=agents.load("heuristic"))
    assert trace(envs, 0, 60) == trace(envs, 0, 60)
    envs.close()


def steps_of(envs, resets):
    """After each reset, what 60 steps give, in a form that does not depend on dtypes."""
    seen = []
    for start in resets:
        observation, _ = envs.reset(**start)
        seen.append(observation.tolist())
        for _ in range(60):
            masks = np.array(envs.call("action_masks")) if hasattr(envs, "call") else envs.action_masks()
            *arrays, info = envs.step(masks.argmax(axis=1))
            seen.append([array.tolist() for array in (*arrays, info["seat"], info["action_mask"])])
    return seen


@pytest.mark.parametrize("limit", [None, -1, 1, 7])
def test_with_a_list_of_seeds_and_a_step_limit_it_plays_as_gymnasiums_own(limit):
    settings = {"players": 3, "hand_size": 2, "max_episode_steps": limit, "disable_env_checker": True}

    def resets():
        yield {"seed": [5, 5, 9]}
        yield {"seed": [None, 1, None]}
        yield {"seed": [2, 3, 4], "options": {"reset_mask": np.array([True, False, True])}}
        yield {}

    native, own = (make_vec("casual", 3, vectorization_mode=mode, **settings) for mode in (None, "sync"))
    assert steps_of(native, resets()) == steps_of(own, resets())


def test_one_seed_ends_what_a_list_of_seeds_began():
    envs = make_vec(num_envs=2)
    envs.reset(seed=[1, None])
    assert trace(envs, 3) == trace(make_vec(num_envs=2), 3)
    for seeds, message in (([1], "a list of 2"), ([1, -1], "seed must be")):
        with pytest.raises(uno_env.InputError, match=message):
            envs.reset(seed=seeds)


def test_the_vector_env_shows_a_human_each_step(capsys):
    envs = make_vec(num_envs=2, render_mode="human")
    trace(envs, 0, 3)
    assert capsys.readouterr().out.count("Top card") == 4 and envs.render() == (None, None)


def test_under_vec_normalize_a_learner_learns_from_what_it_saw():
    envs = VecNormalize(make_vec_env("uno_env:uno/classic-v0", n_envs=2, seed=0))
    model, seen = MaskablePPO("MlpPolicy", envs, n_steps=8, batch_size=16, n_epochs=1), []

    def keep(variables, _):
        seen.append(variables["obs_tensor"].numpy().copy())
        return True

    model.learn(16, callback=keep)
    stored = model.rollout_buffer.observations.reshape(2, 8, -1).swapaxes(0, 1)
    assert np.min(seen) < 0 and np.array_equal(stored, seen)


@pytest.mark.filterwarnings("ignore:Evaluation environment")
@pytest.mark.parametrize("new_env", [lambda: make("classic"), lambda: vec_env("classic", 2, seed=0)])
def test_the_first_forfeit_names_masks_as_the_likely_cause(new_env, capsys):
    model = MaskablePPO("MlpPolicy", env := new_env(), n_steps=8, batch_size=8, seed=0)
    evaluate_with_masks(model, env, n_eval_episodes=2)
    assert "masks" not in capsys.readouterr().err
    evaluate_policy(model, env, n_eval_episodes=5)
    assert capsys.readouterr().err.count("action masks are not used") == 1
