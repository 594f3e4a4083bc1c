"""The built wheel, and the ends of the ranges in pyproject.toml."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import venv
import zipfile
from importlib import metadata

import pytest

from tests.commands import ENVIRONMENT, ROOT, TINY

pytestmark = pytest.mark.slow


REQUIRED = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]


def test_the_wheel_trains_and_reports_outside_the_checkout(tmp_path):
    shutil.copytree(
        ROOT,
        tmp_path / "source",
        ignore=shutil.ignore_patterns(".*", "results", "__pycache__", "*.egg-info", "build"),
    )
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, tmp_path / "source"], check=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    sources = {
        file.relative_to(ROOT).as_posix()
        for name in ("uno_env", "agents", "training")
        for file in (ROOT / name).rglob("*.*")
        if "__pycache__" not in file.parts
    }
    assert sources <= set(zipfile.ZipFile(wheel).namelist())
    subprocess.run(
        [
            sys.executable,
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-deps",
            "--target",
            tmp_path / "site",
            wheel,
        ],
        check=True,
    )

    def python(*words):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.check_output([sys.executable, *words], cwd=tmp_path, env=environment, text=True)

    assert str(tmp_path / "site") in python(
        "-c", "from training.settings.sources import shipped; print(shipped())"
    )
    python(
        "-m",
        "training.train",
        "flip_ppo",
        "--out",
        "run",
        "--set",
        "steps=1",
        "--set",
        "evaluation.final_games=10",
    )
    assert "report.html" in python(
        "-m", "training.tournament", "tournament", "run", "pretrained", "--games", "10"
    )


AT_THE_LOWEST = """
import uno_env
from training.tournament import tournament
from training.train import train

for algorithm in ("ppo", "sb3"):
    train({config!r}, algorithm, settings={{"algorithm": algorithm}})
tournament(["ppo", "sb3", "heuristic", "search(worlds=2)"], "casual", games=20, workers=2, out="played")
env = uno_env.env("flip", render_mode="rgb_array")
env.reset(seed=0)
assert env.render().std() > 10
"""
PLAYTHROUGHS = [
    "-m",
    "pytest",
    "-q",
    "--noconftest",
    "-p",
    "no:cacheprovider",
    "-k",
    "plays_the_same",
    ROOT / "tests/test_playthroughs.py",
]


def test_the_lowest_versions_train_play_a_tournament_and_draw(tmp_path):
    venv.create(tmp_path / "venv", with_pip=True)
    python, torch = tmp_path / "venv/bin/python", metadata.version("torch").partition("+")[0]
    lowest = [re.sub(r">=([^,]*).*", r"==\1", line) for line in REQUIRED if not line.startswith("torch")]
    subprocess.run(
        [python, "-m", "pip", "install", "--quiet", *lowest, f"torch=={torch}", "pytest"], check=True
    )
    environment = ENVIRONMENT | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for words in (
        ["-c", AT_THE_LOWEST.format(config=TINY)],
        PLAYTHROUGHS,
        ["-m", "tensorboard.main", "--inspect", "--logdir", "ppo"],
    ):
        subprocess.run([python, *words], cwd=tmp_path, env=environment, check=True)
    assert json.loads((tmp_path / "played/summary.json").read_text())["games"] == 6 * 20


@pytest.mark.skipif(not shutil.which("micromamba"), reason="needs micromamba, to fetch a Python")
def test_the_newest_python_plays_the_recorded_games_without_torch(tmp_path):
    create = [
        "micromamba",
        "create",
        "--yes",
        "--quiet",
        "--prefix",
        tmp_path / "conda",
        "--channel",
        "conda-forge",
    ]
    subprocess.run([*create, "python", "pip"], check=True)
    python = tmp_path / "conda/bin/python"
    needed = [line for line in REQUIRED if not line.startswith(("torch", "sb3", "stable", "tensorboard"))]
    subprocess.run([python, "-m", "pip", "install", "--quiet", *needed, "pytest"], check=True)
    newest = "import sys, importlib.util; assert sys.version_info >= (3, 14) and not importlib.util.find_spec('torch')"
    for words in (["-c", newest], PLAYTHROUGHS):
        subprocess.run(
            [python, *words], env=ENVIRONMENT | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}, check=True
        )
