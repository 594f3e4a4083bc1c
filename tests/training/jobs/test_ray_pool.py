"""Two Ray nodes, in a network namespace that has loopback alone."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import yaml

import agents
from agents.names import parse
from tests.commands import ENVIRONMENT, TINY, launch, on_loopback_alone, run, wait_for
from training.jobs.ray_pool import Bundle
from training.tournament import tournament

BOT = """
import os, time, helper

def choose(table):
    time.sleep(0.0005)
    if os.path.realpath(__file__).startswith(os.environ["NODE_TEMP"]):
        open(os.path.join(os.environ["NODE_TEMP"], "ran-on-" + os.environ.get("NODE", "")), "w").close()
    return table.legal_moves[helper.PLACE]
"""


def write_bot(folder):
    (folder / "my bot").mkdir()
    (folder / "my bot/bot.py").write_text(BOT)
    (folder / "my bot/helper.py").write_text("PLACE = 0")
    return "my bot/bot.py:choose"


def test_a_bots_files_travel_under_any_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bot = write_bot(tmp_path)
    name = f"s=search(base={bot}, worlds=2)"
    bundle = Bundle.of([parse(name), parse("random")])
    shutil.rmtree(tmp_path / "my bot")
    assert bundle.run(agents.load, name).base.host.bot.__globals__["helper"].PLACE == 0
    with pytest.raises(ValueError, match="no such file"):
        agents.load(name)


@pytest.mark.slow
def test_jobs_survive_the_loss_of_a_node_with_the_same_results(tmp_path):
    with tempfile.TemporaryDirectory() as short:  # Ray's sockets need a short path
        quiet = {
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "TMPDIR": short,
            "NODE_TEMP": short,
        }
        command = on_loopback_alone([sys.executable, "-m", "tests.training.jobs.test_ray_pool"])
        subprocess.run(command, cwd=tmp_path, env=ENVIRONMENT | quiet, check=True, timeout=900)
    for name, keys in (("tournament", ["agents", "pairings"]), ("sweep", ["cells"])):
        alone, spread = (
            json.loads((tmp_path / f"{name}-{where}/summary.json").read_text())
            for where in ("alone", "spread")
        )
        assert [alone[key] for key in keys] == [spread[key] for key in keys]
    assert len({file.read_bytes() for file in tmp_path.glob("tournament-*/games.csv")}) == 1
    assert (tmp_path / "tournament-joined/summary.json").exists()
    assert len(list(tmp_path.glob("sweep-spread/*/policy.safetensors"))) == 3


def scenario():
    import psutil
    import ray
    from ray.cluster_utils import Cluster

    bot, mark = write_bot(Path()), Path(os.environ["NODE_TEMP"], "ran-on-doomed")
    Path("tiny.yaml").write_text(yaml.dump(TINY | {"steps": 3000, "opponents": {"self": 1, bot: 1}}))
    jobs = {
        "tournament": [f"mine={bot}", "random", "heuristic", "--games", "600"],
        "sweep": ["tiny.yaml", "--seeds", "3"],
    }
    small = {"num_cpus": 1, "object_store_memory": 100 * 2**20}
    cluster = Cluster(initialize_head=True, head_node_args={"include_dashboard": False, **small})
    try:
        for command, arguments in jobs.items():
            doomed = cluster.add_node(env_vars={"NODE": "doomed"}, **small)
            cluster.wait_for_nodes()
            mark.unlink(missing_ok=True)
            with launch(
                command, *arguments, "--address", cluster.address, "--out", f"{command}-spread"
            ) as job:
                wait_for(lambda: mark.exists() or job.poll() is not None)
                assert job.poll() is None, job.communicate()
                for process in psutil.Process(doomed.all_processes["raylet"][0].process.pid).children(
                    recursive=True
                ):
                    process.kill()
                cluster.remove_node(doomed, allow_graceful=False)
                _, errors = job.communicate()
            assert job.returncode == 0, errors
            assert run(command, *arguments, "--out", f"{command}-alone").returncode == 0
        # As from a notebook that has joined the cluster itself.
        ray.init(address=cluster.address)
        tournament(jobs["tournament"][:3], games=600, address=cluster.address, out="tournament-joined")
    finally:
        ray.shutdown()
        cluster.shutdown()


if __name__ == "__main__":
    scenario()
