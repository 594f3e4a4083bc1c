"""Lets Ctrl-C and SIGTERM wait for a moment at which work can be saved."""

import signal
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from training.console.commands import Stopped


class StopRequests:
    """The first signal is noted. A second one interrupts at once."""

    def __init__(self) -> None:
        self.first: Stopped | None = None

    @contextmanager
    def noted(self) -> Iterator[None]:
        with _handled(self._note, signal.SIGINT, signal.SIGTERM):
            yield

    def _note(self, number: int, frame: object) -> None:
        if self.first:
            raise KeyboardInterrupt
        self.first = Stopped(status=128 + number)


@contextmanager
def interrupt_on_sigterm() -> Iterator[None]:
    """For work that is saved as it goes: Ctrl-C and SIGTERM both stop it at once."""

    def interrupt(number: int, frame: object) -> None:
        raise Stopped(status=128 + number)

    with _handled(interrupt, signal.SIGINT, signal.SIGTERM):
        yield


def handlers_kept() -> AbstractContextManager[None]:
    """Around a library's call that replaces the handler for SIGTERM."""
    return _handled(signal.getsignal(signal.SIGTERM) or signal.SIG_DFL, signal.SIGTERM)


@contextmanager
def _handled(handler: Any, *numbers: int) -> Iterator[None]:
    in_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, handler) for number in numbers if in_main}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, signal.SIG_DFL if earlier is None else earlier)
