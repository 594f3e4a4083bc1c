"""Tianshou's DQN on the PettingZoo env, against random seats: pip install tianshou"""

from typing import Any

import numpy as np
import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.algorithm.random import MARLRandomDiscreteMaskedOffPolicyAlgorithm
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.trainer import OffPolicyTrainerParams
from torch import nn

import uno_env
from training.tournament import tournament

GAME = uno_env.load_game("your_call", rounds=1)  # an illegal move raises
LONGEST_GAME = 64


class QNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(GAME.layout.size, 64), nn.ReLU(), nn.Linear(64, GAME.action_count)
        )

    def forward(
        self, observation: np.ndarray, state: Any = None, info: Any = None
    ) -> tuple[torch.Tensor, Any]:
        return self.layers(torch.from_numpy(observation * GAME.layout.scale)), state  # the env gives bytes


class Trained:
    reads_events = False

    def __init__(self, network: QNetwork) -> None:
        self.network = network

    def act(self, view: uno_env.View) -> np.ndarray:
        values = self.network(view.observation)[0].detach().numpy()
        return np.where(view.action_mask, values, -np.inf).argmax(axis=1)


def make_env() -> PettingZooEnv:
    return PettingZooEnv(uno_env.env(GAME, skip_forced=True))


def main() -> None:
    torch.manual_seed(0)
    np.random.seed(0)  # noqa: NPY002  # Tianshou explores with numpy's global generator
    network, env = QNetwork(), make_env()
    policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.2)
    # The next row of Tianshou's buffer may be the other seat's, so the returns run to the end of the game.
    learner = DQN(
        policy=policy, optim=AdamOptimizerFactory(lr=1e-3), gamma=1, n_step_return_horizon=LONGEST_GAME
    )
    opponent = MARLRandomDiscreteMaskedOffPolicyAlgorithm(env.action_space)
    seats = MultiAgentOffPolicyAlgorithm(algorithms=[learner, opponent], env=env)
    envs, buffer = DummyVectorEnv([make_env] * 16), VectorReplayBuffer(100_000, 16)
    envs.seed(0)
    seats.run_training(
        OffPolicyTrainerParams(
            training_collector=Collector(seats, envs, buffer, exploration_noise=True),
            max_epochs=1,
            epoch_num_steps=150_000,
            collection_step_num_env_steps=4800,
            update_step_num_gradient_steps_per_sample=0.01,
            batch_size=512,
            show_progress=False,
        )
    )
    print(tournament({"tianshou": Trained(network), "random": "random"}, GAME, games=2000))


if __name__ == "__main__":
    main()
