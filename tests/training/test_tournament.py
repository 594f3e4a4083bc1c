import json
import shutil

import pytest

from tests.commands import ROOT, assert_refused, run
from tests.training.tournaments.playing import games_in, play, results_in
from training.tournament import tournament


def test_the_summary_is_enough_to_run_it_again(tmp_path):
    first = play(tmp_path / "a", ["heuristic", "random"], "your_call", seed=8, players=3, rounds=1)
    (tmp_path / "again.json").write_text(json.dumps(first.summary["settings"]))
    assert run("tournament", tmp_path / "again.json", "--out", tmp_path / "b").returncode == 0
    assert results_in(tmp_path / "a") == results_in(tmp_path / "b")


def test_the_shipped_file_runs_with_flags_and_further_agents(tmp_path):
    done = run(
        "tournament", "tournament", "x=heuristic", "--games", "2e1", "--set", "players=3", cwd=tmp_path
    )
    assert done.returncode == 0 and "33.3%" in done.stdout
    assert len(games_in(next(tmp_path.glob("results/tournaments/*")))) == 6 * 24


def test_labels_stay_text(tmp_path):
    done = run(
        "tournament",
        "<b>x=random",
        "[red]x=random",
        "+1+1=random",
        "a\x1b[2J%s=random",
        "--games",
        "4",
        "--out",
        tmp_path,
    )
    assert all(label in done.stdout for label in ("<b>x", "[red]x", "+1+1")) and "\x1b" not in done.stdout
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<b>" not in page and "&lt;b&gt;x" in page and "http" not in page.replace("http-equiv", "")
    assert {row["agent"] for row in games_in(tmp_path)} == {"<b>x", "[red]x", "'+1+1"}


def test_functions_and_objects_play_in_a_notebook(tmp_path):
    standings = play(tmp_path, {"<i>mine": lambda table: table.legal_moves[0], "theirs": "random"})
    assert "<i>mine" in repr(standings) and "&lt;i&gt;mine" in standings._repr_html_()


def test_a_folder_that_holds_results_is_never_overwritten(tmp_path):
    play(tmp_path, ["heuristic", "random"])
    before = results_in(tmp_path)
    assert_refused(run("tournament", "uniform", "random", "--out", tmp_path), "already holds")
    assert results_in(tmp_path) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["random"], "at least two"),
        (["random", "uniform", "--games", "x"], "--games"),
        (["random", "uniform", "--set", "playrs=3"], "'players'"),
    ],
)
def test_a_mistake_is_a_line_with_status_2(tmp_path, arguments, message):
    assert_refused(run("tournament", *arguments, cwd=tmp_path), message)


def test_a_flag_changes_only_what_it_names(tmp_path):
    (tmp_path / "test.yaml").write_text(
        "game: casual\nagents: [heuristic, random]\nsequential: {margin: 0.1, alpha: 0.01}"
    )
    assert (
        run(
            "tournament", tmp_path / "test.yaml", "--sequential", "--beta", "0.2", "--out", tmp_path / "a"
        ).returncode
        == 0
    )
    assert run("tournament", tmp_path / "test.yaml", "--sequential", "--out", tmp_path / "b").returncode == 0
    assert [results_in(tmp_path / out)[0]["settings"]["sequential"] for out in "ab"] == [
        {"margin": 0.1, "alpha": 0.01, "beta": beta} for beta in (0.2, 0.05)
    ]


def test_a_run_folder_may_have_a_shipped_configs_name(tmp_path):
    shutil.copytree(ROOT / "tests/frozen/format_1/run", tmp_path / "flip_ppo")
    done = run("tournament", "flip_ppo", "random", "--game", "flip", "--games", "2", cwd=tmp_path)
    assert done.returncode == 0 and "flip_ppo" in done.stdout


def test_too_many_agents_are_counted():
    with pytest.raises(ValueError, match="agents: has 201 entries, and the limit is 200$"):
        tournament([f"bot{number}=random" for number in range(201)])
