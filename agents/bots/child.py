"""Child processes that never outlive their parent, and calls into one that can be given a time limit."""

import contextlib
import ctypes
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import IO, Any

import psutil

from uno_env.inputs.checks import InputError

PARENT = "UNO_LAB_PARENT"
_PR_SET_PDEATHSIG = 1
_CREATE_NEW_PROCESS_GROUP = 0x200
_RESULT, _ERROR, _HEARTBEAT = range(3)

_to_parent: IO[bytes]


def start_child(*arguments: str, **options: Any) -> subprocess.Popen[bytes]:
    """Python with these arguments, and with this process's import path."""
    path = os.pathsep.join(entry or os.curdir for entry in sys.path)
    environment = {**os.environ, "PYTHONPATH": path, PARENT: str(os.getpid())}
    options.setdefault("stdin", subprocess.DEVNULL)
    command = [sys.executable, "-P", *arguments]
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


def take_streams() -> tuple[IO[bytes], IO[bytes]]:
    """In a child: its streams from and to the parent. Other code then reads nothing, and prints to stderr."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return streams


class ChildLostError(Exception):
    """The child died, or was killed for taking too long."""

    def __init__(self, status: int, timed_out: bool) -> None:
        super().__init__(f"a worker process ended with status {status}")
        self.status, self.timed_out = status, timed_out


class Child:
    """One call at a time. What the child prints goes to standard error."""

    def __init__(self) -> None:
        self._process = start_child(
            "-c", f"import {__name__}; {__name__}.serve()", stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.heartbeats = 0
        """How often the last call has called `heartbeat`."""
        self._deadline: float | None = None
        self._seconds: float | None = None
        self._timed_out = False
        self._watchdog: threading.Thread | None = None

    def send(
        self, function: Callable[..., Any], *arguments: Any, seconds: float | None = None, grace: float = 0
    ) -> None:
        """Start the function on the arguments. After `seconds` without an answer, the child is killed.

        It has `grace` seconds more until its first heartbeat.
        """
        assert self._process.stdin
        message = pickle.dumps((function, arguments), protocol=5)
        self._seconds, self.heartbeats = seconds, 0
        self._start_clock(grace)
        if seconds is not None and self._watchdog is None:
            self._watchdog = threading.Thread(target=self._watch, daemon=True)
            self._watchdog.start()
        with contextlib.suppress(OSError):  # `receive` tells of a death
            self._process.stdin.write(message)
            self._process.stdin.flush()

    def receive(self) -> Any:
        assert self._process.stdout
        try:
            while (message := pickle.load(self._process.stdout))[0] == _HEARTBEAT:
                self.heartbeats += 1
                self._start_clock()
        except (EOFError, pickle.UnpicklingError, OSError):
            self.close()
            raise ChildLostError(self._process.returncode, self._timed_out) from None
        self._deadline, (kind, answer) = None, message
        if kind == _ERROR:
            raise answer
        return answer

    def _start_clock(self, grace: float = 0) -> None:
        self._deadline = None if self._seconds is None else time.perf_counter() + self._seconds + grace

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


def heartbeat() -> None:
    """In a child: the call has got further, and its time limit starts again."""
    _tell(_HEARTBEAT, None)


def _tell(kind: int, answer: Any) -> None:
    _to_parent.write(pickle.dumps((kind, answer), protocol=5))
    _to_parent.flush()


def serve() -> None:
    """Be a `Child`, until the parent closes it."""
    global _to_parent
    become_child()
    requests, _to_parent = take_streams()
    while True:
        try:
            function, arguments = pickle.load(requests)
        except EOFError:
            return
        try:
            _tell(_RESULT, function(*arguments))
        except InputError as error:
            _tell(_ERROR, InputError(str(error)))
        except Exception:
            _tell(_ERROR, RuntimeError(f"in a worker process:\n{traceback.format_exc()}"))
