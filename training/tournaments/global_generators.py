"""A bot's process is its own, so even a bot that uses the global generators can repeat its games."""

import random
import types
from collections.abc import Callable, Coroutine, Generator
from typing import Any

import numpy as np

from uno_env import Table


def seed_globals(key: int) -> None:
    random.seed(key)
    np.random.seed(key % 2**32)  # noqa: NPY002


def with_own_generators(function: Callable[[Table], Coroutine[Any, Any, Any]]) -> Callable[[Table], Any]:
    """Each call of the `async` function finds them as it left them, whatever has run while it waited."""

    @types.coroutine
    def call(table: Table) -> Generator[Any, Any, Any]:
        seed_globals(table.key + 1 + len(table.rejected))
        coroutine = function(table)
        resume: Any = coroutine.send
        given = None
        while True:
            try:
                awaited = resume(given)
            except StopIteration as end:
                return end.value
            states = random.getstate(), np.random.get_state()  # noqa: NPY002
            try:
                resume, given = coroutine.send, (yield awaited)
            except BaseException as error:
                resume, given = coroutine.throw, error
            random.setstate(states[0])
            np.random.set_state(states[1])  # noqa: NPY002

    return call
