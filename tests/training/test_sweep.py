import csv
import json
from collections import Counter

import pytest
import yaml

from tests.commands import TINY, launch, run, wait_for
from training.sweep import resume, sweep

CONFIG = TINY | {"checkpoints": {"seconds": 0}}
GRID = {"ppo.entropy": [0.01, 0.05]}


@pytest.mark.slow
def test_a_killed_sweep_on_two_workers_resumes_to_the_same_result(tmp_path):
    alone = sweep(CONFIG, GRID, 2, out=tmp_path / "alone", progress=False)
    (tmp_path / "tiny.yaml").write_text(yaml.dump(CONFIG, sort_keys=False))
    flags = ["--grid", "ppo.entropy=1e-2,0.05", "--seeds", "2", "--workers", "2", "--out", tmp_path / "out"]
    with launch("sweep", tmp_path / "tiny.yaml", *flags) as process:
        wait_for(lambda: any(tmp_path.glob("out/*/summary.json")))
        process.kill()
        process.communicate()
    finished = {file: file.stat().st_mtime_ns for file in tmp_path.glob("out/*/summary.json")}
    assert 0 < len(finished) < 4
    assert resume(tmp_path / "out", progress=False)["cells"] == alone["cells"]
    assert finished == {file: file.stat().st_mtime_ns for file in finished}

    rows = list(csv.DictReader((tmp_path / "out/sweep.csv").read_text().splitlines()))
    rates = [
        json.loads(file.read_text())["win_rates"]["random"]["win_rate"]
        for file in tmp_path.glob("out/0-*/summary.json")
    ]
    assert (len(rows), rows[0]["ppo.entropy"], float(rows[0]["win_rate"])) == (
        4,
        "0.01",
        pytest.approx(sum(rates) / 2),
    )
    assert (tmp_path / "out/sweep.png").read_bytes().startswith(b"\x89PNG")


def test_the_curves_line_up_across_seeds(tmp_path):
    config = CONFIG | {"steps": 3000, "evaluation": {"every": 1500, "games": 20, "final_games": 20}}
    sweep(config, {"game.players": [2, 4]}, 2, out=tmp_path, progress=False)
    rows = list(csv.DictReader((tmp_path / "curves.csv").read_text().splitlines()))
    groups = Counter(
        (row["game.players"], row["opponent"], row["nominal_steps"], row["even_share"]) for row in rows
    )
    assert groups == {
        (players, opponent, steps, share): 2
        for players, share in (("2", "0.5"), ("4", "0.25"))
        for opponent in ("random", "heuristic")
        for steps in ("0", "1500", "3000")
    }
    assert len({row["steps"] for row in rows}) > 3
    assert all(float(row["low"]) <= float(row["win_rate"]) <= float(row["high"]) for row in rows)
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_one_seed_shows_that_runs_own_interval_and_the_even_share(tmp_path):
    (tmp_path / "tiny.yaml").write_text(yaml.dump(CONFIG | {"steps": 1}))
    done = run("sweep", "tiny.yaml", "--seeds", 1, "--set", "game.players=4", "--out", "out", cwd=tmp_path)
    (summary,) = tmp_path.glob("out/*/summary.json")
    rate = json.loads(summary.read_text())["win_rates"]["random"]
    assert f"{rate['low']:.1%} to {rate['high']:.1%}" in done.stdout and "25.0%" in done.stdout


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"ppo.entrpy": [1]}, "did you mean 'entropy'"),
        ({"game.players": [2, 11]}, "not 11"),
        ({"steps": []}, "a value for each"),
        ({"seed": [1]}, "--seeds"),
    ],
)
def test_every_run_is_checked_before_any_starts(tmp_path, grid, message):
    with pytest.raises(ValueError, match=message):
        sweep(CONFIG, grid, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_run_that_fails_stops_no_other(tmp_path):
    with pytest.raises(ValueError, match="(?s)1 of 2 runs failed.*not finite"):
        sweep(CONFIG, {"ppo.learning_rate": [1e30, 1e-3]}, 1, out=tmp_path, progress=False)
    assert len(list(tmp_path.glob("*/summary.json"))) == 1


FAULTY = """
import os, signal

def raises(transitions):
    raise RuntimeError("out of ideas")

def dies(transitions):
    os.kill(os.getpid(), signal.SIGKILL)

def works(transitions):
    return transitions.reward
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "workers", "message"),
    [
        ("raises", 1, "faulty.py.*RuntimeError: out of ideas"),
        pytest.param("raises", 2, "faulty.py.*RuntimeError: out of ideas", marks=pytest.mark.slow),
        pytest.param("dies", 2, "a worker process was lost", marks=pytest.mark.slow),
    ],
)
def test_nor_does_an_exception_or_a_killed_worker(tmp_path, capsys, fault, workers, message):
    (code := tmp_path / "faulty.py").write_text(FAULTY)
    grid = {"shaping": [f"{code}:{fault}", f"{code}:works"]}
    with pytest.raises(ValueError, match=f"(?s)2 of 4 runs failed.*{message}"):
        sweep(CONFIG | {"steps": 1}, grid, 2, out=tmp_path / "out", workers=workers, progress=False)
    assert len(list(tmp_path.glob("out/1-*/summary.json"))) == 2
    code.write_text(f"{FAULTY}\n{fault} = works")
    resume(tmp_path / "out", progress=False)
    assert "faulty.py:works has changed since these runs used it" in capsys.readouterr().out
