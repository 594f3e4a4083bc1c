"""Runs the project's commands as a user does."""

import multiprocessing
import os
import resource
import runpy
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT)}

# The recipe that ships, `cards` with SOAP, at a size that takes a second.
TINY = {
    "game": {"name": "casual"},
    "steps": 8000,
    "opponents": {"self": 2, "snapshots": 1, "heuristic": 1},
    "snapshots": {"every": 2000, "keep": 2},
    "network": {"width": 32, "depth": 1},
    "ppo": {"games": 64, "rollout": 1024, "minibatch": 256, "warmup": 2000, "lead_in": 8},
    "evaluation": {"every": 4000, "games": 20, "final_games": 40},
}
TINY_WITHOUT_PPO = {key: value for key, value in TINY.items() if key != "ppo"}
SIX_CARDS = {
    "name": "classic",
    "deck": ["red 1", "red skip", "blue 1", "blue draw_two", "wild", "wild_draw_four"],
    "hand_size": 2,
    "reshuffle": False,
}
SMALL_YOUR_CALL = {"name": "your_call", "rounds": 1, "hand_size": 2, "deck": ["6/0", "0/5", "2/3"]}


# Importing the libraries takes longer than most commands' work, so commands fork from a process that has them.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.preloaded"])


def _be_python(words, cwd, environment, limits, pipes):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for number, pipe in enumerate(pipes, 1):
        os.dup2(pipe.fileno(), number)
        pipe.close()
    sys.stdout, sys.stderr = (os.fdopen(number, "w", 1, "utf-8", closefd=False) for number in (1, 2))
    for limit, value in limits.items():
        resource.setrlimit(limit, (value, value))
    sys.argv, sys.path[0] = words[1:], str(cwd)
    if words[0] == "-c":
        exec(words[1], {"__name__": "__main__"})
    else:
        sys.modules.pop(words[1], None)
        runpy.run_module(words[1], run_name="__main__", alter_sys=True)


class Python:
    """`python -m ...` or `python -c ...` in a process of its own, with the members of a Popen."""

    def __init__(self, *words, cwd=".", limits=None):
        ours, theirs = zip(_FORKS.Pipe(duplex=False), _FORKS.Pipe(duplex=False), strict=True)
        arguments = list(map(str, words)), Path(cwd).resolve(), dict(os.environ), limits or {}, theirs
        self._process = _FORKS.Process(target=_be_python, args=arguments)
        self._process.start()
        self.pid, self.kill = self._process.pid, self._process.kill
        self.stdout, self.stderr = (os.fdopen(os.dup(pipe.fileno()), encoding="utf-8") for pipe in ours)
        for pipe in (*ours, *theirs):
            pipe.close()

    def poll(self):
        return self._process.exitcode

    returncode = property(poll)

    def send_signal(self, number):
        os.kill(self.pid, number)

    def communicate(self):
        """This returns only when every child of the command has closed its streams too."""
        with ThreadPoolExecutor(2) as readers:
            outputs = [readers.submit(stream.read) for stream in (self.stdout, self.stderr)]
            self._process.join(300)
            self.kill()
        return [output.result() for output in outputs]

    def __enter__(self):
        return self

    def __exit__(self, *raised):
        with self.stdout, self.stderr:
            self.kill()
            self._process.join()


def launch(command, *arguments, **options):
    return Python("-m", f"training.{command}", *arguments, **options)


def python(*words, **options):
    with Python(*words, **options) as process:
        outputs = process.communicate()
    return subprocess.CompletedProcess(words, process.returncode, *outputs)


def run(command, *arguments, **options):
    return python("-m", f"training.{command}", *arguments, **options)


def wait_for(condition, seconds=400):
    """A new process may first have to compile, so it is patient, and leaves the cores free as it waits."""
    started = time.monotonic()
    while not condition():
        waited = time.monotonic() - started
        assert waited < seconds, "it never happened"
        time.sleep(0.0005 if waited < 20 else 0.005)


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
