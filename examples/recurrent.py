"""A learner of your own in one file: an actor-critic whose policy has a memory.

python examples/recurrent.py gru_run
python -m training.tournament random "gru=gru_run(network=examples/recurrent.py:Policy)"
"""

import sys
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

import training
import uno_env


class Policy(nn.Module):
    """With a `memory_size`, a network takes and returns a memory, which its agent keeps for each seat."""

    scale: Tensor

    def __init__(self, game: uno_env.Game, width: int = 64) -> None:
        super().__init__()
        self.memory_size = width
        self.register_buffer("scale", torch.tensor(game.layout.scale))
        self.encode, self.remember = nn.Linear(game.layout.size, width), nn.GRUCell(width, width)
        self.head = nn.Linear(2 * width, game.action_count + 1)
        self.head.bias.data[:-1] += 2 * torch.tensor(game.play_actions)  # so that the first games end

    def forward(self, observation: Tensor, mask: Tensor, memory: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        seen = self.encode(observation * self.scale).relu()
        memory = self.remember(seen, memory)
        out = self.head(torch.cat([seen, memory], dim=1))
        return out[:, :-1].masked_fill(~mask, -1e9), out[:, -1], memory


class Learner(training.Learner):
    class Settings(training.Learner.Settings):  # type: ignore[valid-type, misc]
        learning_rate: float = 2e-3
        entropy: float = 0.01
        unroll: int = 4
        """How many of a seat's decisions the gradient runs back through."""

    def __init__(self, config: Any, policy: Any, group: Any) -> None:
        super().__init__(config, policy, group)
        self.optimizer = torch.optim.Adam(policy.network.parameters(), self.settings.learning_rate)
        self.rollouts = training.Rollouts(self, games=256, size=4096, decide=self.decide)

    def decide(self, turn: Any) -> dict[str, Any]:
        empty = np.zeros((len(turn.view), turn.policy.network.memory_size), np.float32)
        memory = turn.previous("next_memory", at_first=empty)
        logits, value, after = self.policy.network(*map(self.tensor, (turn.inputs, turn.mask, memory)))
        return turn.sample(logits.cpu()) | {"value": value, "memory": memory, "next_memory": after}

    def update(self) -> dict[str, Any]:
        """Start from the stored memories of some decisions, and follow each seat's trajectory from there."""
        played = self.rollouts.collect()
        played["target"] = played["value"] + played.advantages(discount=0.99, gae_lambda=0.8)
        rows = self.rng.choice(played.ready, 2 * len(played.ready) // self.settings.unroll)
        memory, losses = self.tensor(played["memory"][rows]), []
        for _ in range(self.settings.unroll):
            inputs, mask, action, target = (
                self.tensor(played[name][rows]) for name in ("inputs", "mask", "action", "target")
            )
            logits, value, memory = self.policy.network(inputs, mask, memory)
            moves, error = torch.distributions.Categorical(logits=logits, validate_args=False), target - value
            losses.append(
                error.square()
                - error.detach() * moves.log_prob(action)
                - self.settings.entropy * moves.entropy()
            )
            goes_on = np.isin(played["successor"][rows], played.ready)
            rows, memory = played["successor"][rows][goes_on], memory[goes_on]
        loss = torch.cat(losses).mean()
        self.descend(self.optimizer, loss)
        return {"loss": loss, "memory/size": np.abs(played["memory"]).mean()} | self.rollouts.metrics

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)


if __name__ == "__main__":
    config = {
        "game": "classic",
        "algorithm": f"{__file__}:Learner",
        "network": {"kind": f"{__file__}:Policy"},
        "opponents": {"self": 1, "random": 1},
        "steps": 2_000_000,
        "evaluation": {"every": 500_000, "final_games": 2000},
    }
    print(training.train.train(config, out=sys.argv[1] if sys.argv[1:] else None).summary["win_rates"])
