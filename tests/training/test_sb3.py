import functools

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecMonitor, VecNormalize

import agents
import training
import uno_env
from tests.commands import TINY
from training.learning.config import Config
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
    learner, view = start_learner(Config(**TINY | {"algorithm": "sb3"})), some_view("casual")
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
