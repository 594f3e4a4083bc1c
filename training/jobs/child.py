"""Child processes that never outlive their parent, and calls into one that can be given a time limit."""

import contextlib
import ctypes
import inspect
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import psutil

from uno_env.inputs.checks import InputError

PARENT = "UNO_LAB_PARENT"
_PR_SET_PDEATHSIG = 1
_CREATE_NEW_PROCESS_GROUP = 0x200


def start_child(module: str, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
    """`python -m module`, with this process's import path."""
    path = os.pathsep.join(entry or os.curdir for entry in sys.path)
    environment = {**os.environ, "PYTHONPATH": path, PARENT: str(os.getpid())}
    options.setdefault("stdin", subprocess.DEVNULL)
    command = [sys.executable, "-P", "-m", module, *arguments]
    # Ctrl-C goes to a terminal's whole group of processes, so the child gets a group of its own.
    options["creationflags"] = _CREATE_NEW_PROCESS_GROUP if sys.platform == "win32" else 0
    return subprocess.Popen(command, env=environment, start_new_session=True, **options)


def become_child(parent: int | None = None) -> None:
    """Call this first in a child. It then ends with its parent, and leaves Ctrl-C to that."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = parent or int(os.environ[PARENT])
    if sys.platform == "linux":
        # This works even while a loop in C holds the GIL.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    def watch() -> None:
        while psutil.pid_exists(parent) and (os.name == "nt" or os.getppid() == parent):
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class ChildLostError(Exception):
    """The child died, or was killed for taking too long."""

    def __init__(self, status: int, timed_out: bool) -> None:
        super().__init__(f"a worker process ended with status {status}")
        self.status, self.timed_out = status, timed_out


class Child:
    """One call at a time. What the child prints goes to standard error."""

    def __init__(self) -> None:
        self._process = start_child(__name__, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._deadline: float | None = None
        self._seconds: float | None = None
        self._timed_out = False
        self._watchdog: threading.Thread | None = None

    def send(self, function: Callable[..., Any], *arguments: Any, seconds: float | None = None) -> None:
        """Start the function on the arguments. After `seconds` without an answer, the child is killed."""
        assert self._process.stdin
        message = pickle.dumps((function, arguments), protocol=5)
        self._seconds = seconds
        self._start_clock()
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

    def receive_each(self) -> Iterator[Any]:
        """What a generator function yields, as it comes. Each value has the whole time limit to itself."""
        while (answer := self.receive()) is not StopIteration:
            self._start_clock()
            yield answer

    def _start_clock(self) -> None:
        self._deadline = None if self._seconds is None else time.perf_counter() + self._seconds

    def _watch(self) -> None:
        while self._process.returncode is None:
            if (deadline := self._deadline) is not None and time.perf_counter() > deadline:
                self._timed_out = True
                self._process.kill()
            time.sleep(0.02)

    def close(self) -> None:
        with contextlib.suppress(OSError), self._process:
            self._process.kill()
        self._process.wait()


def _serve() -> None:
    become_child()
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    while True:
        try:
            function, arguments = pickle.load(requests)
        except EOFError:
            return
        for answer in _answers(function, arguments):
            answers.write(pickle.dumps(answer, protocol=5))
            answers.flush()


def _answers(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Iterator[tuple[bool, Any]]:
    """Whether it failed, and its error or result. A generator has one for each value, and for its end."""
    try:
        result = function(*arguments)
        for value in chain(result, [StopIteration]) if inspect.isgenerator(result) else [result]:
            yield False, value
    except InputError as error:
        yield True, InputError(str(error))
    except Exception:
        yield True, RuntimeError(f"in a worker process:\n{traceback.format_exc()}")


if __name__ == "__main__":
    _serve()
