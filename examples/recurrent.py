"""A training loop of your own on `uno_env.batch`: a masked recurrent policy, which then enters a tournament.

python examples/recurrent.py recurrent.safetensors
python -m training.tournament random "gru=examples/recurrent.py:Recurrent(path=recurrent.safetensors)"
"""

import sys
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

import uno_env

GAME = uno_env.load_game("classic")
WIDTH, GAMES, STEPS = 64, 512, 16
DISCOUNT, LAMBDA, ENTROPY = 0.99, 0.8, 0.01


class Policy(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.scale = torch.tensor(GAME.layout.scale)
        self.encode = nn.Linear(GAME.layout.size, WIDTH)
        self.remember = nn.GRUCell(WIDTH, WIDTH)
        self.head = nn.Linear(2 * WIDTH, GAME.action_count + 1)
        self.head.bias.data[:-1] += 2 * torch.tensor(GAME.play_actions)  # so that the first games end

    def forward(self, observation: Any, mask: Any, memory: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        seen = self.encode(torch.tensor(observation) * self.scale).relu()
        memory = self.remember(seen, memory)
        out = self.head(torch.cat([seen, memory], dim=1))
        return out[:, :-1].masked_fill(~torch.tensor(mask), -1e9), out[:, -1], memory


def train(updates: int = 600) -> Policy:
    """Actor-critic by self-play. Each seat has its own memory, and its own chain of decisions."""
    torch.manual_seed(0)
    policy, rows = Policy(), torch.arange(GAMES)
    optimizer = torch.optim.Adam(policy.parameters(), lr=2e-3)
    batch = uno_env.batch(GAME, games=GAMES, seed=12345, skip_forced=True, max_moves=300)
    step, memories = batch.reset(), torch.zeros(GAMES, GAME.players, WIDTH)

    for _ in range(updates):
        trace, memories = [], memories.detach()
        for _ in range(STEPS):
            seat = torch.tensor(step.player)
            logits, value, memory = policy(step.observation, step.action_mask, memories[rows, seat])
            moves = torch.distributions.Categorical(logits=logits, validate_args=False)
            action = moves.sample()
            step = batch.step(action.numpy())  # an illegal action would raise
            ended = torch.tensor(step.terminated | step.truncated)[:, None]
            reward = torch.tensor(step.reward - step.truncated[:, None])  # stalling loses
            memories = memories.index_put((rows, seat), memory) * ~ended[..., None]
            trace.append((seat, moves.log_prob(action), moves.entropy(), value, reward, ended))

        # Walk back, with each seat's return from its next decision on. It is NaN while that is unknown.
        ahead, losses = torch.full((GAMES, GAME.players), torch.nan), []
        for seat, log_probability, entropy, value, reward, ended in reversed(trace):
            ahead = reward + torch.where(ended, 0, ahead)
            target = torch.where(ahead[rows, seat].isnan(), value, ahead[rows, seat]).detach()
            error = target - value
            losses.append((error.square() - error.detach() * log_probability - ENTROPY * entropy).mean())
            ahead[rows, seat] = DISCOUNT * (value + LAMBDA * error).detach()
        optimizer.zero_grad()
        torch.stack(losses).mean().backward()
        optimizer.step()
    return policy


class Recurrent:
    """The policy as an agent. `game_id` and `seat` say whose memory each row of a view needs."""

    reads_events = False

    def __init__(self, path: str) -> None:
        self.policy, self.memories = Policy(), dict[tuple[int, int], Tensor]()
        self.policy.load_state_dict(load_file(path))

    @torch.no_grad()
    def act(self, view: uno_env.View) -> np.ndarray:
        keys = list(zip(view.game_id.tolist(), view.seat.tolist(), strict=True))
        before = [
            torch.zeros(WIDTH) if new else self.memories[key]
            for key, new in zip(keys, view.first, strict=True)
        ]
        logits, _, after = self.policy(view.observation, view.action_mask, torch.stack(before))
        self.memories.update(zip(keys, after, strict=True))
        return logits.argmax(dim=1).numpy()

    def finish(self, view: uno_env.View, rewards: np.ndarray) -> None:
        for key in zip(view.game_id.tolist(), view.seat.tolist(), strict=True):
            self.memories.pop(key, None)


if __name__ == "__main__":
    save_file(train().state_dict(), sys.argv[1] if sys.argv[1:] else "recurrent.safetensors")
