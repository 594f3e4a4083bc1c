"""The env among other libraries' wrappers and processes."""

import pickle
import subprocess
import sys

import gymnasium
import pytest

import uno_env
from tests.commands import ENVIRONMENT


def test_copies_of_an_unseeded_env_deal_different_games():
    stored = pickle.dumps(uno_env.env())
    copies = [pickle.loads(stored) for _ in range(4)]
    for env in copies:
        env.reset()
    assert len({str(env.position()["hands"]) for env in copies}) == 4


@pytest.mark.parametrize("flags", ["truncations", "terminations"])
def test_a_wrapper_can_end_the_game(flags):
    env = uno_env.env(players=3)
    env.reset(seed=0)
    with pytest.raises(ValueError, match="not None"):
        env.step(None)
    setattr(env, flags, dict.fromkeys(env.agents, True))
    left = [env.step(None) or agent for agent in env.agent_iter()]
    assert sorted(left) == env.possible_agents and not env.agents


def test_frameskip_is_refused_as_torchrl_expects():
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'"):
        gymnasium.make("uno_env:uno/flip-v0", frameskip=1)


IN_SUBPROCESSES = """
import gymnasium, torch, agents

torch.set_num_threads(2)
torch.ones(512, 512) @ torch.ones(512, 512)  # torch's threads now run

class Opponent:
    def act(self, view):
        torch.ones(512, 512) @ torch.ones(512, 512)
        return agents.load("pretrained").act(view)

envs = gymnasium.make_vec("uno_env:uno/classic-v0", 2, "async", {{"context": {!r}}}, opponent=Opponent(), seat=1)
print(envs.step(envs.reset(seed=0)[1]["action_mask"].argmax(axis=1))[0].shape)
envs.close()
"""


@pytest.mark.parametrize("method", ["fork", pytest.param("spawn", marks=pytest.mark.slow)])
def test_a_network_can_be_the_opponent_in_subprocesses(method):
    environment = {key: value for key, value in ENVIRONMENT.items() if key != "OMP_NUM_THREADS"}
    command = [sys.executable, "-c", IN_SUBPROCESSES.format(method)]
    assert subprocess.check_output(command, env=environment, text=True, timeout=200) == "(2, 250)\n"
