"""RLlib's PPO on the PettingZoo env, with action masks and one policy for all seats.

RLlib pins an older Gymnasium, so give it a virtual environment of its own: pip install ".[rllib]"
"""

import os
from typing import Any

import numpy as np
import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune import register_env
from torch import nn

import training
import uno_env

GAME = uno_env.load_game("your_call")  # an illegal move raises


class Masked(TorchRLModule, ValueFunctionAPI):
    """RLlib's default modules cannot read a dict observation, so this one takes the mask from it."""

    def setup(self) -> None:
        self.scale = torch.tensor(GAME.layout.scale)
        self.body = nn.Sequential(
            nn.Linear(GAME.layout.size, 64), nn.ReLU(), nn.Linear(64, GAME.action_count + 1)
        )

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
        seen = batch[Columns.OBS]
        logits = self.body(seen["observation"] * self.scale)[..., :-1]
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(seen["action_mask"] == 0, -1e9)}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> torch.Tensor:
        return self.body(batch[Columns.OBS]["observation"] * self.scale)[..., -1]


class Trained:
    """The module as an agent."""

    reads_events = False

    def __init__(self, module: Masked) -> None:
        self.module = module

    def act(self, view: uno_env.View) -> np.ndarray:
        seen = {"observation": torch.tensor(view.observation), "action_mask": torch.tensor(view.action_mask)}
        logits = self.module.forward_inference({Columns.OBS: seen})[Columns.ACTION_DIST_INPUTS]
        return torch.distributions.Categorical(logits=logits).sample().numpy()


def main(iterations: int = 20) -> None:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    ray.init(num_cpus=1, include_dashboard=False)
    register_env("uno", lambda _: PettingZooEnv(uno_env.env(GAME, skip_forced=True)))
    algorithm = (
        PPOConfig()
        # RLlib's own check of an env steps actions without looking at the mask.
        .environment("uno", disable_env_checking=True)
        .env_runners(num_env_runners=0, batch_mode="complete_episodes")
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
        .rl_module(rl_module_spec=RLModuleSpec(module_class=Masked))
        .training(train_batch_size_per_learner=4000, minibatch_size=500, num_epochs=4, lr=3e-3, lambda_=0.95)
        .debugging(seed=0)
        .build_algo()
    )
    agent = Trained(algorithm.get_module("shared"))
    print("before:", training.win_rate(agent, "random", GAME, games=2000))
    for _ in range(iterations):
        algorithm.train()
    print("after:", training.win_rate(agent, "random", GAME, games=2000))
    algorithm.stop()
    ray.shutdown()


if __name__ == "__main__":
    main()
