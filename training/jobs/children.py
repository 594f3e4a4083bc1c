"""Child processes that never outlive their parent, however it dies."""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from typing import Any

import psutil

PARENT = "UNO_LAB_PARENT"
_PR_SET_PDEATHSIG = 1


def start_child(module: str, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
    """`python -m module`, with this process's import path. Ctrl-C reaches only the parent."""
    path = os.pathsep.join(entry or os.curdir for entry in sys.path)
    environment = {**os.environ, "PYTHONPATH": path, PARENT: str(os.getpid())}
    options.setdefault("stdin", subprocess.DEVNULL)
    command = [sys.executable, "-P", "-m", module, *arguments]
    return subprocess.Popen(command, env=environment, start_new_session=True, **options)


def exit_with_parent(parent: int | None = None) -> None:
    """Call this first in the child."""
    parent = parent or int(os.environ[PARENT])
    if sys.platform == "linux":
        # This works even while a loop in C holds the GIL.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    def watch() -> None:
        while psutil.pid_exists(parent) and (os.name == "nt" or os.getppid() == parent):
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
