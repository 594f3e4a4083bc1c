"""Data-parallel PPO with torch.distributed. Worker 0 leads: it alone evaluates and writes the run.

Without a launcher it starts the others itself, on loopback. Under `torchrun`, every process runs the same
command, and all but the first end up in `follow`.
"""

import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist

from training.console.commands import run
from training.jobs.children import exit_with_parent, start_child
from training.learning.checkpoints import pack, unpack
from training.learning.config import Config
from training.learning.distributed import Team
from training.learning.hardware import torch_threads
from training.learning.ppo import Trainer
from uno_env.core.kernels import compile_quietly
from uno_env.inputs.checks import checked

PATIENCE = timedelta(days=7)
"""A laptop may sleep in the middle of a step. A worker that dies is noticed at once, by its socket."""
UPDATE, SEND_STATE, TAKE_STATE, STOP = range(4)


def launched() -> bool:
    return int(os.environ.get("WORLD_SIZE", 1)) > 1 and {"RANK", "MASTER_ADDR"} <= os.environ.keys()


def is_follower() -> bool:
    return launched() and int(os.environ["RANK"]) > 0


def launcher_settings() -> dict[str, int]:
    return {"workers": int(os.environ["WORLD_SIZE"])} if launched() else {}


def local_count(config: Config) -> int:
    return int(os.environ.get("LOCAL_WORLD_SIZE", 1)) if launched() else config.workers


class Group(Team):
    def __init__(self, rank: int, size: int, meeting_file: str | None) -> None:
        self.rank, self.size = rank, size
        if meeting_file is None:
            dist.init_process_group("gloo", timeout=PATIENCE)
            return
        names = [name for _, name in socket.if_nameindex() if name in ("lo", "lo0")]
        chosen = names and "GLOO_SOCKET_IFNAME" not in os.environ
        os.environ.update({"GLOO_SOCKET_IFNAME": names[0]} if chosen else {})
        try:
            store = dist.FileStore(meeting_file, size)
            dist.init_process_group("gloo", store=store, rank=rank, world_size=size, timeout=PATIENCE)
        finally:
            if chosen:
                del os.environ["GLOO_SOCKET_IFNAME"]

    def sum(self, tensor: torch.Tensor) -> torch.Tensor:
        total = tensor.cpu()
        with _lost_worker():
            dist.all_reduce(total)
        return total.to(tensor.device)

    def sum_gradients(self, parameters: list[torch.nn.Parameter]) -> None:
        parts = [torch.zeros_like(p) if p.grad is None else p.grad for p in parameters]
        total = self.sum(torch.cat([part.reshape(-1) for part in parts]))
        for parameter, part in zip(parameters, total.split([p.numel() for p in parameters]), strict=True):
            parameter.grad = part.view_as(parameter)

    def order(self, command: int = 0) -> int:
        """The leader's command, on every worker."""
        return int(self.sum(torch.tensor([command])))

    def send(self, state: Any, rank: int) -> None:
        data = torch.frombuffer(bytearray(pack(state)), dtype=torch.uint8)
        with _lost_worker():
            dist.send(torch.tensor([len(data)]), rank)
            dist.send(data, rank)

    def receive(self, rank: int) -> Any:
        size = torch.tensor([0])
        with _lost_worker():
            dist.recv(size, rank)
            data = torch.empty(int(size), dtype=torch.uint8)
            dist.recv(data, rank)
        return unpack(data.numpy().tobytes())


@contextmanager
def _lost_worker() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise ConnectionError("a worker of this run has stopped") from error


class Leader:
    """A learner made of all the workers."""

    def __init__(self, config: Config, fresh: bool) -> None:
        self._children: list[subprocess.Popen[bytes]] = []
        self._meeting = tempfile.TemporaryDirectory(prefix="uno-lab-")
        self._in_step = False
        self._others = range(1, config.workers)
        try:
            meeting_file = None if launched() else self._start_others(config.workers)
            self.group = Group(0, config.workers, meeting_file)
            # The others get the first weights from here, since the file may be on this machine alone.
            self.trainer = Trainer(_on_own_device(config, 0), self.group, fresh)
            self.policy = self.trainer.policy
            for rank in self._others:
                self.group.send(
                    {"config": config.model_dump(mode="json"), "network": self.policy.network.state_dict()},
                    rank,
                )
            self._in_step = True
        except BaseException:
            self.close()
            raise

    def _start_others(self, size: int) -> str:
        file = str(Path(self._meeting.name, "store"))
        for rank in self._others:
            self._children.append(start_child(__name__, str(rank), str(size), file, stdout=subprocess.PIPE))
        for child in self._children:
            # Meeting a worker that died on its way would wait for ever.
            if not (child.stdout and child.stdout.readline()):
                raise ConnectionError("a worker of this run could not start")
        return file

    @property
    def steps(self) -> int:
        return self.trainer.steps

    @contextmanager
    def _together(self, command: int) -> Iterator[None]:
        self._in_step = False
        self.group.order(command)
        yield
        self._in_step = True

    def update(self) -> dict[str, float]:
        with self._together(UPDATE):
            return self.trainer.update()

    def state_dict(self) -> dict[str, Any]:
        with self._together(SEND_STATE):
            return {"workers": [self.trainer.state_dict(), *map(self.group.receive, self._others)]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        with self._together(TAKE_STATE):
            for rank in self._others:
                self.group.send(state["workers"][rank], rank)
            self.trainer.load_state_dict(state["workers"][0])

    def close(self) -> None:
        if self._in_step:
            with suppress(ConnectionError):
                self.group.order(STOP)
        for child in self._children:
            with child:
                child.kill()
        if dist.is_initialized():
            dist.destroy_process_group()
        self._meeting.cleanup()


def _on_own_device(config: Config, rank: int) -> Config:
    if config.device != "cuda":
        return config
    number = int(os.environ.get("LOCAL_RANK", rank)) % torch.cuda.device_count()
    return config.model_copy(update={"device": f"cuda:{number}"})


def follow(rank: int | None = None, size: int | None = None, meeting_file: str | None = None) -> None:
    """Be one of the other workers until the leader stops. The leader alone answers signals."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    group = Group(rank or int(os.environ["RANK"]), size or int(os.environ["WORLD_SIZE"]), meeting_file)
    try:
        start = group.receive(0)
        config = _on_own_device(checked(Config, start["config"]), group.rank)
        with torch_threads(config.threads):
            trainer = Trainer(config, group, fresh=False)
            for agent in (trainer.policy, *trainer.opponents.snapshots):
                agent.network.load_state_dict(start["network"])
            while (command := group.order()) != STOP:
                if command == UPDATE:
                    trainer.update()
                elif command == SEND_STATE:
                    group.send(trainer.state_dict(), 0)
                else:
                    trainer.load_state_dict(group.receive(0))
    except ConnectionError:
        sys.exit(1)
    finally:
        dist.destroy_process_group()


if __name__ == "__main__":
    exit_with_parent()
    compile_quietly()
    print("ready", flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    run(lambda: follow(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]))
