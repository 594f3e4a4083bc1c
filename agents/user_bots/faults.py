"""What goes wrong in a user's bot, in words."""

import traceback

from agents.bot_folders import OURS
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError


class BotError(InputError):
    """A user's bot raised, or chose no legal move.

    `games` are the places in the view that it failed on, or empty if it failed on the view as a whole.
    `actions` has its moves in the other games, with -1 where there is none yet. `details` is its traceback.
    """

    def __init__(self, bot: str, problem: str, games: list[int], actions: Array, details: str = "") -> None:
        super().__init__(problem)
        self.args = bot, problem, games, actions, details  # from which it is unpickled
        self.bot, self.problem, self.games, self.actions, self.details = bot, problem, games, actions, details

    def __str__(self) -> str:
        return f"bot {self.bot} {self.problem}"


class IllegalMoveError(BotError):
    """The bot did answer, so it may be asked again."""


class DescribedError(Exception):
    """A bot's fault that is in words already, as from another process: the problem, and the traceback."""


def describe_fault(error: BaseException) -> tuple[str, str]:
    if isinstance(error, DescribedError):
        return error.args[0], error.args[1]
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__name__", "").partition(".")[0] in OURS:
        frames = frames.tb_next
    details = "".join(traceback.format_exception(type(error), error, frames))
    return f"raised {type(error).__name__}: {error}", details


def raised(bot: str, error: BaseException, games: list[int], actions: Array) -> BotError:
    problem, details = describe_fault(error)
    return BotError(bot, problem, games, actions, details)
