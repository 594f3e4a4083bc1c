"""Data-parallel training. Worker 0 leads: it alone evaluates and writes the run.

Without a launcher it starts the others itself. Under `torchrun`, every process runs the same
command, and all but the first end up in `follow`.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import torch

from agents.bots.child import become_child, start_child, take_streams
from agents.networks import NetworkAgent
from training.console.commands import run
from training.jobs import torch_threads
from training.learning.base import Learner, new_learner
from training.learning.config import Config
from training.learning.distributed import Group
from training.learning.links import LEADER, PIPE_BYTES, Gloo, Pipes
from training.learning.policies import new_policy
from uno_env import Agent
from uno_env.core.kernels import compile_quietly
from uno_env.inputs.checks import checked
from uno_env.inputs.files import ResourceError

UPDATE, SEND_STATE, TAKE_STATE, STOP = range(4)


def launched() -> bool:
    return int(os.environ.get("WORLD_SIZE", 1)) > 1 and {"RANK", "MASTER_ADDR"} <= os.environ.keys()


def is_follower() -> bool:
    return launched() and int(os.environ["RANK"]) > 0


def launcher_settings() -> dict[str, int]:
    return {"workers": int(os.environ["WORLD_SIZE"])} if launched() else {}


def local_count(config: Config) -> int:
    return int(os.environ.get("LOCAL_WORLD_SIZE", 1)) if launched() else config.workers


class Leader:
    """Stands for the learners of all the workers."""

    def __init__(self, config: Config, policy: NetworkAgent) -> None:
        self.policy = policy
        self._children: list[subprocess.Popen[bytes]] = []
        self._in_step = False
        self._others = range(1, config.workers)
        self.group = Group()
        try:
            self.group = Group(LEADER, config.workers, Gloo() if launched() else self._start_others())
            # The others get the first weights from here, since the file may be on this machine alone.
            start = {"config": config.model_dump(mode="json"), "network": policy.network.state_dict()}
            for rank in self._others:
                self.group.send(start, rank)
            self.learner = new_learner(_on_own_device(config, 0), policy, self.group)
            self._in_step = True
        except BaseException:
            self.close()
            raise

    def _start_others(self) -> Pipes:
        streams: dict[int, Any] = {}
        for rank in self._others:
            arguments = "-m", __name__, str(rank), str(self._others.stop)
            child = start_child(
                *arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, pipesize=PIPE_BYTES
            )
            self._children.append(child)
            streams[rank] = child.stdout, child.stdin
        return Pipes(streams)

    @property
    def steps(self) -> int:
        return self.learner.steps

    @contextmanager
    def _together(self, command: int) -> Iterator[None]:
        self._in_step = False
        self.group.order(command)
        yield
        self._in_step = True

    def advance(self) -> dict[str, float]:
        with self._together(UPDATE):
            return self.learner.advance()

    def sampled_policy(self) -> Agent:
        return self.learner.sampled_policy()

    def state_dict(self) -> dict[str, Any]:
        with self._together(SEND_STATE):
            return {"workers": [self.learner.state_dict(), *map(self.group.receive, self._others)]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        with self._together(TAKE_STATE):
            for rank in self._others:
                self.group.send(state["workers"][rank], rank)
            self.learner.load_state_dict(state["workers"][0])

    def close(self) -> None:
        if self._in_step:
            with suppress(ResourceError):
                self.group.order(STOP)
            self.learner.close()
        for child in self._children:
            with suppress(OSError), child:
                child.kill()
        self.group.close()


def start_learner(config: Config, fresh: bool = True) -> Learner | Leader:
    """Unless it is `fresh`, a checkpoint is about to fill it, and the starting weights are not needed."""
    policy = new_policy(config, fresh)
    return Leader(config, policy) if config.workers > 1 else new_learner(config, policy, Group())


def _on_own_device(config: Config, rank: int) -> Config:
    if config.device != "cuda":
        return config
    number = int(os.environ.get("LOCAL_RANK", rank)) % torch.cuda.device_count()
    return config.model_copy(update={"device": f"cuda:{number}"})


def follow(group: Group | None = None) -> None:
    """Be another worker, by default a launcher's, until the leader stops. That alone answers signals."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    group = group or Group(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"]), Gloo())
    try:
        start = group.receive(0)
        config = _on_own_device(checked(Config, start["config"]), group.rank)
        with torch_threads(config.threads):
            policy = new_policy(config, fresh=False)
            policy.network.load_state_dict(start["network"])
            learner = new_learner(config, policy, group)
            while (command := group.order()) != STOP:
                if command == UPDATE:
                    learner.advance()
                elif command == SEND_STATE:
                    group.send(learner.state_dict(), 0)
                else:
                    learner.load_state_dict(group.receive(0))
            learner.close()
    except ResourceError:
        sys.exit(1)
    finally:
        group.close()


if __name__ == "__main__":
    become_child()
    compile_quietly()
    rank, size = map(int, sys.argv[1:])
    run(lambda: follow(Group(rank, size, Pipes({LEADER: take_streams()}))))
