import psutil
import pytest

import uno_env
from agents.bots import process
from agents.networks import MLP, NetworkAgent
from tests.commands import run
from tests.training.tournaments.playing import games_in, play, results_in
from training.tournament import resume


def test_each_bot_has_its_own_process_and_modules(tmp_path):
    for name in ("ann", "bob"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "helper.py").write_text(f"OWNER = {name!r}")
        (tmp_path / name / "bot.py").write_text(
            f"import os\nopen(__file__ + '.pid', 'w').write(str(os.getpid()))\n"
            f"def choose(table):\n import helper\n assert helper.OWNER == {name!r}\n return table.legal_moves[0]"
        )
    assert (
        play(tmp_path / "out", [f"{tmp_path}/{name}/bot.py:choose" for name in ("ann", "bob")]).summary[
            "games"
        ]
        == 40
    )
    processes = {int(file.read_text()) for file in tmp_path.glob("*/bot.py.pid")}
    assert len(processes) == 2 and not any(map(psutil.pid_exists, processes))


def test_all_that_fail_to_load_are_listed_together_before_play(tmp_path):
    for name, text in {
        "syntax": "def (",
        "exits": "raise SystemExit",
        "dies": "import os; os._exit(3)",
    }.items():
        (tmp_path / f"{name}.py").write_text(text)
    game = uno_env.load_game("flip")
    NetworkAgent(MLP(game), game, {"kind": "mlp"}).save(tmp_path / "net.safetensors")
    agents = [f"{tmp_path}/{name}.py:choose" for name in ("syntax", "exits", "dies")]
    with pytest.raises(
        ValueError, match=r"(?s)5 agents.*SyntaxError.*SystemExit.*status 3.*'random'.*flip-v0.*casual-v0"
    ):
        play(tmp_path / "out", [*agents, "heuristic", "radom", tmp_path / "net.safetensors"])
    assert not (tmp_path / "out").exists()


FAULTS = {
    "raises": "ZeroDivisionError",
    "exits": "SystemExit",
    "dies": "died with status 7",
    "cheats": "'play purple 11', which is no legal move",
    "loops": "more than 1.0 s",
    "Raises": "KeyError",
    "Cheats": "action 999",
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_stops_the_tournament_with_the_saved_game(tmp_path, bots, name):
    with pytest.raises(ValueError, match=f"(?s)bot mine .*{FAULTS[name]}.*--replay.*--resume"):
        play(tmp_path / "out", [f"mine={bots}:{name}", "random"], move_seconds=1)
    (record,) = uno_env.read_records(tmp_path / "out/fault-0.jsonl")
    table = uno_env.replay(record).view().table()
    assert table.top == "red 5" and record["agents"][table.seat] == "mine"


@pytest.mark.slow
@pytest.mark.parametrize("name", FAULTS)
def test_with_forfeit_a_fault_loses_just_that_game(tmp_path, bots, name):
    summary = play(
        tmp_path / "out",
        [f"mine={bots}:{name}", "random"],
        games=16,
        forfeit=True,
        move_seconds=1,
        records=True,
    ).summary
    forfeited = [row for row in games_in(tmp_path / "out") if row["forfeit"]]
    assert 0 < len(forfeited) < 16 and all(
        row["share"] == "0" and row["forfeit"] == row["seat"] for row in forfeited
    )
    assert {agent["name"]: agent["forfeits"] for agent in summary["agents"]} == {
        "mine": len(forfeited),
        "random": 0,
    }
    assert (tmp_path / "out/report.html").read_text().count(f"forfeited {len(forfeited)} games") == 1
    for record in uno_env.read_records(tmp_path / "out/records.jsonl"):
        assert (uno_env.replay(record).view().facts()["top"] == "red 5") >= (record["moves"][-1] == "illegal")


@pytest.mark.slow
def test_the_author_replays_the_fault_mends_the_bot_and_goes_on(tmp_path, bots):
    stopped = run(
        "tournament",
        f"{bots}:raises",
        "random",
        "--game",
        "casual",
        "--games",
        "40",
        "--out",
        tmp_path / "out",
    )
    assert stopped.returncode == 2 and 'bots.py", line' in stopped.stderr and "thinking" not in stopped.stdout
    finished = games_in(tmp_path / "out")
    replayed = run("tournament", "--replay", tmp_path / "out/fault-0.jsonl", f"{bots}:raises")
    assert "ZeroDivisionError" in replayed.stderr and "Top card: red 5" in replayed.stderr
    (tmp_path / "bots.py.mended").touch()
    resume(tmp_path / "out", progress=False)
    assert results_in(tmp_path / "out") == results_in(
        play(tmp_path / "clean", [f"{bots}:raises", "random"]).folder
    )
    assert finished and all(row in games_in(tmp_path / "out") for row in finished)


def test_a_fault_loses_the_game_in_all_of_its_entrants_seats(tmp_path):
    entrants = {"broken": lambda table: 1 / 0, "uniform": "uniform"}
    summary = play(tmp_path, entrants, "classic", games=16, players=4, forfeit=True, records=True).summary
    assert {(one["agent"], one["win_rate"]) for one in summary["pairings"]} == {("broken", 0), ("uniform", 1)}
    assert all(map(uno_env.replay, uno_env.read_records(tmp_path / "records.jsonl")))


@pytest.mark.slow
def test_a_bot_is_not_charged_for_the_loading_of_others(tmp_path, monkeypatch):
    """Each is refused unless it has the machine to itself while it loads."""
    monkeypatch.setattr(process, "LEAST_LOADING_SECONDS", 0)
    code = (
        "import os, time\nlock = os.path.dirname(__file__) + '/.busy'\nos.mkdir(lock)\ntime.sleep(0.3)\nos.rmdir(lock)\n"
        "def choose(table): return table.legal_moves[0]"
    )
    (tmp_path / "class").mkdir()
    for number in range(4):
        (tmp_path / f"class/{number}.py").write_text(code)
    summary = play(tmp_path / "out", [tmp_path / "class"], games=2, move_seconds=0.1, forfeit=True).summary
    assert len(summary["agents"]) == 4
