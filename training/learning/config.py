"""A training config: every setting, with its documentation."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

import agents
import uno_env
from agents import specs
from agents.loading import load_player
from training.learning import variety
from training.learning.learners import known_learner
from training.learning.ppo.settings import FORMAT_2_DEFAULTS, PPO
from training.settings.sections import AgentVersions, GameSection, Positive, Section, Weight, game_of
from uno_env.inputs import formats
from uno_env.inputs.checks import InputError, Model, Real, Seed, Whole, Word

SELF, SNAPSHOTS = "self", "snapshots"


class Network(Section):
    kind: str = "auto"
    """`cards`, `lines`, `symmetric`, `mlp`, `sb3`, or a class as `file.py:Name`. `auto` picks one."""
    width: Positive = Field(default=128, le=8192)
    """Units in a hidden layer of a built-in network."""
    depth: Positive = Field(default=2, le=32)
    """Its hidden layers."""
    parameters: dict[str, Any] = Field(default_factory=dict)
    """Keyword arguments for your own class."""
    encoder: str | None = None
    """Your own function from a view to the network's input, as `file.py:name`."""
    weights: str | None = None
    """A `policy.safetensors`, a run folder or `pretrained`, to start from. The shapes must agree."""
    temperature: Weight = 0
    """The saved policy's softmax temperature. 0 takes the likeliest move, and 1 (as `nfsp` does) samples."""
    hedge: Real = Field(default=0, ge=0, le=0.5)
    """In Your Call, a floor under the probability of each call in the saved policy. Training ignores it."""
    calibration: Whole = Field(default=0, ge=0, le=10**8)
    """For `cards`: at the end, the saved value is fitted to so many games of the policy against itself."""


class Snapshots(Section):
    every: Positive = 1_000_000
    """Steps between copies of the policy."""
    keep: Positive = Field(default=3, le=64)
    """How many of the newest copies serve as opponents."""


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
    format: Annotated[Whole, formats.CONFIG] = 1
    """Write `2`. In a file with `1` or none, `auto` and some defaults keep their first meaning."""
    game: GameSection
    """`name`, and any of that game's options."""
    vary: dict[str, list[Any]] = Field(default_factory=dict)
    """Options of the game, each with a list of values that the tables draw from with equal chances."""
    algorithm: Annotated[str, AfterValidator(known_learner)] = "ppo"
    """`ppo`, `dmc`, `nfsp`, `sb3` (sb3-contrib's MaskablePPO), or your own learner as `file.py:Name`."""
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
    agent_versions: AgentVersions = Field(default_factory=dict)
    """The version that a bare built-in name means. It is the newest, and the folder records it."""
    snapshots: Snapshots = Snapshots()
    network: Network = Network()
    ppo: PPO = Field(default=PPO(), validate_default=True)
    learner: dict[str, Any] = Field(default_factory=dict)
    """The settings of `dmc`, `nfsp` or your own learner."""
    evaluation: Evaluation = Evaluation()
    checkpoints: Checkpoints = Checkpoints()

    def load_game(self) -> uno_env.Game:
        """The game of the weights file, and of the win rates that name no other."""
        return self.evaluation_games()[0]

    def evaluation_games(self) -> list[uno_env.Game]:
        return variety.examples(game_of(self.game), self.vary)

    def games_to_check(self) -> list[uno_env.Game]:
        """Between them they have every value in `vary`."""
        game, vary = self.load_game(), self.vary
        return [game, *(variety.game_with(game, vary, key, value) for key in vary for value in vary[key])]

    def nominal_steps(self, steps: float) -> int:
        """When an evaluation at `steps` was due. Updates overshoot that, each seed by its own amount."""
        return (
            self.steps if steps >= self.steps else int(steps) // self.evaluation.every * self.evaluation.every
        )

    def load_agent(self, name: str, seed: int = 0) -> agents.Agent:
        return load_player(name, seed, self.agent_versions)

    def named_files(self) -> list[specs.Spec]:
        """Every name in it that may lead to a user's files."""
        network = self.network
        names = [*self.opponents, *self.evaluation.opponents, self.shaping]
        names += [network.kind, network.encoder, network.weights, self.ppo.extra_loss]
        names += [self.algorithm] * (":" in self.algorithm)
        return [specs.parse(name) for name in names if name]

    def fingerprints(self) -> dict[str, str]:
        """Of the user's own code and weights among those."""
        return {
            spec.name: spec.fingerprint() for spec in self.named_files() if spec.files() or spec.is_user_code
        }

    @field_validator("vary", "learner", mode="before")
    @classmethod
    def _empty_means_none(cls, section: Any) -> Any:
        return {} if section is None else section

    @field_validator("vary")
    @classmethod
    def _fits_the_game(cls, vary: dict[str, list[Any]], info: ValidationInfo) -> dict[str, list[Any]]:
        return variety.checked_vary(game_of(info.data["game"]), vary) if "game" in info.data else vary

    @field_validator("ppo")
    @classmethod
    def _with_its_formats_defaults(cls, ppo: PPO, info: ValidationInfo) -> PPO:
        defaults = FORMAT_2_DEFAULTS if info.data.get("format", 1) > 1 else {}
        return PPO(**defaults | ppo.model_dump(exclude_unset=True))

    @model_validator(mode="after")
    def _parts_fit(self) -> "Config":
        if not sum(self.opponents.values()):
            raise InputError("needs a weight above 0", ("opponents",))
        if self.network.hedge and (game := self.load_game()).guess_actions is None:
            raise InputError(f"must be 0, since {game.name} has no guess to hedge", ("network", "hedge"))
        if len(set(self.evaluation.opponents)) < len(self.evaluation.opponents):
            raise InputError("names an agent twice", ("evaluation", "opponents"))
        return self
