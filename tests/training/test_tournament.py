import csv
import json
import signal

import numpy as np
import psutil
import pytest

import training
import uno_env
from agents.networks import MLP, NetworkAgent
from tests.commands import assert_refused, launch, run, wait_for
from training.tournament import resume, tournament

BOTS = """
import os, random, sys, time
import numpy as np

def playful(table):
    return random.choice([move for move in table.legal_moves if move != "draw"])

def late(table):
    table.memory["asked"] = table.memory.get("asked", 0) + 1
    return table.memory["asked"] > 3 and table.top == "red 5"

def faulty(fault):
    def choose(table):
        print("thinking")
        return fault() if late(table) and not os.path.exists(__file__ + ".mended") else table.legal_moves[0]
    return choose

def loop():
    while True:
        pass

raises, exits, dies = faulty(lambda: 1 / 0), faulty(sys.exit), faulty(lambda: os._exit(7))
cheats, loops = faulty(lambda: "play purple 11"), faulty(loop)

def slow(table):
    with open(__file__ + ".calls", "a") as calls:
        calls.write(".")
    time.sleep(0.05)
    return table.legal_moves[0]

class First:
    def act(self, view):
        return view.action_mask.argmax(axis=1)

class Raises(First):
    def act(self, view):
        if any(view.facts(i)["top"] == "red 5" for i in range(len(view))):
            raise KeyError("red 5")
        return super().act(view)

class Cheats(First):
    def act(self, view):
        return np.where([view.facts(i)["top"] == "red 5" for i in range(len(view))], 999, super().act(view))
"""


@pytest.fixture
def bots(tmp_path):
    (tmp_path / "bots.py").write_text(BOTS)
    return tmp_path / "bots.py"


def play(folder, agents, game="casual", games=40, **settings):
    return tournament(agents, game, games=games, out=folder, progress=False, **settings)


def games_in(folder):
    return list(csv.DictReader((folder / "games.csv").read_text(encoding="utf-8").splitlines()))


def results_in(folder):
    summary = json.loads((folder / "summary.json").read_text())
    return {**summary, "timings": None}, games_in(folder)


@pytest.mark.parametrize("options", [{}, {"players": 3}, {"players": 4, "teams": True}])
def test_a_pairing_is_the_one_win_rate(tmp_path, options):
    summary = play(tmp_path, ["heuristic", "random"], "flip", 600, seed=3, **options).summary
    best = summary["agents"][0]
    expected = training.win_rate("heuristic", "random", "flip", best["games"], 3, **options)
    assert (best["name"], best["version"], summary["games"]) == ("heuristic", "heuristic-v0", 600)
    assert (best["win_rate"], best["low"], best["high"]) == pytest.approx(
        (expected.win_rate, expected.low, expected.high)
    )
    rows = [row for row in games_in(tmp_path) if row["agent"] == "heuristic"]
    assert np.mean([float(row["share"]) for row in rows]) == pytest.approx(best["win_rate"])
    assert len({(row["deal"], row["seat"]) for row in rows}) == len(rows) == best["games"]


def test_a_round_robin_rates_tells_noise_apart_and_counts_habits(tmp_path):
    summary = play(tmp_path, ["a=random", "uniform", "b=random", "heuristic"], "classic", 600).summary
    best, middle, _, worst = summary["agents"]
    assert (best["name"], worst["name"], len(summary["pairings"])) == ("heuristic", "uniform", 6)
    assert [set(pair) for pair in summary["within_noise"]] == [{"a", "b"}]
    assert best["elo_low"] > middle["elo_high"] and sum(
        agent["elo"] for agent in summary["agents"]
    ) == pytest.approx(0, abs=0.3)
    assert best["habits"]["challenges"] < 0.02 and middle["habits"]["challenges"] == pytest.approx(
        0.5, abs=0.04
    )
    assert middle["habits"]["bluffs"] > 0.3


def test_against_plays_only_those(tmp_path):
    summary = play(tmp_path, ["a=random", "b=random", "c=random"], against="c,heuristic").summary
    assert {(one["agent"], one["opponent"]) for one in summary["pairings"]} == {
        (a, b) for a in "ab" for b in ("c", "heuristic")
    }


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


def test_each_bot_has_its_own_process_and_modules(tmp_path):
    for name in ("ann", "bob"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "helper.py").write_text(f"OWNER = {name!r}")
        (tmp_path / name / "bot.py").write_text(
            f"def choose(table):\n import helper\n assert helper.OWNER == {name!r}\n return table.legal_moves[0]"
        )
    assert (
        play(tmp_path / "out", [f"{tmp_path}/{name}/bot.py:choose" for name in ("ann", "bob")]).summary[
            "games"
        ]
        == 40
    )
    assert not [child for child in psutil.Process().children() if "training.jobs.child" in child.cmdline()]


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
    for record in uno_env.read_records(tmp_path / "out/records.jsonl"):
        assert (uno_env.replay(record).view().facts()["top"] == "red 5") >= (record["moves"][-1] == "illegal")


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


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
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
        process.communicate()  # this returns only when every child has closed its streams too
    assert not (out / "summary.json").exists()
    calls.unlink()
    bots.write_text(BOTS.replace("0.05", "0"))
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
