"""The `ppo` section of a config."""

from typing import Annotated, Any, Literal

from pydantic import Field

from training.learning.shaping import STALL_MOVES
from training.settings.sections import Positive, Section, Share, Weight
from uno_env.inputs.checks import Real, Whole, Word

FORMAT_2_DEFAULTS: dict[str, Any] = {
    "games": 1024,
    "rollout": 16_384,
    "optimizer": "soap",
    "learning_rate": 0.008,
    "lead_in": 64,
    "warmup": 100_000,
    "entropy": 0.1,
    "value_weight": 2,
}
"""The recipe for the `cards` network, where it differs from the defaults of format 1 below."""


class PPO(Section):
    games: Positive = Field(default=2048, le=2**20)
    """Games played at once, shared out over the workers."""
    rollout: Positive = 32_768
    """Decisions collected for each update."""
    minibatch: Positive = Field(default=2048, ge=2)
    """Decisions in each gradient step."""
    epochs: Positive = Field(default=1, le=1000)
    """Passes over a roll-out. Fresh games are cheaper than a second pass."""
    optimizer: Annotated[Literal["adam", "soap"], Word] = "adam"
    """`soap` is Adam in the eigenbases of the gradients, and needs fewer decisions. SB3 always uses Adam."""
    learning_rate: Real = Field(default=3e-3, gt=0)
    """The optimiser's rate at the start."""
    final_learning_rate: Weight = 0
    """Its rate at the end; it falls in a straight line."""
    warmup: Whole = Field(default=0, ge=0)
    """The rate rises from 0 over this many steps."""
    lead_in: Whole = Field(default=0, ge=0, le=10**6)
    """Decisions at each table before learning begins, which `steps` leaves out. SB3 makes none."""
    entropy: Weight = 0.06
    """The weight of the entropy bonus at the start."""
    final_entropy: Weight = 0.02
    """Its weight at the end. A policy that will be sampled, as in Your Call, wants less."""
    pull: Weight = 0
    """The weight of a KL penalty towards a moving average of the policy. It steadies Your Call."""
    pull_rate: Share = 0.01
    """How far that average moves towards the policy at each update."""
    discount: Share = 1
    """The discount for each of a seat's decisions."""
    gae_lambda: Share = 0.8
    """The λ of generalised advantage estimation."""
    clip: Real = Field(default=0.2, gt=0)
    """How far a move's probability ratio may leave 1."""
    value_weight: Weight = 0.5
    """The weight of the value's squared error."""
    stall_moves: Whole = Field(default=STALL_MOVES, ge=0, le=10**8)
    """In training, a round stops after this many moves a seat, as a loss for the learner. 0 never does."""
    extra_loss: str | None = None
    """A further term of the loss, as `file.py:name`: a function, or a torch module that is trained too."""
    max_grad_norm: Real = Field(default=0.5, gt=0)
    """Gradients are scaled down to this length."""

    def annealed(self, steps: int, total: int) -> tuple[float, float]:
        """The learning rate and the entropy's weight for the update that begins after `steps` of `total`."""
        progress, warmth = min(steps / total, 1), min((steps + self.rollout) / max(self.warmup, 1), 1)
        rate = self.learning_rate + progress * (self.final_learning_rate - self.learning_rate)
        return rate * warmth, self.entropy + progress * (self.final_entropy - self.entropy)
