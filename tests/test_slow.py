"""Notebooks, other trainers and the built wheel."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.commands import ENVIRONMENT, ROOT, on_loopback_alone, run

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("file", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda file: file.stem)
def test_a_notebook_runs_and_is_committed_with_its_outputs(file, tmp_path, monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.delenv("MPLBACKEND")
    committed, notebook = (nbformat.read(file, 4) for _ in range(2))
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    kinds = [
        [
            {kind for output in cell.get("outputs", []) for kind in output.get("data", [output.get("name")])}
            - {"stderr"}
            for cell in one.cells
        ]
        for one in (committed, notebook)
    ]
    assert kinds[0] == kinds[1] and any(
        "image/svg+xml" in shown or "image/png" in shown for shown in kinds[0]
    )


def test_training_shows_its_progress_in_one_place_in_a_notebook(tmp_path):
    import nbclient
    from nbformat.v4 import new_code_cell, new_notebook

    from tests.commands import TINY

    notebook = new_notebook(
        cells=[new_code_cell(f"from training.train import train\nresult = train({TINY!r})")]
    )
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    (shown,) = [output for output in notebook.cells[0].outputs if output.get("name") != "stderr"]
    assert "100%" in shown.data["text/plain"] and "against heuristic" in shown.data["text/plain"]


def test_the_human_render_mode_keeps_one_picture_in_a_notebook():
    import nbclient
    from nbformat.v4 import new_code_cell, new_notebook

    code = "import uno_env\nenv = uno_env.env('your_call', render_mode='human')\nenv.reset()\nenv.step(0)"
    notebook = new_notebook(cells=[new_code_cell(code)])
    nbclient.NotebookClient(notebook).execute()
    (shown,) = [output for output in notebook.cells[0].outputs if output.get("name") != "stderr"]
    assert ">hand<" in shown.data["image/svg+xml"]


def test_the_recurrent_example_improves_and_enters_a_tournament(tmp_path):
    example, weights = ROOT / "examples/recurrent.py", tmp_path / "gru.safetensors"
    subprocess.run(
        [sys.executable, example, weights], env=ENVIRONMENT, check=True
    )  # an illegal move would raise
    done = run(
        "tournament",
        f"gru={example}:Recurrent(path={weights})",
        "random",
        "--games",
        "2000",
        "--out",
        tmp_path / "out",
    )
    assert done.returncode == 0, done.stderr
    best = json.loads((tmp_path / "out/summary.json").read_text())["agents"][0]
    assert best["name"] == "gru" and best["low"] > 0.6


def test_the_rllib_example_improves():
    command = on_loopback_alone([ROOT / ".venv-rllib/bin/python", ROOT / "examples/rllib_masked.py"])
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr[-3000:]  # an illegal move would raise
    before, after = (float(re.search(rf"{when}: ([\d.]+)%", done.stdout)[1]) for when in ("before", "after"))
    assert after > before + 5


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
