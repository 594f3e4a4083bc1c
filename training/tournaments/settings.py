"""A tournament's settings, and the pairings that follow from them."""

import functools
import hashlib
from itertools import count, islice
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator, model_validator

import uno_env
from agents import names
from agents.bots.host import Terms
from training.evaluation.duplicate import deals_for
from training.settings.sections import AgentName, GameSection, Positive, Section, game_of
from uno_env.engine.seating import team_count
from uno_env.inputs import formats
from uno_env.inputs.checks import InputError, Model, Real, Seed, Whole, within

MAX_GAMES = 200_000_000
"""Over all pairings. Each game takes three bytes of memory."""
MOST_AGENTS = 200


def as_entrants(given: list[str]) -> list[str]:
    """Each name in full, with the submissions of each folder."""
    listed = [names.in_full(one) for name in given for one in names.listed_by(name)[0]]
    if len(listed) > MOST_AGENTS:
        raise InputError(f"makes {len(listed)} entrants, and the limit is {MOST_AGENTS}")
    return listed


def by_label(**lists: list[str]) -> dict[str, names.Spec]:
    """A name in a later list may be a label from the first."""
    found: dict[str, names.Spec] = {}
    for number, (key, listed) in enumerate(lists.items()):
        for place, name in enumerate(listed):
            with within(key, place):
                spec = names.parse(name)
                known = found.setdefault(spec.label, spec)
                if known is not spec and (not number or name not in (spec.label, known.name)):
                    raise InputError(f"two agents are called {spec.label!r}; write one as other={name}")
    return found


def left_out_by(given: list[str], said: dict[str, str]) -> dict[str, str]:
    """What is `said` of a folder's entries is replaced if that folder is given again."""
    for name in given:
        said = {path: why for path, why in said.items() if Path(str(path)).parent != Path(name)}
        said |= names.listed_by(name)[1]
    return said


def _names(value: Any) -> Any:
    return names.split_list(value) if isinstance(value, str) else value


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
    format: Annotated[Whole, formats.TOURNAMENT] = formats.TOURNAMENT.newest
    """The version of this file's format, which a tournament's folder stores. Leave it out of your own."""
    game: GameSection
    """`name`, and any of that game's options."""
    agents: Annotated[list[str], AfterValidator(as_entrants)] = Field(max_length=MOST_AGENTS)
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
    fallback: AgentName | None = None
    """The agent that moves for a bot whose last answer was illegal."""
    concurrency: Positive = Field(1, le=1024)
    """How many games may wait on `async` bots at once."""
    move_seconds: Real | None = Field(None, gt=0, le=1e6)
    """The most that a bot in a file may take over a move."""
    workers: Positive = Field(1, le=256)
    """Local processes to play in."""
    address: str | None = None
    """A Ray cluster to play on instead: `HOST:PORT`, or `auto`."""
    left_out: dict[str, str] = Field(default_factory=dict)
    """Filled in for you: the entries of a folder of submissions that are no entrants, and why."""
    order: list[Whole] = Field(default_factory=list)
    """The first pairs of agents, by their places in the usual order. It decides the games' ids."""

    def load_game(self) -> uno_env.Game:
        return game_of(self.game)

    @functools.cached_property
    def played_game(self) -> uno_env.Game:
        """An illegal move is a fault, whatever `on_illegal` says."""
        return uno_env.load_game(self.load_game(), on_illegal="forfeit" if self.forfeit else "raise")

    @functools.cached_property
    def entrants(self) -> dict[str, names.Spec]:
        return by_label(agents=self.agents, against=self.against)

    @functools.cached_property
    def rotations(self) -> int:
        return team_count(self.load_game())

    @property
    def ways(self) -> int:
        """With more than two seats or teams at the table, a pairing is played both ways round."""
        return 1 if self.rotations == 2 else 2

    @property
    def fallback_spec(self) -> names.Spec | None:
        with within("fallback"):
            return names.parse(self.fallback) if self.fallback else None

    @property
    def terms(self) -> Terms:
        return Terms(self.retries, self.move_seconds, self.forfeit)

    @functools.cached_property
    def usual_pairs(self) -> list[tuple[str, str]]:
        """Each entrant meets those before it, or else those of `against`. A late entry's pairs come last."""
        labels = list(self.entrants)
        anchors = [label for label, spec in self.entrants.items() if {label, spec.name} & set(self.against)]
        if anchors:
            return [(label, anchor) for label in labels if label not in anchors for anchor in anchors]
        return [(earlier, label) for place, label in enumerate(labels) for earlier in labels[:place]]

    @functools.cached_property
    def pairings(self) -> list[tuple[str, str]]:
        """Each is a lone seat or team, and the agent in all the other seats."""
        pairs = [self.usual_pairs[place] for place in self.order] + self.usual_pairs[len(self.order) :]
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

    @model_validator(mode="before")
    @classmethod
    def _with_what_folders_leave_out(cls, data: Any) -> Any:
        given, said = (
            (data.get("agents"), data.get("left_out", {})) if isinstance(data, dict) else (None, None)
        )
        if isinstance(given, list) and isinstance(said, dict):
            return data | {"left_out": left_out_by([name for name in given if isinstance(name, str)], said)}
        return data

    @field_validator("against")
    @classmethod
    def _in_full_unless_labels(cls, against: list[str], info: ValidationInfo) -> list[str]:
        labels = {names.parse(name).label for name in info.data.get("agents", [])}
        return [name if name in labels else names.in_full(name) for name in against]

    @model_validator(mode="after")
    def _parts_fit(self) -> "Settings":
        if len(self.entrants) < 2:
            raise InputError("a tournament needs at least two agents", ("agents",))
        if sorted(self.order) != list(range(min(len(self.order), len(self.usual_pairs)))):
            raise InputError("must hold each of the first pairs' places once, counting from 0", ("order",))
        if not self.pairings:
            raise InputError("leaves no other agent to play them", ("against",))
        if self.sequential and len(self.entrants) != 2:
            raise InputError(f"compares two agents, not {len(self.entrants)}", ("sequential",))
        if self.games * len(self.pairings) // self.ways > MAX_GAMES:
            raise InputError(f"makes more than the limit of {MAX_GAMES:,} over all pairings", ("games",))
        return self
