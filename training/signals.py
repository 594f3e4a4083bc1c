"""Lets Ctrl-C and SIGTERM wait for a moment at which work can be saved."""

import signal
import threading
from typing import Any, Self

from training.inputs.commands import Stopped


class StopRequests:
    """The first signal is noted. A second one interrupts at once."""

    def __init__(self) -> None:
        self.signal: int | None = None
        self._handlers: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            self._handlers = {
                number: signal.signal(number, self._note) for number in (signal.SIGINT, signal.SIGTERM)
            }
        return self

    def __exit__(self, *raised: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def _note(self, number: int, frame: object) -> None:
        if self.signal is not None:
            raise KeyboardInterrupt
        self.signal = number

    def stopped(self, message: str) -> Stopped:
        stop = Stopped(message)
        stop.status = 128 + (self.signal or signal.SIGINT)
        return stop
