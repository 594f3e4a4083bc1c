import signal
from contextlib import closing

import numpy as np
import pytest

import uno_env
from agents import load
from agents.networks import MLP, NetworkAgent
from tests.commands import launch, wait_for
from tests.training.tournaments.playing import games_in, play, results_in
from training.tournament import resume
from training.tournaments.entrants import Entrants
from training.tournaments.settings import Settings


@pytest.mark.slow
def test_any_number_of_workers_gives_the_same_files(tmp_path, bots):
    game = uno_env.load_game("casual")
    NetworkAgent(MLP(game, 8, 1), game, {"kind": "mlp", "width": 8, "depth": 1}, 1).save(
        tmp_path / "net.safetensors"
    )
    field = [f"{bots}:playful", f"{bots}:First", "heuristic", str(tmp_path / "net.safetensors")]
    one, three = (
        play(tmp_path / str(workers), field, workers=workers, records=True).folder for workers in (1, 3)
    )
    assert results_in(one) == results_in(three)
    assert (one / "records.jsonl").read_bytes() == (three / "records.jsonl").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGKILL, pytest.param(signal.SIGINT, marks=pytest.mark.slow)])
def test_a_slow_bots_games_are_saved_one_by_one_and_never_played_again(tmp_path, bots, number):
    out, calls = tmp_path / "out", tmp_path / "bots.py.calls"
    with launch(
        "tournament",
        f"{bots}:slow",
        "random",
        "--games",
        "24",  # so that two batches of a few seconds cannot finish them
        "--game",
        "casual",
        "--workers",
        "2",
        "--out",
        out,
    ) as process:
        wait_for(lambda: (out / "games.csv").exists() and len(games_in(out)) >= 9)
        process.send_signal(number)
        process.communicate()
    assert not (out / "summary.json").exists()
    calls.unlink()
    (tmp_path / "bots.py.mended").touch()
    resume(out, workers=1, progress=False)
    resumed_calls = len(calls.read_text())
    assert results_in(out) == results_in(
        play(tmp_path / "clean", [f"{bots}:slow", "random"], "casual", 24).folder
    )
    assert resumed_calls < 0.75 * (len(calls.read_text()) - resumed_calls)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agents", "players", "verdict"),
    [
        (["heuristic", "random"], 2, "better"),
        (["random", "heuristic"], 2, "not better"),
        (["heuristic", "random"], 3, "better"),
    ],
)
def test_the_sequential_test_stops_early_at_the_same_deal_for_any_workers(tmp_path, agents, players, verdict):
    for workers in (1, 2):
        summary = play(
            tmp_path / str(workers), agents, "flip", 20_000, sequential=True, workers=workers, players=players
        ).summary
    assert (
        summary["sequential"]["verdict"] == verdict
        and summary["games"] == len(games_in(tmp_path / "2")) < 1000
    )
    assert results_in(tmp_path / "1") == results_in(tmp_path / "2")


def test_a_bot_in_a_file_gets_the_same_tables_as_in_this_process(tmp_path, bots):
    """Ten seats and matches, so that its events outrun the 64 that a table brings."""
    rules = {"game": "flip", "games": 10, "players": 10, "target_score": 400}
    apart = play(tmp_path / "apart", {"bot": f"{bots}:historian", "other": "random"}, **rules)
    here = play(tmp_path / "here", {"bot": load(f"{bots}:historian"), "other": "random"}, **rules)
    assert games_in(apart.folder) == games_in(here.folder)


def test_two_bot_files_go_on_after_one_has_halted_play_while_the_other_thought(tmp_path, bots):
    pair = [f"{bots}:raises", f"{bots}:playful"]
    with closing(Entrants(Settings.model_validate({"game": {"name": "casual"}, "agents": pair}))) as entrants:
        parts = [entrants.play_alone(0, np.arange(60)) for _ in range(3)]
    assert all("ZeroDivisionError" in part.faults[0]["fault"]["problem"] for part in parts)
