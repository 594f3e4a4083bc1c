"""A Gymnasium env in words: an observation is a seat's prompt, and an action is a reply."""

import string
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from uno_env.core.structs import Array
from uno_env.engine.view import View
from uno_env.envs.one_seat import PASS
from uno_env.inputs.checks import InputError, brief

LONGEST_PROMPT, LONGEST_SAMPLE = 2**15, 40
FORFEIT_NOTICE = (
    "uno-lab: a reply gave no legal move as its answer, which forfeits the game. It should end with a line "
    "such as `Move: draw`. Further forfeits in this env are not reported."
)


def prompt_space() -> spaces.Text:
    return spaces.Text(LONGEST_PROMPT, charset=f"{string.printable}×")


class ReplySpace(spaces.Text):
    """It holds any text, since a model may write anything."""

    def __init__(self) -> None:
        super().__init__(LONGEST_SAMPLE, min_length=0)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


def prompts(view: View) -> tuple[str, ...]:
    return tuple(view.table(i).prompt() for i in range(len(view)))


def actions_of(view: View, replies: Any, is_asked: Array) -> Array:
    """A reply without a legal move becomes an illegal action, for `on_illegal` to deal with."""
    if (
        isinstance(replies, str)
        or not isinstance(replies, Sequence | np.ndarray)
        or len(replies) != len(view)
    ):
        raise InputError(f"give a list of {len(view)} replies, not {brief(replies)}")
    actions = np.where(is_asked, view.action_mask.argmin(axis=1), PASS)
    for i in np.flatnonzero(is_asked).tolist():
        if not isinstance(reply := replies[i], str | None):
            raise InputError(f"with text=True an action is a reply, such as 'Move: draw', not {brief(reply)}")
        if move := view.table(i).find_move(reply):
            actions[i] = view.legal_moves(i)[move]
        elif view.game.options["on_illegal"] == "raise":
            raise InputError(f"the reply {brief(reply)} gives no legal move as its answer")
    return actions
