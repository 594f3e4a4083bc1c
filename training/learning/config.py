"""A training config: every setting, with its documentation."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

import uno_env
from uno_env.inputs.checks import Format, InputError, Model, Real, Seed, Whole, Word, brief

SELF, SNAPSHOTS = "self", "snapshots"

Positive = Annotated[Whole, Field(ge=1, le=10**15)]
Share = Annotated[Real, Field(ge=0, le=1)]
Weight = Annotated[Real, Field(ge=0, le=1e9)]


def _whole_game(section: Any) -> dict[str, Any]:
    section = {"name": section} if isinstance(section, str) else section
    if not isinstance(section, dict) or "name" not in section:
        raise InputError(f"needs a `name`, as in `game: {{name: flip}}`, not {brief(section)}")
    game = game_of(section)
    return {"name": game.id, **game.options}


def game_of(section: dict[str, Any]) -> uno_env.Game:
    try:
        return uno_env.load_game(section["name"], **{key: section[key] for key in section if key != "name"})
    except InputError:
        raise
    except ValueError as error:
        raise InputError(str(error), ("name",)) from None


GameSection = Annotated[dict[str, Any], BeforeValidator(_whole_game)]


class Section(Model):
    @model_validator(mode="before")
    @classmethod
    def _empty_means_defaults(cls, data: Any) -> Any:
        return {} if data is None else data


class Network(Section):
    kind: str = "auto"
    """`symmetric`, `mlp`, `sb3` (SB3's MLP), or a class as `file.py:Name`. `auto` picks one that fits."""
    width: Positive = Field(default=128, le=8192)
    """Units in a hidden layer of a built-in network."""
    depth: Positive = Field(default=2, le=32)
    """Its hidden layers."""
    parameters: dict[str, Any] = Field(default_factory=dict)
    """Keyword arguments for your own class."""
    encoder: str | None = None
    """Your own function from a view to the network's input, as `file.py:name`."""
    weights: str | None = None
    """A `policy.safetensors` or run folder to start from. Its network must have the same shape."""
    temperature: Weight = 0
    """What the saved policy plays at. 0 takes the likeliest move, and 1 samples."""
    hedge: Real = Field(default=0, ge=0, le=0.5)
    """In Your Call, the least probability that the saved policy gives each call. Training ignores it."""


class Snapshots(Section):
    every: Positive = 1_000_000
    """Steps between copies of the policy."""
    keep: Positive = Field(default=3, le=64)
    """How many of the newest copies serve as opponents."""


class PPO(Section):
    games: Positive = Field(default=2048, le=2**20)
    """Games played at once, shared out over the workers."""
    rollout: Positive = 32_768
    """Decisions collected for each update."""
    minibatch: Positive = Field(default=2048, ge=2)
    """Decisions in each gradient step."""
    epochs: Positive = Field(default=1, le=1000)
    """Passes over a roll-out. Fresh games are cheaper than a second pass."""
    learning_rate: Real = Field(default=3e-3, gt=0)
    """Adam's rate at the start."""
    final_learning_rate: Weight = 0
    """Its rate at the end; it falls in a straight line."""
    entropy: Weight = 0.06
    """The weight of the entropy bonus at the start."""
    final_entropy: Weight = 0.02
    """Its weight at the end. A policy that will be sampled, as in Your Call, wants less."""
    pull: Weight = 0
    """The weight of a KL divergence to a slow copy of the policy. It steadies self-play in Your Call."""
    pull_rate: Share = 0.01
    """How far the slow copy follows the policy at each update."""
    discount: Share = 1
    """The discount for each of a seat's decisions."""
    gae_lambda: Share = 0.8
    """The λ of generalised advantage estimation."""
    clip: Real = Field(default=0.2, gt=0)
    """How far a move's probability ratio may leave 1."""
    value_weight: Weight = 0.5
    """The weight of the value's squared error."""
    stall_moves: Whole = Field(default=250, ge=0, le=10**8)
    """In training, a round stops after this many moves a seat, as a loss for the learner. 0 never does."""
    max_grad_norm: Real = Field(default=0.5, gt=0)
    """Gradients are scaled down to this length."""


class Evaluation(Section):
    opponents: list[str] = Field(default_factory=lambda: ["random", "heuristic"])
    """The agents that win rates are measured against."""
    every: Positive = 2_000_000
    """Steps between evaluations."""
    games: Positive = 2000
    """Games against each opponent, on the same deals each time."""
    seed: Seed = 1
    """The seed of those deals."""
    final_games: Positive = 20_000
    """Games against each opponent for `summary.json`."""
    final_seed: Seed = 0
    """The seed of those deals. Training never plays the deals of either seed."""


class Checkpoints(Section):
    seconds: Weight = 10
    """A checkpoint is written after the first update that ends this long after the last one."""
    keep: Positive = Field(default=3, ge=2)
    """How many of the newest are kept."""


class Config(Model):
    format: Format = 1
    """The version of this file's format. It may be left out."""
    game: GameSection
    """`name`, and any of that game's options."""
    algorithm: Annotated[Literal["ppo", "sb3"], Word] = "ppo"
    """`ppo` is ours; `sb3` is sb3-contrib's MaskablePPO."""
    steps: Positive = 10_000_000
    """The learner's unforced decisions. A run ends with the update that reaches them."""
    seed: Seed = 0
    """Fixes the first weights, the deals and every choice."""
    workers: Positive = Field(default=1, le=1024)
    """Processes that train one policy together, each with its own games."""
    threads: Positive = Field(default=1, le=1024)
    """Torch's threads in each worker. Keep workers × threads within the free cores."""
    device: Annotated[str, Word] = "cpu"
    """`cpu`, `cuda`, `cuda:1` or `mps`. The games always run on the CPU."""
    precision: Annotated[Literal["auto", "float32", "bfloat16"], Word] = "auto"
    """`auto` takes `bfloat16` where the hardware has it. Weights and evaluation are always float32."""
    opponents: dict[str, Weight] = Field(default_factory=lambda: {SELF: 1.0})
    """`self`, `snapshots`, or any agent's name, each with a weight for its share of the tables."""
    shaping: str | None = None
    """Your own function from transitions to rewards, as `file.py:name`. Win rates ignore it."""
    snapshots: Snapshots = Snapshots()
    network: Network = Network()
    ppo: PPO = PPO()
    evaluation: Evaluation = Evaluation()
    checkpoints: Checkpoints = Checkpoints()

    @property
    def rules(self) -> uno_env.Game:
        return game_of(self.game)

    @model_validator(mode="after")
    def _parts_fit(self) -> "Config":
        if not sum(self.opponents.values()):
            raise InputError("needs a weight above 0", ("opponents",))
        if self.ppo.minibatch > self.ppo.rollout:
            raise InputError(f"is more than ppo.rollout ({self.ppo.rollout})", ("ppo", "minibatch"))
        if self.workers > min(self.ppo.games, self.ppo.minibatch):
            raise InputError("is more than ppo.games or ppo.minibatch", ("workers",))
        if self.algorithm == "sb3" and self.workers > 1:
            raise InputError("must be 1 with `algorithm: sb3`", ("workers",))
        if self.algorithm == "sb3" and self.ppo.pull:
            raise InputError("must be 0 with `algorithm: sb3`", ("ppo", "pull"))
        if self.network.hedge and self.rules.guess_actions is None:
            raise InputError(
                f"must be 0, since {self.rules.name} has no guess to hedge", ("network", "hedge")
            )
        if len(set(self.evaluation.opponents)) < len(self.evaluation.opponents):
            raise InputError("names an agent twice", ("evaluation", "opponents"))
        return self
