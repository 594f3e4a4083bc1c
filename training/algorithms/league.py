"""Magnetic mirror descent, among attackers that keep learning to beat it, as in Vinyals et al. (2019).

Self-play never meets a strategy that is several steps away from its own, such as a lopsided hand in Your
Call. An attacker that starts from nothing finds one. It then gets stuck there, so each lives only so long.
"""

from typing import Any

from pydantic import Field

from agents.networks import NetworkAgent
from training.algorithms.mmd import MagneticMirrorDescent, MMDSettings
from training.learning import defaults
from training.learning.base import Learner, new_learner
from training.learning.config import PPO, Config
from training.learning.distributed import Group
from training.learning.policies import new_policy
from training.settings.sections import Positive, Weight

LONGEST_LIFE = 3_000_000
APPRENTICESHIP = 0.3
"""For this share of its life an attacker only learns, and the one before it keeps its seat."""


class LeagueSettings(MMDSettings):
    attackers: Positive = Field(default=3, le=16)
    """How many learn at a time. Between them they make as many steps as the policy."""
    attacker_steps: Positive = LONGEST_LIFE
    """Each is replaced by a new one after so many of its own."""
    attacker_weight: Weight = 3
    """Their share of the policy's games, as a weight beside those of `opponents`."""


class Attackers:
    """PPO learners that play only against the target, and the copies of them that it meets."""

    def __init__(self, config: Config, settings: LeagueSettings, group: Group) -> None:
        self._settings, self._group = settings, group
        recipe = PPO(
            games=settings.games,
            rollout=settings.rollout,
            minibatch=settings.minibatch,
            final_learning_rate=0.002,
            lead_in=defaults.game_length(config),
            gae_lambda=0.85,
        )
        network = config.network.model_copy(update={"twins": False, "weights": None, "hedge": 0})
        own = {"algorithm": "ppo", "learner": {}, "steps": settings.attacker_steps}
        self._config = config.model_copy(update=own | {"ppo": recipe, "network": network})
        policies = [new_policy(self._config, fresh=False) for _ in range(settings.attackers)]
        self.seated = [one.with_network(one.network, 1, place) for place, one in enumerate(policies)]
        self._learners: list[Learner] = []
        self._numbers, self._turn = list(range(settings.attackers)), 0

    def aim_at(self, target: NetworkAgent) -> None:
        self._config = self._config.model_copy(update={"opponents": {target: 1}})
        self._learners = list(map(self._new_learner, self._numbers))

    def update(self) -> None:
        """The next in turn learns from one roll-out. The first ones live shorter, so that ages differ."""
        count, place = len(self._learners), self._turn % len(self._learners)
        life = self._settings.attacker_steps * min((self._numbers[place] + 1) / count, 1)
        if self._learners[place].steps >= life:
            self._numbers[place] += count
            self._learners[place] = self._new_learner(self._numbers[place])
        (learner := self._learners[place]).advance()
        if learner.progress >= APPRENTICESHIP or self._numbers[place] < count:
            self.seated[place].network.load_state_dict(learner.policy.network.state_dict())
        self._turn += 1

    def _new_learner(self, number: int) -> Learner:
        config = self._config.model_copy(update={"seed": (self._config.seed + 1 << 32) + number})
        return new_learner(config, new_policy(config, fresh=False), self._group)

    def state_dict(self) -> dict[str, Any]:
        return {
            "numbers": self._numbers,
            "turn": self._turn,
            "seated": [agent.network.state_dict() for agent in self.seated],
            "learners": [learner.state_dict() for learner in self._learners],
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._numbers, self._turn = state["numbers"], state["turn"]
        self._learners = list(map(self._new_learner, self._numbers))
        for place, agent in enumerate(self.seated):
            agent.network.load_state_dict(state["seated"][place])
            self._learners[place].load_state_dict(state["learners"][place])


class League(MagneticMirrorDescent):
    Settings = LeagueSettings

    def __init__(self, config: Config, policy: NetworkAgent, group: Group) -> None:
        settings = self.settings_of(config)
        self.attackers = Attackers(config, settings, group)
        seats = dict.fromkeys(self.attackers.seated, settings.attacker_weight / settings.attackers)
        super().__init__(config.model_copy(update={"opponents": config.opponents | seats}), policy, group)
        self.attackers.aim_at(self.actor)

    def update(self) -> dict[str, float]:
        self.attackers.update()
        return super().update()

    @classmethod
    def defaults(cls, config: Config, given: dict[str, Any]) -> dict[str, Any]:
        life = min(max(config.steps // 6, 1), LONGEST_LIFE)
        return super().defaults(config, given) | {"attacker_steps": life}

    @classmethod
    def fixed(cls, config: Config) -> dict[str, Any]:
        settings = cls.settings_of(config)
        own = {
            f"learner.{key}": getattr(settings, key) for key in ("attackers", "attacker_weight", "rollout")
        }
        return super().fixed(config) | own
