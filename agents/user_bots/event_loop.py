"""Where bots' coroutines run."""

import asyncio
import functools
import inspect
import os
import threading
from collections.abc import Awaitable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

from agents.user_bots.faults import DescribedError, describe_fault

T = TypeVar("T")


@functools.cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """It lasts, since clients hold on to their loop. It has its own thread, since a notebook's runs one."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def run_soon(coroutine: Coroutine[Any, Any, T]) -> Future[T]:
    return asyncio.run_coroutine_threadsafe(coroutine, _loop(os.getpid()))


async def guarded(answer: Awaitable[T]) -> T:
    """A `sys.exit` must not end the loop."""
    try:
        return await answer
    except (Exception, SystemExit) as error:
        raise DescribedError(*describe_fault(error)) from error


def awaited(answer: Any) -> Any:
    return run_soon(guarded(answer)).result() if inspect.isawaitable(answer) else answer
