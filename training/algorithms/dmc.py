"""Deep Monte Carlo (Zha et al., 2021: DouZero). With λ below 1 it is Peng's Q(λ), and with 0 Q-learning."""

from functools import partial

from agents.networks import NetworkAgent
from agents.sampling import normalised, sample_from
from training.algorithms.q_learning import QLearner
from training.learning.base import new_optimizer
from training.learning.config import Config
from training.learning.distributed import Group
from training.learning.measures import mean_metrics
from training.rollouts.trajectories import Trajectories
from uno_env import Agent, View
from uno_env.core.structs import Array


class EpsilonGreedy(Agent):
    def __init__(self, greedy: NetworkAgent, epsilon: float) -> None:
        self.greedy, self.epsilon = greedy, epsilon
        self.reads_events, self.reads_only_observations = greedy.reads_events, greedy.reads_only_observations

    def policy(self, view: View) -> Array:
        return (1 - self.epsilon) * self.greedy.policy(view) + self.epsilon * normalised(view.action_mask)

    def act(self, view: View) -> Array:
        return sample_from(self.policy(view), view.random_keys(self.seed))


class DeepMonteCarlo(QLearner):
    """It plays ε-greedily, and moves the value of each chosen move towards the return that followed."""

    def __init__(self, config: Config, policy: NetworkAgent, group: Group) -> None:
        super().__init__(config, policy, group)
        greedy = policy.with_network(policy.network, 0, self.seed)
        self.optimizer = new_optimizer(self.settings.optimizer, policy.network)
        self.rollouts = self.new_rollouts(
            decide=partial(self.epsilon_greedy, greedy), whole_games=True, policy=greedy
        )

    def update(self) -> dict[str, float]:
        schedule, steps = self.schedule(), []
        trajectories = self.rollouts.collect()
        trajectories["target"] = self.targets(trajectories)
        for batch in self.rollouts.minibatches(trajectories):
            loss = self.q_loss(self.policy, batch)
            self.gradient_step(self.optimizer, loss, schedule["learning_rate"])
            steps.append({"loss/q": loss})
        return mean_metrics(steps) | schedule | self.rollouts.metrics

    def sampled_policy(self) -> Agent:
        greedy = self.policy.with_network(self.policy.network, 0, self.seed)
        return EpsilonGreedy(greedy, self.schedule()["epsilon"])

    def targets(self, trajectories: Trajectories) -> Array:
        """G = r + discount · ((1 - λ) max Q' + λ G'), where the primes are the seat's next decision."""
        return trajectories["value"] + trajectories.advantages(self.settings.discount, self.settings.q_lambda)
