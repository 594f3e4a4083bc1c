"""Magnetic mirror descent, among attackers that keep learning to beat it, as in Vinyals et al. (2019).

Self-play never meets a strategy that is several steps away from its own, such as a lopsided hand in Your
Call. An attacker that starts from nothing finds one. It then gets stuck there, so new ones keep coming.
"""

from typing import Any

import numpy as np
from pydantic import Field

from agents.networks import NetworkAgent
from training.algorithms.mmd import MagneticMirrorDescent, MMDSettings
from training.algorithms.ppo import PPOLearner
from training.learning.config import PPO, Config
from training.learning.defaults import RESPONSE
from training.learning.distributed import Group
from training.learning.policies import new_policy
from training.settings.sections import Positive, Weight
from uno_env import Agent, View
from uno_env.core.structs import Array

LONGEST_YOUTH, LASTING_RATE = 3_000_000, 0.002
"""The most `attacker_steps` by default, and the learning rate that an attacker keeps after them."""
SOFTNESS = 0.06
"""The policy meets an attacker e times as often as one that earns this much less."""
RECENT_GAMES = 2000
"""What an attacker earns is a moving mean over about so many games."""


class LeagueSettings(MMDSettings):
    attackers: Positive = Field(default=5, ge=2, le=16)
    """How many learn at a time. Together they make as many steps as the policy, and the newest makes half."""
    attacker_steps: Positive = LONGEST_YOUTH
    """When the newest has made so many, a new one replaces the one that earns least."""
    attacker_weight: Weight = 20
    """Their share of the policy's games, as a weight beside those of `opponents`."""


class Attacker(PPOLearner):
    def __init__(self, config: Config, policy: NetworkAgent, group: Group) -> None:
        super().__init__(config, policy, group)
        self.rollouts.finish, self.earns = self._count, -1.0

    def _count(self, view: View, rewards: Array) -> None:
        kept = (1 - 1 / RECENT_GAMES) ** len(rewards)
        self.earns = kept * self.earns + (1 - kept) * float(rewards.mean())

    def update(self) -> dict[str, float]:
        metrics = super().update()
        self.earns = self.group.means({"earns": self.earns})["earns"]
        return metrics

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"earns": self.earns}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self.earns = state["earns"]


class Attackers:
    """Learners that play only against the target, and the copies of them that it meets."""

    def __init__(self, config: Config, settings: LeagueSettings, group: Group) -> None:
        self._settings, self._group = settings, group
        most = settings.rollout * RESPONSE["minibatch"] // RESPONSE["rollout"]
        sizes = {"games": min(settings.games, RESPONSE["games"]), "rollout": settings.rollout}
        sizes |= {"minibatch": max(most, 2, group.size)}
        recipe = PPO.model_validate(RESPONSE | sizes | {"final_learning_rate": LASTING_RATE})
        network = config.network.model_copy(update={"twins": False, "weights": None, "hedge": 0})
        own = {"algorithm": "ppo", "learner": {}, "steps": settings.attacker_steps}
        self._config = config.model_copy(update=own | {"ppo": recipe, "network": network})
        policies = [new_policy(self._config, fresh=False) for _ in range(settings.attackers)]
        self.seated = [one.with_network(one.network, 1, place) for place, one in enumerate(policies)]
        self.learners: list[Attacker] = []
        self._numbers, self._turn = list(range(settings.attackers)), 0

    def aim_at(self, target: NetworkAgent) -> None:
        self._config = self._config.model_copy(update={"opponents": {target: 1}})
        self.learners = list(map(self._new_learner, self._numbers))

    def update(self) -> None:
        """One of them learns from a roll-out: by turns the newest, and the next of the others."""
        *older, newest = np.argsort(self._numbers)
        if self.learners[newest].progress == 1:
            weakest = np.argmin([one.earns for one in self.learners])
            self._numbers[weakest] = self._numbers[newest] + 1
            self.learners[weakest] = self._new_learner(self._numbers[weakest])
        place = older[self._turn // 2 % len(older)] if self._turn % 2 else newest
        self.learners[place].advance()
        self._turn += 1

    def seat(self) -> dict[Agent, float]:
        """The copies, brought up to date, with their weights. A rare strategy that pays is met often."""
        for agent, learner in zip(self.seated, self.learners, strict=True):
            agent.network.load_state_dict(learner.policy.network.state_dict())
        earnings = np.array([one.earns for one in self.learners])
        weights = np.exp((earnings - earnings.max()) / SOFTNESS)
        return dict(zip(self.seated, weights * self._settings.attacker_weight / weights.sum(), strict=True))

    def _new_learner(self, number: int) -> Attacker:
        config = self._config.model_copy(update={"seed": (self._config.seed + 1 << 32) + number})
        return Attacker(config, new_policy(config, fresh=False), self._group)

    def state_dict(self) -> dict[str, Any]:
        learners = [learner.state_dict() for learner in self.learners]
        return {"numbers": self._numbers, "turn": self._turn, "learners": learners}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._numbers, self._turn = state["numbers"], state["turn"]
        self.learners = list(map(self._new_learner, self._numbers))
        for learner, own in zip(self.learners, state["learners"], strict=True):
            learner.load_state_dict(own)


class League(MagneticMirrorDescent):
    Settings = LeagueSettings
    fixed_settings = (*MagneticMirrorDescent.fixed_settings, "attackers", "rollout")
    metrics = MagneticMirrorDescent.metrics | {"attackers/reward": "What the strongest earns in a game."}

    def __init__(self, config: Config, policy: NetworkAgent, group: Group) -> None:
        settings = self.settings_of(config)
        self.attackers = Attackers(config, settings, group)
        seats = dict.fromkeys(self.attackers.seated, 1)
        super().__init__(config.model_copy(update={"opponents": config.opponents | seats}), policy, group)
        self.attackers.aim_at(self.actor)

    def update(self) -> dict[str, float]:
        self.attackers.update()
        self.rollouts.opponents.weigh(self.attackers.seat())
        return super().update() | {"attackers/reward": max(one.earns for one in self.attackers.learners)}

    @classmethod
    def defaults(cls, config: Config, given: dict[str, Any]) -> dict[str, Any]:
        youth = min(max(config.steps // 12, 1), LONGEST_YOUTH)
        return super().defaults(config, given) | {"attacker_steps": youth}
