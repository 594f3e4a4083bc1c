"""Real signals and real kills."""

import csv
import resource
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import closing

import psutil
import pytest
import safetensors.torch
import torch
import yaml
from tensorboard.backend.event_processing import plugin_event_accumulator
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.commands import (
    ENVIRONMENT,
    ROOT,
    TINY,
    TINY_WITHOUT_PPO,
    assert_refused,
    launch,
    on_loopback_alone,
    run,
    wait_for,
)
from training.learning.workers import start_learner
from training.outputs.folder import locked
from training.runs.launch import load_config
from training.train import resume, train
from uno_env.inputs.files import PARTIAL

CONFIG = TINY | {"steps": 24_000, "checkpoints": {"seconds": 0}}
TIMINGS = ("seconds", "learning_seconds", "steps_per_second")


def outcome(folder):
    """The weights and all metrics but the timings."""
    rows = list(csv.DictReader((folder / "metrics.csv").read_text().splitlines()))
    events = EventAccumulator(str(folder)).Reload()
    return (
        [
            {name: tensor.tolist() for name, tensor in safetensors.torch.load_file(folder / file).items()}
            for file in ("policy.safetensors", "best.safetensors")
        ],
        [{key: row[key] for key in row if key not in TIMINGS} for row in rows],
        {
            tag: [(one.step, one.value) for one in events.Scalars(tag)]
            for tag in events.Tags()["scalars"]
            if tag not in TIMINGS
        },
    )


@pytest.fixture(scope="module")
def left_alone(tmp_path_factory):
    return outcome(train(CONFIG, tmp_path_factory.mktemp("alone"), progress=False).folder)


def begin(tmp_path, **changes):
    (tmp_path / "config.yaml").write_text(yaml.dump(CONFIG | changes, sort_keys=False))
    return tmp_path / "config.yaml", "--out", tmp_path / "run"


def saved_steps(folder):
    return max((int(file.stem[5:]) for file in folder.glob("checkpoints/*.safetensors")), default=-1)


def stop_early(folder, config=CONFIG):
    def interrupt(metrics, agent):
        if metrics["steps"] > 9000:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(config, folder, callback=interrupt, progress=False)


@pytest.mark.slow
def test_signals_and_kills_at_any_moment_change_nothing(tmp_path, left_alone):
    folder, arguments = tmp_path / "run", begin(tmp_path)
    moments = [
        (signal.SIGKILL, lambda: (folder / "config.yaml").exists()),
        (signal.SIGINT, lambda: saved_steps(folder) > 3000),
        (signal.SIGTERM, lambda: saved_steps(folder) > 9000),
        (signal.SIGKILL, lambda: saved_steps(folder) > 14_000),
    ]
    for number, moment in moments:
        with launch("train", *arguments) as process:
            wait_for(moment)
            process.send_signal(number)
            _, errors = process.communicate()
        assert process.returncode == (-9 if number == signal.SIGKILL else 128 + number)
        assert number == signal.SIGKILL or ("--resume" in errors and "Traceback" not in errors)
        arguments = ("--resume", folder)
    assert run("train", *arguments).returncode == 0
    assert outcome(folder) == left_alone
    assert len(list(folder.glob("checkpoints/*"))) == 3


@pytest.mark.slow
@pytest.mark.parametrize("pattern", [f"checkpoints/*{PARTIAL}", f"policy.safetensors{PARTIAL}"])
def test_a_kill_during_a_write_changes_nothing(tmp_path, left_alone, pattern):
    folder = tmp_path / "run"

    def caught_writing():
        if saved_steps(folder) > 2000 and any(folder.glob(pattern)):
            process.send_signal(signal.SIGSTOP)
            wait_for(lambda: psutil.Process(process.pid).status() == psutil.STATUS_STOPPED)
            if any(folder.glob(pattern)):
                return True
            process.send_signal(signal.SIGCONT)
        assert not (folder / "summary.json").exists(), "no write was caught"
        return False

    with launch("train", *begin(tmp_path)) as process:
        wait_for(caught_writing)
        process.kill()
    assert outcome(resume(folder, progress=False).folder) == left_alone
    assert not list(folder.rglob(f"*{PARTIAL}"))


@pytest.mark.slow
def test_a_full_disk_is_named_and_loses_nothing(tmp_path, left_alone):
    stop_early(tmp_path)
    full = run("train", "--resume", tmp_path, limits={resource.RLIMIT_FSIZE: 100_000})
    assert_refused(full, "checkpoints", "--resume")
    assert outcome(resume(tmp_path, progress=False).folder) == left_alone


@pytest.mark.parametrize(
    "spoil", [lambda data: data[:1000], lambda data: data[:-99] + bytes([data[-99] ^ 1]) + data[-98:]]
)
def test_a_damaged_newest_checkpoint_falls_back_and_says_so(tmp_path, left_alone, spoil, capsys):
    stop_early(tmp_path)
    newest = max(tmp_path.glob("checkpoints/*"))
    newest.write_bytes(spoil(newest.read_bytes()))
    assert outcome(resume(tmp_path, progress=False).folder) == left_alone
    assert f"{newest.name} is damaged" in capsys.readouterr().out


def test_a_finished_run_can_be_extended_but_not_changed_or_overwritten(tmp_path):
    first = train(TINY, tmp_path, progress=False)
    assert resume(tmp_path, progress=False).summary["win_rates"] == first.summary["win_rates"]
    longer = resume(tmp_path, settings={"steps": 12_000}, progress=False)
    assert longer.summary["steps"] >= 12_000 and longer.metrics[: len(first.metrics)] == first.metrics
    before = outcome(tmp_path)
    with pytest.raises(ValueError, match="game cannot change"):
        resume(tmp_path, settings={"game.players": 3})
    with pytest.raises(ValueError, match="already holds a run"):
        train(TINY, tmp_path)
    with pytest.raises(ValueError, match="is not empty"):
        train(TINY, tmp_path / "checkpoints")
    assert outcome(tmp_path) == before


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ppo.stall_moves": 100}, "stall_moves cannot change.*was 250"),
        ({"ppo.learning_rate": 1e30}, "not finite"),
    ],
)
def test_a_resume_that_fails_changes_nothing(tmp_path, settings, message):
    train(TINY, tmp_path, progress=False)
    max(tmp_path.glob("checkpoints/*")).write_bytes(b"damaged")
    before = {file: file.read_bytes() for file in tmp_path.rglob("*.*")}
    with pytest.raises(ValueError, match=message):
        resume(tmp_path, settings={"steps": 20_000, **settings}, progress=False)
    assert {file: file.read_bytes() for file in tmp_path.rglob("*.*")} == before


@pytest.mark.parametrize(
    ("algorithm", "keys"), [("nfsp", "games gap reservoir"), ("league", "critic attackers rollout")]
)
def test_what_a_learners_state_depends_on_cannot_change(tmp_path, algorithm, keys):
    config = TINY_WITHOUT_PPO | {"algorithm": algorithm}
    sizes = {"steps": 64, "learner": {"games": 8, "rollout": 64, "minibatch": 8}}
    train(config | sizes, tmp_path, progress=False)
    for key in keys.split():
        with pytest.raises(ValueError, match=f"learner.{key} cannot change"):
            resume(tmp_path, settings={f"learner.{key}": 12}, progress=False)


@pytest.mark.slow
@pytest.mark.parametrize(
    "reader", [EventAccumulator, plugin_event_accumulator.EventAccumulator], ids=["plain", "server"]
)
def test_a_running_tensorboard_follows_a_resume(tmp_path, reader):
    stop_early(tmp_path, TINY | {"steps": 12_000})  # it has logged far beyond its only checkpoint
    watching = reader(str(tmp_path)).Reload()
    result = resume(tmp_path, progress=False)
    watching.Reload()
    logged = watching.Scalars("seconds") if reader is EventAccumulator else watching.Tensors("seconds")
    assert [event.step for event in logged] == [row["steps"] for row in result.metrics]


def test_two_processes_cannot_write_one_run(tmp_path):
    stop_early(tmp_path)
    with locked(tmp_path):
        assert_refused(run("train", "--resume", tmp_path), "another process")


@pytest.mark.parametrize("algorithm", ["ppo", "sb3"])
def test_a_loss_that_is_not_finite_stops_the_run_and_keeps_the_last_good_checkpoint(tmp_path, algorithm):
    stop_early(tmp_path, CONFIG | {"algorithm": algorithm})
    good = saved_steps(tmp_path)
    with pytest.raises(ValueError, match="not finite"):
        resume(tmp_path, settings={"ppo.learning_rate": 1e30}, progress=False)
    assert saved_steps(tmp_path) == good
    result = resume(tmp_path, settings={"ppo.learning_rate": 1e-3, "steps": 12_000}, progress=False)
    steps = [row["steps"] for row in result.metrics]
    assert good in steps and steps == sorted(set(steps)) and steps[-1] >= 12_000


@pytest.fixture(scope="module")
def two_left_alone(tmp_path_factory):
    return outcome(train(CONFIG | {"workers": 2}, tmp_path_factory.mktemp("two"), progress=False).folder)


@pytest.mark.slow
def test_workers_die_with_their_run_and_resume_exactly(tmp_path, two_left_alone):
    folder, arguments = tmp_path / "run", begin(tmp_path, workers=2)
    for steps, victim in ((3000, "leader"), (12_000, "worker")):
        with launch("train", *arguments) as process:
            wait_for(lambda steps=steps: saved_steps(folder) > steps)
            (worker,) = psutil.Process(process.pid).children()
            (process if victim == "leader" else worker).kill()
            _, errors = process.communicate()
        assert victim == "leader" or (
            process.returncode == 2 and "a worker of this run has stopped" in errors
        )
        arguments = ("--resume", folder)
    assert outcome(resume(folder, progress=False).folder) == two_left_alone


@pytest.mark.slow
def test_every_worker_pulls_towards_the_starting_weights():
    weights = ROOT / "tests/frozen/format_1/symmetric.safetensors"
    settings = {"game": "flip", "workers": 2, "network": {"weights": str(weights)}}
    with closing(start_learner(load_config(TINY | settings, {"ppo.pull": 0.1})[0])) as leader:
        for worker in leader.state_dict()["workers"]:
            torch.testing.assert_close(worker["slow"], safetensors.torch.load_file(weights))


@pytest.mark.slow
def test_torchrun_on_two_nodes_trains_what_two_workers_do(tmp_path, two_left_alone):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2", "--master-addr=127.0.0.1"]
    command = ["--local-addr=127.0.0.1", "-m", "training.train", *begin(tmp_path)]
    environment = ENVIRONMENT | {"GLOO_SOCKET_IFNAME": "lo"}
    script = " ".join(
        f"{shlex.join(map(str, [*launcher, f'--node-rank={rank}', *command]))} &" for rank in range(2)
    )
    subprocess.run(
        on_loopback_alone(["sh", "-c", f"{script} wait"]), env=environment, check=True, timeout=200
    )
    assert outcome(tmp_path / "run") == two_left_alone


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_run_without_its_checkpoints_is_refused_and_left_as_it_is(tmp_path):
    train(TINY | {"steps": 1}, tmp_path, progress=False)
    shutil.rmtree(tmp_path / "checkpoints")
    before = contents(tmp_path)
    with pytest.raises(ValueError, match="no whole checkpoint.*network.weights="):
        resume(tmp_path, settings={"steps": 2000})
    assert contents(tmp_path) == before


def test_a_users_own_config_is_no_run(tmp_path):
    (tmp_path / "config.yaml").write_text(text := "game: flip  # mine")
    with pytest.raises(ValueError, match="not one that a run has stored"):
        resume(tmp_path)
    assert (tmp_path / "config.yaml").read_text() == text


def test_a_resumed_run_tells_of_an_edit_and_records_each_version(tmp_path, capsys):
    bot, code = (
        tmp_path / "bot.py",
        "class Bot:\n def act(self, view): return view.action_mask.argmax(axis=1)",
    )
    bot.write_text(code)
    first = train(TINY | {"steps": 1, "opponents": {str(bot): 1}}, tmp_path / "run", progress=False).summary
    bot.write_text(f"{code}  # edited")
    second = resume(tmp_path / "run", settings={"steps": first["steps"] + 1}, progress=False).summary
    assert f"{bot} has changed, and the run goes on with the new version" in capsys.readouterr().out
    assert second["code_versions"][str(bot)] == [
        {"fingerprint": first["fingerprints"][str(bot)], "from_step": 0},
        {"fingerprint": second["fingerprints"][str(bot)], "from_step": first["steps"]},
    ]
