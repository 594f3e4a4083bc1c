"""What a user's bot is handed, and what it gives back. A fault is a reply."""

import traceback
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from agents.bots.files import OURS
from agents.bots.opened import Files
from uno_env import View
from uno_env.core.structs import Array
from uno_env.engine.agent import MemoryKey, memory_keys
from uno_env.engine.events import EventLog
from uno_env.engine.notes import Note
from uno_env.engine.table import Tables
from uno_env.inputs.checks import InputError

NO_ACTION = -1
WHOLE_VIEW = -1
"""In place of a game's place in a view, for a fault that cannot be pinned on one game."""


class Decisions(NamedTuple):
    """What a function is handed, in place of a view."""

    tables: Tables
    keys: list[MemoryKey]
    firsts: list[bool]
    """Whether each is its seat's first decision of the game."""
    logs: Iterable[EventLog]

    @classmethod
    def of(cls, view: View, seed: int) -> "Decisions":
        tables, logs = view.tables(seed, range(len(view)))
        return cls(tables, memory_keys(view), view.first.tolist(), logs)


@dataclass(frozen=True)
class Fault:
    problem: str
    """What the bot did, as in "raised KeyError: 3"."""
    details: str = ""
    """Its traceback."""
    rejection: str = ""
    """For an answer that was no legal move: what the bot is told when it is asked again."""
    error: BaseException | None = None
    """What it raised, for a debugger. That stays in the bot's process."""

    @classmethod
    def of(cls, error: BaseException) -> "Fault":
        frames = error.__traceback__
        while frames and frames.tb_frame.f_globals.get("__name__", "").partition(".")[0] in OURS:
            frames = frames.tb_next
        details = "".join(traceback.format_exception(type(error), error, frames))
        return cls(f"raised {type(error).__name__}: {error}", details, error=error)

    @classmethod
    def late(cls, move_seconds: float | None) -> "Fault":
        return cls(f"took more than {move_seconds} s over a move")

    def __reduce__(self) -> tuple[Any, ...]:
        return Fault, (self.problem, self.details, self.rejection)


class Remark(NamedTuple):
    """What there is to say about one decision, besides its action."""

    fault: Fault | None = None
    """Why it has no action."""
    rejected: tuple[str, ...] = ()
    """Why each of its illegal answers was refused."""
    note: Note | None = None


@dataclass
class Reply:
    """To a view. A function is asked nothing more after a fault that is no illegal move."""

    actions: list[int] | Array
    """NO_ACTION where there is none."""
    remarks: dict[int, Remark] = field(default_factory=dict)
    """By a game's place in the view, or for the WHOLE_VIEW."""
    seconds: float = 0
    """How long the bot thought."""
    timed_out: bool = False
    opened: Files = field(default_factory=dict)
    """From a process of its own: the files that the bot has opened since its last reply."""

    @classmethod
    def failing(cls, count: int, place: int, fault: Fault) -> "Reply":
        return cls([NO_ACTION] * count, {0 if count == 1 else place: Remark(fault)})


class BotError(InputError):
    """A user's bot raised, or chose no legal move. `details` is its traceback."""

    def __init__(self, bot: str, fault: Fault, game: MemoryKey) -> None:
        super().__init__(fault.problem)
        self.args = bot, fault, game  # from which it is unpickled
        self.bot, self.fault, self.details = bot, fault, fault.details
        self.game_id, self.seat = game
        self.__cause__ = fault.error

    def __str__(self) -> str:
        return f"bot {self.bot} {self.problem}"
