import signal

import pytest

import uno_env
from agents.networks import MLP, NetworkAgent
from tests.commands import launch, wait_for
from tests.training.tournaments.playing import games_in, play, results_in
from training.tournament import resume


@pytest.mark.slow
def test_any_number_of_workers_gives_the_same_files(tmp_path, bots):
    game = uno_env.load_game("casual")
    NetworkAgent(MLP(game, 8, 1), game, {"kind": "mlp", "width": 8, "depth": 1}, 1).save(
        tmp_path / "net.safetensors"
    )
    agents = [f"{bots}:playful", f"{bots}:First", "heuristic", str(tmp_path / "net.safetensors")]
    one, three = (
        play(tmp_path / str(workers), agents, workers=workers, records=True).folder for workers in (1, 3)
    )
    assert results_in(one) == results_in(three)
    assert (one / "records.jsonl").read_bytes() == (three / "records.jsonl").read_bytes()


@pytest.mark.parametrize("number", [signal.SIGKILL, pytest.param(signal.SIGINT, marks=pytest.mark.slow)])
def test_a_slow_bots_games_are_saved_one_by_one_and_never_played_again(tmp_path, bots, number):
    out, calls = tmp_path / "out", tmp_path / "bots.py.calls"
    with launch(
        "tournament",
        f"{bots}:slow",
        "random",
        "--games",
        "8",
        "--game",
        "casual",
        "--workers",
        "2",
        "--out",
        out,
    ) as process:
        wait_for(lambda: (out / "games.csv").exists() and len(games_in(out)) >= 5)
        process.send_signal(number)
        process.communicate()
    assert not (out / "summary.json").exists()
    calls.unlink()
    (tmp_path / "bots.py.mended").touch()
    resume(out, workers=1, progress=False)
    resumed_calls = len(calls.read_text())
    assert results_in(out) == results_in(
        play(tmp_path / "clean", [f"{bots}:slow", "random"], "casual", 8).folder
    )
    assert resumed_calls < 0.75 * (len(calls.read_text()) - resumed_calls)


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
