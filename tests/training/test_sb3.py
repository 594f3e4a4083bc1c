import functools

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecMonitor, VecNormalize

import agents
import training
import uno_env
from tests.commands import TINY
from tests.training.configs import config_of
from training.learning.workers import start_learner
from training.sb3 import as_agent, vec_env


def some_view(name):
    batch = uno_env.batch(name, games=500)
    batch.reset()
    for _ in range(20):
        batch.step(batch.random_actions())
    return batch.view()


def predicted(model, view):
    return model.predict(view.observation, action_masks=view.action_mask, deterministic=True)[0].tolist()


MAKERS = {
    "native": lambda: VecMonitor(vec_env("casual", games=2, opponent="heuristic", on_illegal="raise")),
    **{
        kind.__name__: functools.partial(
            make_vec_env, "uno_env:uno/casual-v0", 2, env_kwargs={"on_illegal": "raise"}, vec_env_cls=kind
        )
        for kind in (DummyVecEnv, SubprocVecEnv)
    },
}


@pytest.mark.filterwarnings("ignore:.*render_mode")
@pytest.mark.parametrize("kind", MAKERS)
def test_stock_tools_work_and_make_no_illegal_move(kind):
    env = MAKERS[kind]()
    callback = MaskableEvalCallback(
        env if kind == "SubprocVecEnv" else MAKERS[kind](), eval_freq=128, verbose=0
    )
    model = MaskablePPO("MlpPolicy", env, n_steps=128, n_epochs=1, seed=0).learn(256, callback=callback)
    rewards, _ = evaluate_policy(model, env, 20, return_episode_rewards=True)
    assert set(rewards) <= {1, -1} and len(rewards) == 20 and -1 <= callback.last_mean_reward <= 1
    assert as_agent(model).game.name == "casual"
    env.close()


def test_arrays_are_fresh_and_a_truncation_can_be_bootstrapped():
    env = vec_env("flip", games=4, max_moves=5, seed=0)
    earlier, ends = [env.reset()], []
    for _ in range(6):
        observation, reward, done, infos = env.step(env.action_masks().argmax(axis=1))
        assert not any(np.shares_memory(new, old) for new in (observation, reward, done) for old in earlier)
        earlier += [observation, reward, done]
        ends += [infos[row] for row in np.flatnonzero(done)]
    assert ends and all(
        info["TimeLimit.truncated"] and env.observation_space.contains(info["terminal_observation"])
        for info in ends
    )


def test_a_seed_takes_effect_at_the_next_reset():
    env = vec_env("flip", games=4)
    env.seed(5)
    assert np.array_equal(env.reset(), vec_env("flip", games=4, seed=5).reset())
    assert not np.array_equal(env.reset(), vec_env("flip", games=4, seed=5).reset())


def test_the_saved_policy_makes_the_moves_of_predict(tmp_path):
    learner, view = start_learner(config_of(**TINY | {"algorithm": "sb3"})), some_view("casual")
    learner.update()
    learner.policy.save(tmp_path / "policy.safetensors")
    assert agents.load(tmp_path).act(view).tolist() == predicted(learner.model, view)


@pytest.mark.parametrize("settings", [{}, {"net_arch": {"pi": [8], "vf": []}, "activation_fn": torch.nn.ELU}])
def test_a_users_own_model_becomes_an_agent_that_can_be_saved(tmp_path, settings):
    model = MaskablePPO(
        "MlpPolicy", gymnasium.make("uno_env:uno/flip-v0"), n_steps=64, policy_kwargs=settings
    ).learn(64)
    as_agent(model).save(tmp_path / "policy.safetensors")
    view = some_view("flip")
    assert agents.load(tmp_path).act(view).tolist() == predicted(model, view)
    model.save(tmp_path / "model.zip")
    loaded = MaskablePPO.load(tmp_path / "model.zip")
    assert as_agent(loaded, "flip").act(view).tolist() == predicted(model, view)
    with pytest.raises(ValueError, match="name its game"):
        as_agent(loaded)
    with pytest.raises(ValueError, match="is not that of classic-v0"):
        as_agent(loaded, "classic")


def test_a_model_with_normalised_observations_is_asked_itself():
    env = VecNormalize(vec_env("casual", games=8))
    model, view = MaskablePPO("MlpPolicy", env, n_steps=16).learn(128), some_view("casual")
    expected = model.predict(
        env.normalize_obs(view.observation), action_masks=view.action_mask, deterministic=True
    )[0]
    assert as_agent(model).act(view).tolist() == expected.tolist()
    assert training.win_rate(as_agent(model), game="casual", games=10).games == 10


def test_normalised_observations_reach_the_buffer_whole():
    model = MaskablePPO("MlpPolicy", VecNormalize(vec_env(games=8)), n_steps=16, n_epochs=1).learn(128)
    assert (
        -10 <= model.rollout_buffer.observations.min() < -1 and model.rollout_buffer.observations.max() <= 10
    )


def test_a_model_that_was_saved_with_a_space_of_bytes_still_loads(tmp_path):
    MaskablePPO("MlpPolicy", gymnasium.make("uno_env:uno/flip-v0"), n_steps=8, batch_size=8).save(
        tmp_path / "model"
    )
    assert MaskablePPO.load(tmp_path / "model", vec_env("flip", games=2)).learn(16).num_timesteps == 16


def test_a_saved_model_is_refused_without_the_statistics_that_it_learnt_with(tmp_path):
    env, view = VecNormalize(vec_env(games=8)), some_view("classic")
    model = MaskablePPO("MlpPolicy", env, n_steps=16, n_epochs=1).learn(128)
    model.save(tmp_path / "model"), env.save(tmp_path / "statistics")
    for bare_env in (None, vec_env(games=8)):
        with pytest.raises(ValueError, match="VecNormalize.load"):
            as_agent(MaskablePPO.load(tmp_path / "model", bare_env), "classic")
    loaded = MaskablePPO.load(
        tmp_path / "model", VecNormalize.load(tmp_path / "statistics", vec_env(games=8))
    )
    assert as_agent(loaded).act(view).tolist() == as_agent(model).act(view).tolist()


def test_a_plain_ppo_is_refused_for_its_lack_of_masks():
    with pytest.raises(ValueError, match="PPO knows no action masks"):
        as_agent(PPO("MlpPolicy", vec_env(games=2), n_steps=32))


@pytest.mark.parametrize("turns", [[0, 1, 1], [1, None, 0]])
def test_each_env_gets_its_own_position(turns):
    env = vec_env(games=3, seed=0)
    hands = [[["red 1"] * (1 + row % 2), ["blue 1", "blue 2", f"blue {3 + row}"]] for row in range(3)]
    positions = [
        {"hands": own, "discard_pile": ["red 3"], "turn": turn}
        for own, turn in zip(hands, turns, strict=True)
    ]
    env.set_options([{} if position["turn"] is None else {"position": position} for position in positions])
    sizes = env.layout["hand_sizes"].read(env.reset())[:, 0]
    for row, turn in enumerate(turns):
        assert sizes[row] >= 7 if turn is None else env.one_seat.view().facts(row)["hand"] == hands[row][turn]


def test_it_renders_frames_for_a_video():
    env = VecMonitor(vec_env(games=2, render_mode="rgb_array"))
    env.reset()
    assert env.render_mode == "rgb_array" and env.render().shape == (800, 1120, 3)
