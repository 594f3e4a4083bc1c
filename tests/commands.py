"""Runs the project's commands as a user does."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT)}

TINY = {
    "game": {"name": "casual"},
    "steps": 8000,
    "precision": "float32",
    "opponents": {"self": 2, "snapshots": 1, "heuristic": 1},
    "snapshots": {"every": 2000, "keep": 2},
    "network": {"width": 16, "depth": 1},
    "ppo": {"games": 64, "rollout": 1024, "minibatch": 256},
    "evaluation": {"every": 4000, "games": 20, "final_games": 40},
}


def launch(command, *arguments, **options):
    words = [sys.executable, "-m", f"training.{command}", *map(str, arguments)]
    return subprocess.Popen(
        words, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def run(command, *arguments, **options):
    with launch(command, *arguments, **options) as process:
        stdout, stderr = process.communicate(timeout=300)
    return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.0005)


def assert_refused(result, *words):
    lines = [line for line in result.stderr.splitlines() if "compiling kernels" not in line]
    assert result.returncode == 2 and len(lines) <= 2 and "Traceback" not in result.stderr, result.stderr
    assert all(word in result.stderr for word in words), result.stderr


def on_loopback_alone(command):
    """The command in a network namespace of its own, where clusters can reach and be reached by nothing."""
    unshare = ["unshare", "-n"] if os.geteuid() == 0 else ["unshare", "-rn"]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"]).returncode:
        pytest.skip("needs Linux network namespaces")
    bring_up = (
        "import fcntl, os, socket, struct, sys;"
        "fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sH22x', b'lo', 0x41));"  # SIOCSIFFLAGS: up, running
        "os.execvp(sys.argv[1], sys.argv[1:])"
    )
    return [*unshare, sys.executable, "-c", bring_up, *map(str, command)]
