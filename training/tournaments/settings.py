"""A tournament's settings, and the pairings that follow from them."""

import functools
import hashlib
from itertools import combinations, count, islice
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

import uno_env
from agents import specs
from training.evaluation.duplicate import deals_for, rotations
from training.settings.sections import AgentVersions, GameSection, Positive, Section, game_of
from uno_env.inputs import formats
from uno_env.inputs.checks import InputError, Model, Real, Seed, Whole, within

MAX_GAMES = 200_000_000
"""Over all pairings. Each game takes three bytes of memory."""
MOST_AGENTS = 200


def with_submissions(names: list[str]) -> list[str]:
    listed = [one for name in names for one in specs.listed_by(name)]
    if len(listed) > MOST_AGENTS:
        raise InputError(f"makes {len(listed)} entrants, and the limit is {MOST_AGENTS}")
    return listed


def _names(value: Any) -> Any:
    return specs.split_list(value) if isinstance(value, str) else value


def _playing_of(labels: list[str]) -> int:
    """It has 48 bits, which every reader of JSON keeps."""
    return int.from_bytes(hashlib.sha256(ascii(labels).encode()).digest()[:6])


class Sequential(Section):
    margin: Real = Field(0.02, gt=0, lt=0.5)
    """The least edge over 50% that counts as better."""
    alpha: Real = Field(0.05, gt=0, lt=0.5)
    """The greatest chance of saying "better" of an agent that is not."""
    beta: Real = Field(0.05, gt=0, lt=0.5)
    """The greatest chance of missing an agent that is better by the margin."""


class Settings(Model):
    format: Annotated[Whole, formats.TOURNAMENT] = 1
    """The version of this file's [format](#a-standing-leaderboard). The command and the function write 2."""
    game: GameSection
    """`name`, and any of that game's options."""
    agents: Annotated[list[str], AfterValidator(with_submissions)] = Field(max_length=MOST_AGENTS)
    """Agent names, or folders of submissions. Each agent needs a label of its own."""
    against: Annotated[list[str], BeforeValidator(_names)] = Field(
        default_factory=list, max_length=MOST_AGENTS
    )
    """If given, each of the other agents plays these alone."""
    games: Positive = 20_000
    """For each pairing, rounded up to whole deals. In a sequential test, the most to play."""
    seed: Seed = 0
    """Fixes the deals and the agents' choices."""
    sequential: Sequential | None = None
    """Test whether the first of two agents is better, and stop as soon as that is clear."""
    records: bool = False
    """Write every game to `records.jsonl`."""
    forfeit: bool = False
    """A bot's fault loses that game instead of stopping play, and a bot that does not load is left out."""
    retries: Whole = Field(0, ge=0, le=100)
    """How often a bot is asked again after an illegal move."""
    fallback: str | None = None
    """The agent that moves for a bot whose last answer was illegal."""
    concurrency: Positive = Field(1, le=1024)
    """How many games may wait on `async` bots at once."""
    move_seconds: Real | None = Field(None, gt=0, le=1e6)
    """The most that a bot in a file may take over a move."""
    workers: Positive = Field(1, le=256)
    """Local processes to play in."""
    address: str | None = None
    """A Ray cluster to play on instead: `HOST:PORT`, or `auto`."""
    agent_versions: AgentVersions = Field(default_factory=dict)
    """The version that a bare built-in name means. It is the newest, and the folder records it."""

    def load_game(self) -> uno_env.Game:
        return game_of(self.game)

    @functools.cached_property
    def entrants(self) -> dict[str, specs.Spec]:
        """By label. An entry of `against` is a label from `agents`, or a further agent."""
        found: dict[str, specs.Spec] = {}
        for key, listed in (("agents", self.agents), ("against", self.against)):
            for place, name in enumerate(listed):
                with within(key, place):
                    spec = specs.parse(name, self.agent_versions)
                    known = found.setdefault(spec.label, spec)
                    if known is not spec and (key == "agents" or name not in (spec.label, known.name)):
                        raise InputError(f"two agents are called {spec.label!r}; write one as other={name}")
        return found

    @functools.cached_property
    def rotations(self) -> int:
        return rotations(self.load_game())

    @property
    def ways(self) -> int:
        """With more than two seats or teams at the table, a pairing is played both ways round."""
        return 1 if self.rotations == 2 else 2

    @property
    def fallback_spec(self) -> specs.Spec | None:
        with within("fallback"):
            return specs.parse(self.fallback, self.agent_versions) if self.fallback else None

    @functools.cached_property
    def pairings(self) -> list[tuple[str, str]]:
        """Each is a lone seat or team, and the agent in all the other seats. A late entry's come last."""
        anchors = {label for label, spec in self.entrants.items() if {label, spec.name} & set(self.against)}
        pairs = [
            (b, a) if a in anchors else (a, b)
            for a, b in combinations(self.entrants, 2)
            if not anchors or (a in anchors) != (b in anchors)
        ]
        if self.format > 1:
            places = {label: place for place, label in enumerate(self.entrants)}
            pairs.sort(key=lambda pair: places[pair[0 if anchors else 1]])
        return [way for a, b in pairs for way in [(a, b), (b, a)][: self.ways]]

    @functools.cached_property
    def playings(self) -> list[list[int]]:
        """By pairing and rotation: what gives each repeat of a deal its own game id.

        Pairings are counted. A folder has no order that a late entry would keep, so a table with a
        submission goes by its seats' labels instead.
        """
        counted, turns = count(), range(self.rotations)
        return [
            [_playing_of([own if seat == turn else other for seat in turns]) for turn in turns]
            if self.entrants[own].is_submission or self.entrants[other].is_submission
            else list(islice(counted, self.rotations))
            for own, other in self.pairings
        ]

    @property
    def deals(self) -> int:
        return deals_for(self.load_game(), -(-self.games // self.ways))

    @model_validator(mode="after")
    def _parts_fit(self) -> "Settings":
        if len(self.entrants) < 2:
            raise InputError("a tournament needs at least two agents", ("agents",))
        if not self.pairings:
            raise InputError("leaves no other agent to play them", ("against",))
        if self.sequential and len(self.entrants) != 2:
            raise InputError(f"compares two agents, not {len(self.entrants)}", ("sequential",))
        if self.games * len(self.pairings) // self.ways > MAX_GAMES:
            raise InputError(f"makes more than the limit of {MAX_GAMES:,} over all pairings", ("games",))
        return self
