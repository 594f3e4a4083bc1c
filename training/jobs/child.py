"""Calls to functions in a child process, over its standard input and output."""

import contextlib
import importlib
import os
import pickle
import subprocess
import sys
import threading
import time
import traceback
from typing import Any

from training.jobs.children import exit_with_parent, start_child


class ChildLostError(ConnectionError):
    """The child died, or was killed for taking too long."""

    def __init__(self, status: int, timed_out: bool) -> None:
        super().__init__(f"a worker process ended with status {status}")
        self.status, self.timed_out = status, timed_out


def resolve(function: str) -> Any:
    module, name = function.split(":")
    return getattr(importlib.import_module(module), name)


class Child:
    """One call at a time. What the child prints goes to standard error."""

    def __init__(self) -> None:
        self._process = start_child(__name__, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._deadline: float | None = None
        self._timed_out = False
        self._watchdog: threading.Thread | None = None

    def send(self, function: str, *arguments: Any, seconds: float | None = None) -> None:
        """Start `module:name` on the arguments. After `seconds` without an answer, the child is killed."""
        assert self._process.stdin
        message = pickle.dumps((function, arguments), protocol=5)
        self._deadline = None if seconds is None else time.monotonic() + seconds
        if seconds is not None and self._watchdog is None:
            self._watchdog = threading.Thread(target=self._watch, daemon=True)
            self._watchdog.start()
        with contextlib.suppress(OSError):  # `receive` tells of a death
            self._process.stdin.write(message)
            self._process.stdin.flush()

    def receive(self) -> Any:
        assert self._process.stdout
        try:
            failed, answer = pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError, OSError):
            self.close()
            raise ChildLostError(self._process.returncode, self._timed_out) from None
        self._deadline = None
        if failed:
            raise answer
        return answer

    def call(self, function: str, *arguments: Any, seconds: float | None = None) -> Any:
        self.send(function, *arguments, seconds=seconds)
        return self.receive()

    def _watch(self) -> None:
        while self._process.returncode is None:
            if (deadline := self._deadline) is not None and time.monotonic() > deadline:
                self._timed_out = True
                self.kill()
            time.sleep(0.02)

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        with contextlib.suppress(OSError), self._process:
            self.kill()
        self._process.wait()


def _serve() -> None:
    exit_with_parent()
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    while True:
        try:
            function, arguments = pickle.load(requests)
        except EOFError:
            return
        try:
            answer = (False, resolve(function)(*arguments))
        except (ValueError, OSError) as error:
            answer = (True, (ValueError if isinstance(error, ValueError) else OSError)(str(error)))
        except Exception:
            answer = (True, RuntimeError(f"in a worker process:\n{traceback.format_exc()}"))
        answers.write(pickle.dumps(answer, protocol=5))
        answers.flush()


if __name__ == "__main__":
    _serve()
