"""A training config: every setting, with its documentation."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

import uno_env
from agents import names
from training.learning import variety
from training.settings.sections import AgentName, GameSection, Positive, Section, Share, Weight, game_of
from uno_env.inputs import formats
from uno_env.inputs.checks import InputError, Model, Real, Seed, Whole, Word, brief, plain_word, suggestion

SELF, SNAPSHOTS = "self", "snapshots"
STALL_MOVES = 250
LEARNERS = {
    "ppo": "training.algorithms.ppo:PPOLearner",
    "sb3": "training.algorithms.sb3:SB3Learner",
    "league": "training.algorithms.league:League",
    "dmc": "training.algorithms.dmc:DeepMonteCarlo",
    "nfsp": "training.algorithms.nfsp:FictitiousSelfPlay",
    "mmd": "training.algorithms.mmd:MagneticMirrorDescent",
    "expert": "training.algorithms.expert:ExpertIteration",
    "imitation": "training.algorithms.imitation:Imitation",
}
"""A config's `algorithm` -> a subclass of `Learner`."""


def _known_learner(name: str) -> str:
    """A user's `file.py:Class` passes. Reading a config runs none of their code."""
    if ":" in name:
        return name.strip()
    if plain_word(name) not in LEARNERS:
        raise InputError(f"unknown algorithm {brief(name)}; {suggestion(name, [*LEARNERS, 'file.py:Class'])}")
    return plain_word(name)


def _with_its_version(weights: str) -> str:
    return names.parse(weights).pretrained or weights


class NetworkSettings(Section):
    kind: str = "auto"
    """`cards`, `lines`, `mlp`, `sb3` or `file.py:Name`. `auto` is `cards`, or in Your Call `lines`."""
    width: Positive = Field(default=128, le=8192)
    """Units in a hidden layer of a built-in network."""
    depth: Positive = Field(default=2, le=32)
    """Its hidden layers."""
    backs: bool = True
    """For `cards` in Flip: each move reads both sides of the card that it plays or draws."""
    chains: bool = True
    """For `cards`: it reads how far each hand gets by a chain of the cards that keep the turn."""
    margins: bool = True
    """For `lines`: it reads a small lead to the point, and not only as one number."""
    twins: bool = False
    """For `lines`: it treats a card and its mirror image alike, which makes it harder to read."""
    parameters: dict[str, Any] = Field(default_factory=dict)
    """Keyword arguments for your own class."""
    encoder: str | None = None
    """Your own function from a view to the network's input, as `file.py:name`."""
    features: str | None = None
    """For `cards` and `lines`: your own further inputs, by table and by move, as `file.py:name`."""
    weights: Annotated[str, AfterValidator(_with_its_version)] | None = None
    """A `policy.safetensors`, a run folder or `pretrained`, to start from. The shapes must agree."""
    temperature: Weight = 0
    """The saved policy's softmax temperature. 0 takes the likeliest move, and 1 (as `nfsp` does) samples."""
    hedge: Real = Field(default=0, ge=0, le=0.5)
    """In Your Call, a floor under the probability of each call in the saved policy. Training ignores it."""
    calibration: Whole = Field(default=0, ge=0, le=10**8)
    """For `cards`: at the end, the saved value is fitted to so many games of the policy against itself."""
    belief: bool = True
    """For `cards` and `lines`: at the end, the saved policy learns what other seats are likely to hold."""


class PPO(Section):
    games: Positive = Field(default=1024, le=2**20)
    """Games played at once, shared out over the workers."""
    rollout: Positive = 16_384
    """Decisions collected for each update."""
    minibatch: Positive = Field(default=2048, ge=2)
    """Decisions in each gradient step."""
    epochs: Positive = Field(default=1, le=1000)
    """Passes over a roll-out. Fresh games are cheaper than a second pass."""
    optimizer: Annotated[Literal["adam", "soap"], Word] = "soap"
    """`soap` is Adam in the eigenbases of the gradients, and needs fewer decisions. SB3 always uses Adam."""
    learning_rate: Real = Field(default=0.008, gt=0)
    """The optimiser's rate at the start."""
    final_learning_rate: Weight = 0
    """Its rate at the end; it falls in a straight line."""
    warmup: Whole = Field(default=100_000, ge=0)
    """The rate rises from 0 over this many steps."""
    lead_in: Whole = Field(default=64, ge=0, le=10**6)
    """Each game makes one to two times so many decisions before `steps` begins. SB3 makes none."""
    entropy: Weight = 0.1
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
    value_weight: Weight = 2
    """The weight of the value's squared error."""
    stall_moves: Whole = Field(default=STALL_MOVES, ge=0, le=10**8)
    """In training, a round stops after this many moves a seat, as a loss for the learner. 0 never does."""
    extra_loss: str | None = None
    """A further term of the loss, as `file.py:name`: a function, or a torch module that is trained too."""
    max_grad_norm: Real = Field(default=0.5, gt=0)
    """Gradients are scaled down to this length."""
    pipeline: Positive = Field(default=1, le=1000)
    """Roll-outs in an update. Each is played while the one before is learnt from. This is for a GPU."""
    compile: bool = False
    """Runs the network and the loss through `torch.compile`. This is for a GPU too."""

    def annealed(self, steps: int, total: int) -> tuple[float, float]:
        """The learning rate and the entropy's weight for the update that begins after `steps` of `total`."""
        progress, warmth = min(steps / total, 1), min((steps + self.rollout) / max(self.warmup, 1), 1)
        rate = self.learning_rate + progress * (self.final_learning_rate - self.learning_rate)
        return rate * warmth, self.entropy + progress * (self.final_entropy - self.entropy)


class Snapshots(Section):
    every: Positive = 1_000_000
    """Steps between copies of the policy."""
    keep: Positive = Field(default=3, le=64)
    """How many of the newest copies serve as opponents."""


class Evaluation(Section):
    opponents: list[AgentName] = Field(default_factory=lambda: ["random", "heuristic"], validate_default=True)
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
    exact: bool = False
    """Each evaluation also logs the true exploitability. The game must be small enough to solve."""


class CheckpointSettings(Section):
    seconds: Weight = 10
    """A checkpoint is written after the first update that ends this long after the last one."""
    keep: Positive = Field(default=3, ge=2)
    """How many of the newest are kept."""


class Config(Model):
    format: Annotated[Whole, formats.CONFIG] = formats.CONFIG.newest
    """The version of this file's format, which a run folder stores. Leave it out of your own."""
    game: GameSection
    """`name`, and any of that game's options."""
    vary: dict[str, list[Any]] = Field(default_factory=dict)
    """Options of the game, each with a list of values that games draw from with equal chances."""
    algorithm: Annotated[str, AfterValidator(_known_learner)] = "ppo"
    """`ppo`, `mmd`, `league`, `dmc`, `nfsp`, `imitation`, `expert`, `sb3`, or your own as `file.py:Name`."""
    steps: Positive = 10_000_000
    """The learner's unforced decisions. A run ends with the update that reaches them."""
    seed: Seed = 0
    """Fixes the first weights, the deals and every choice."""
    workers: Positive = Field(default=1, le=1024)
    """Processes that train one policy together, each with its own games."""
    threads: Positive = Field(default=1, le=1024)
    """Each worker's threads, for the games and for torch. Keep workers × threads within the free cores."""
    device: Annotated[str, Word] = "cpu"
    """`cpu`, `cuda`, `cuda:1` or `mps`. The games, and the moves of `cards`, stay on the CPU."""
    precision: Annotated[Literal["auto", "float32", "bfloat16"], Word] = "auto"
    """`auto` is `bfloat16` for PPO on a GPU that has it, but not for `cards`. Weights are always float32."""
    opponents: dict[AgentName, Weight] = Field(default_factory=lambda: {SELF: 1.0})
    """`self`, `snapshots`, or any agent's name, each with a weight for its share of the games."""
    shaping: str | None = None
    """Your own function from transitions to rewards, as `file.py:name`. Win rates ignore it."""
    snapshots: Snapshots = Snapshots()
    network: NetworkSettings = NetworkSettings()
    ppo: PPO = PPO()
    learner: dict[str, Any] = Field(default_factory=dict)
    """The settings of any algorithm but `ppo` and `sb3`."""
    evaluation: Evaluation = Field(default_factory=Evaluation)
    checkpoints: CheckpointSettings = CheckpointSettings()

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

    def named_files(self) -> list[names.Spec]:
        """Every name in it that may lead to a user's files."""
        network = self.network
        listed = [*self.opponents, *self.evaluation.opponents, self.shaping]
        listed += [network.kind, network.encoder, network.features, network.weights, self.ppo.extra_loss]
        listed += [self.algorithm] * (":" in self.algorithm)
        listed += [self.learner.get(key) for key in ("teacher", "records") if self.algorithm == "imitation"]
        return [names.parse(name) for name in listed if name]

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

    @model_validator(mode="after")
    def _parts_fit(self) -> "Config":
        if not sum(self.opponents.values()):
            raise InputError("needs a weight above 0", ("opponents",))
        if self.network.encoder and self.network.features:
            raise InputError(
                "cannot go with `encoder`, which makes all of the input", ("network", "features")
            )
        if self.network.hedge and (game := self.load_game()).guess_actions is None:
            raise InputError(f"must be 0, since {game.name} has no guess to hedge", ("network", "hedge"))
        if len(set(map(names.label_in, self.evaluation.opponents))) < len(self.evaluation.opponents):
            raise InputError("names an agent twice", ("evaluation", "opponents"))
        return self
