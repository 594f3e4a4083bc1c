"""TorchRL's PPO on the PettingZoo env, with one policy for all seats: pip install torchrl"""

import numpy as np
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

import uno_env
from training.tournament import tournament

GAME = uno_env.load_game("classic", deck="tiny", hand_size=2, reshuffle=False)  # an illegal move raises
SEEN = ("observation", "observation")


class Network(nn.Module):
    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.scale = torch.tensor(GAME.layout.scale)
        self.layers = nn.Sequential(nn.Linear(GAME.layout.size, 64), nn.ReLU(), nn.Linear(64, outputs))

    def forward(self, observation: torch.Tensor) -> torch.Tensor:
        return self.layers(observation * self.scale)  # the env gives bytes


class Trained:
    reads_events = False

    def __init__(self, network: Network) -> None:
        self.network = network

    def act(self, view: uno_env.View) -> np.ndarray:
        logits = self.network(torch.from_numpy(view.observation)).detach().numpy()
        return np.where(view.action_mask, logits, -np.inf).argmax(axis=1)


def decisions(env: PettingZooWrapper, actor: ProbabilisticActor) -> TensorDict:
    """One game's decisions, each with the return of the seat that made it."""

    def policy(step: TensorDict) -> TensorDict:
        actor(step["seats"])
        return step

    game = env.rollout(1000, policy)
    rows = game["seats"]
    rows["value_target"] = game["next", "seats", "reward"].flip(0).cumsum(0).flip(0)
    return rows[rows["mask"]]  # an idle seat has a row too, in which every action counts as legal


def main(updates: int = 15) -> None:
    torch.manual_seed(0)
    ours = uno_env.env(GAME, skip_forced=True)
    env = PettingZooWrapper(ours, group_map={"seats": ours.possible_agents}, use_mask=True, seed=0)
    network = Network(GAME.action_count)
    actor = ProbabilisticActor(
        TensorDictModule(network, [SEEN], ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = TensorDictModule(Network(1), [SEEN], ["state_value"])
    loss = ClipPPOLoss(actor, critic, normalize_advantage=True)
    optimizer = torch.optim.Adam(loss.parameters(), lr=3e-3)
    for _ in range(updates):
        with torch.no_grad():
            batch = critic(TensorDict.cat([decisions(env, actor) for _ in range(32)]))
        batch["advantage"] = batch["value_target"] - batch["state_value"]
        for _ in range(4):
            terms = loss(batch)
            optimizer.zero_grad()
            (terms["loss_objective"] + terms["loss_critic"] + terms["loss_entropy"]).backward()
            optimizer.step()
    print(tournament({"torchrl": Trained(network), "uniform": "uniform"}, GAME, games=2000))


if __name__ == "__main__":
    main()
