"""A sweep's arms, and its report on them."""

import csv

import pytest
import yaml
from scipy.stats import ttest_rel

from tests.commands import SIX_CARDS, assert_refused, run
from training.sweep import resume, sweep
from training.sweeps import differences
from training.sweeps.curves import Run

CONFIG = {
    "game": SIX_CARDS,
    "steps": 2000,
    "network": {"width": 32, "depth": 1},
    "evaluation": {"opponents": ["random"], "every": 1000, "games": 10, "final_games": 40, "exact": True},
}
ARMS = {"ppo": {}, "mine": {"algorithm": "mmd", "learner": {"alpha": 0.1}, "network": {"depth": 2}}}


def stored(folder, summary, cell):
    return yaml.safe_load((folder / summary["cells"][cell]["runs"][0] / "config.yaml").read_text())


@pytest.mark.slow
def test_arms_are_crossed_with_the_grid_and_each_is_compared_with_the_first(tmp_path):
    summary = sweep(CONFIG | {"arms": ARMS}, {"steps": [1000, 2000]}, 2, out=tmp_path, progress=False)
    assert [tuple(cell["settings"].values()) for cell in summary["cells"]] == [
        (arm, steps) for arm in ARMS for steps in (1000, 2000)
    ]
    mine = stored(tmp_path, summary, 3)
    assert (mine["learner"]["alpha"], mine["network"]["depth"], mine["network"]["width"]) == (0.1, 2, 32)
    (entry,) = [
        one for one in summary["arms"] if one.get("steps") == 2000 and one["settings"]["arm"] == "mine"
    ]
    by_seed = [summary["cells"][cell]["exploitability"]["by_seed"] for cell in (3, 1)]
    found = entry["results"]["exploitability"]["difference"]
    assert (found["low"], found["high"]) == pytest.approx(ttest_rel(*by_seed).confidence_interval())
    rows = list(csv.DictReader((tmp_path / "exploitability.csv").read_text().splitlines()))
    assert {row["arm"] for row in rows} == set(ARMS) and len(rows) == 2 * 2 * (2 + 3)


def finished(seed, points):
    """From (steps, seconds of learning, win rate)."""
    rows = [
        {"nominal_steps": steps, "steps": steps, "seconds": 99, "learning_seconds": seconds}
        | {f"win_rate{end}/random": str(rate) for end in ("", "_low", "_high")}
        for steps, seconds, rate in points
    ]
    return Run(seed, {"win_rates": {"random": {"win_rate": points[-1][2], "even_share": 0.5}}}, rows)


def test_equal_steps_and_equal_time_by_hand(tmp_path):
    """The second arm learns more from each step, and takes four times as long over it."""
    cells = [{"settings": {"arm": name}} for name in ("fast", "50%_slow|$x$")]
    runs = [
        [finished(seed, [(0, 0, 0.2), (100, 5, 0.4), (200, 10, 0.6 + seed / 10)]) for seed in (0, 1)],
        [finished(seed, [(0, 0, 0.2), (100, 20, 0.6 + seed / 10)]) for seed in (0, 1)],
    ]
    compared = differences.against_the_first(cells, runs)
    assert differences.table(compared)[1] == [
        ["100 steps", "fast", "40.0 ± 0.0", ""],
        ["100 steps", "50%_slow|$x$", "65.0 ± 63.5", "+25.0 ± 63.5"],
        ["10.0 s", "fast", "65.0 ± 63.5", ""],
        ["10.0 s", "50%_slow|$x$", "42.5 ± 31.8", "-22.5 ± 31.8"],
    ]
    differences.write({"arms": compared, "seeds": [0, 1]}, tmp_path)
    assert r"50\%\_slow" in (tmp_path / "arms.tex").read_text()
    assert r"50%\_slow\|\$x\$" in (tmp_path / "arms.md").read_text()


@pytest.mark.parametrize("at_first", [None, {"ppo": {}}])
@pytest.mark.slow
def test_an_arm_is_added_to_a_finished_sweep_and_no_run_is_trained_again(tmp_path, at_first):
    sweep(CONFIG, seeds=1, arms=at_first, out=tmp_path, progress=False)
    (done,) = tmp_path.glob("*/summary.json")
    before = done.stat().st_mtime_ns
    summary = sweep(CONFIG, seeds=1, arms=ARMS, out=tmp_path, progress=False)
    assert done.stat().st_mtime_ns == before and len(list(tmp_path.glob("*/summary.json"))) == 2
    assert resume(tmp_path, progress=False)["arms"] == summary["arms"] != []
    with pytest.raises(ValueError, match="holds an arm 'mine' with other settings"):
        sweep(CONFIG, seeds=1, arms=ARMS | {"mine": {"algorithm": "dmc"}}, out=tmp_path)


def test_an_arm_with_another_algorithm_leaves_the_configs_learner_behind(tmp_path):
    config = CONFIG | {"algorithm": "mmd", "learner": {"alpha": 0.3}, "opponents": {"random": 1}, "steps": 1}
    arms = {"same": {"learner.beta": 0}, "other": {"algorithm": "ppo", "opponents": {"self": 1}}}
    summary = sweep(config, seeds=1, arms=arms, out=tmp_path, progress=False)
    same, other = (stored(tmp_path, summary, cell) for cell in (0, 1))
    assert (same["learner"]["alpha"], same["learner"]["beta"]) == (0.3, 0)
    assert (other["learner"], other["opponents"]) == ({}, {"self": 1})


@pytest.mark.parametrize(
    ("command", "arm", "flags", "words"),
    [
        (
            "sweep",
            "{algorithm: mmd, learner: {alpa: 1}}",
            [],
            ["arm 'mine'", "line 4", "did you mean 'alpha'"],
        ),
        ("sweep", "{steps: 5}", ["--grid", "steps=1,2"], ["line 4", "sets steps"]),
        ("sweep", "{seed: 5}", [], ["sets seed"]),
        ("sweep", "mmd", [], ["line 4", "arms.mine"]),
        ("train", "{}", [], ["line 2", "training.sweep"]),
    ],
)
def test_a_mistake_in_an_arm_is_named_with_its_line(tmp_path, command, arm, flags, words):
    (tmp_path / "study.yaml").write_text(f"game: casual\narms:\n  baseline:\n  mine: {arm}\n")
    assert_refused(run(command, "study.yaml", *flags, "--out", "out", cwd=tmp_path), *words)
    assert not (tmp_path / "out").exists()
