"""Late entries, more games, and folders of submissions."""

import json
import re
import shutil

import pytest

import agents
from tests.commands import assert_refused, run
from tests.training.tournaments.playing import games_in, play, results_in
from training.tournament import resume
from uno_env import InputError

BOT = """
def choose(table):
    with open(__file__ + ".log", "a") as log:
        print(table.game_id, file=log)
    return table.rng.choice([move for move in table.legal_moves if move != "draw"])
"""
CLASS = "class Base:\n    def act(self, view):\n        return view.action_mask.argmax(axis=1)\nclass Mine(Base): ..."
FOUR = ["heuristic", "random", "uniform", "other=random"]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def asked(file):
    """The ids of the games that this bot has played since the last look."""
    log = file.with_suffix(".py.log")
    ids = set(log.read_text().split()) if log.exists() else set()
    log.unlink(missing_ok=True)
    return ids


@pytest.mark.parametrize("settings", [{}, {"players": 3}, {"against": ["heuristic", "random"]}])
def test_late_entries_and_more_games_give_what_all_at_once_would_have(tmp_path, settings):
    play(tmp_path / "late", FOUR[:3], games=12, records=True, **settings)
    resume(tmp_path / "late", add=FOUR[3:], games=30, progress=False)
    play(tmp_path / "whole", FOUR, games=30, records=True, **settings)
    assert results_in(tmp_path / "late") == results_in(tmp_path / "whole")
    assert len({(tmp_path / name / "records.jsonl").read_text() for name in ("late", "whole")}) == 1
    assert len({game["game_id"] for game in games_in(tmp_path / "late")}) == len(games_in(tmp_path / "late"))


@pytest.mark.slow
def test_only_what_is_missing_or_has_changed_is_played(tmp_path):
    folder, out = write(tmp_path / "class", {"bea.py": BOT, "cem/strategy.py": BOT}), tmp_path / "out"

    def ids_of(*labels):
        return {game["game_id"] for game in games_in(out) if {game["agent"], game["opponent"]} >= set(labels)}

    play(out, [folder, "random"], games=6, players=2, hand_size=12)
    assert asked(folder / "bea.py") == ids_of("bea")
    write(folder, {"ada.py": BOT})
    late = resume(out, add=[folder], progress=False).summary
    assert asked(folder / "bea.py") == ids_of("bea", "ada")
    whole = play(tmp_path / "whole", [folder, "random"], games=6, hand_size=12).summary
    assert {one["name"]: one["elo"] for one in late["agents"]} == {
        one["name"]: one["elo"] for one in whole["agents"]
    }

    asked(folder / "bea.py")
    assert resume(out, progress=False).summary == late and not asked(folder / "bea.py")
    write(folder, {"cem/strategy.py": BOT + "# edited"})
    resume(out, progress=False)
    assert asked(folder / "bea.py") == ids_of("bea", "cem")
    shutil.rmtree(folder)
    assert len(resume(out, progress=False).summary["agents"]) == 4


@pytest.mark.slow
def test_a_class_folder_as_it_is_really_handed_in(tmp_path):
    files = {
        "a=b (1).py": "import shared\n" + BOT,
        "shared.py": "",
        "Zoë/Zoë/main.py": CLASS,
        "Zoë/Zoë/util.py": "",
    }
    files |= {"broken.py": "def choose(:", "empty.py": "", "two/a.py": BOT, "two/b.py": BOT}
    files |= {"__MACOSX/._a.py": "\0", ".hidden.py": BOT, "notes.txt": "", "data/table.csv": ""}
    folder = write(tmp_path / "class", files)
    with pytest.raises(InputError, match="3 agents cannot play"):
        play(tmp_path / "out", [folder], games=4)
    summary = play(tmp_path / "out", [folder], games=4, forfeit=True).summary
    assert {agent["name"] for agent in summary["agents"]} == {"a b (1)", "Zoë"}
    why = summary["not_loaded"]
    assert "SyntaxError" in why["broken"] and "no `choose`" in why["empty"] and "a.py, b.py" in why["two"]
    assert "broken did not load" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    write(folder, {"broken.py": BOT})
    assert list(resume(tmp_path / "out", progress=False).summary["not_loaded"]) == ["empty", "two"]


def test_each_entry_of_a_class_folder_is_seated_or_listed_with_the_reason(tmp_path):
    strays = ["bob.py.txt", "carla.ipynb", "dieter.zip", "hal/model.safetensors", "shared.py"]
    write(tmp_path / "class", dict.fromkeys(strays, "") | {"ada.py": "import shared\n" + BOT})
    done = run("tournament", "class", "random", "--games", "2", "--out", "out", cwd=tmp_path)
    for shown in (done.stdout, (tmp_path / "out/report.html").read_text(encoding="utf-8")):
        assert all(f"class/{stray.split('/')[0]} is left out: " in shown for stray in strays)
    (tmp_path / "class/dieter.zip").unlink()
    assert "dieter" not in run("tournament", "--resume", "out", "--add", "class", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("files", "playing"),
    [
        (["my_bot.py", "starter/bot.py"], "my_bot.py"),
        (["bot.py", "policy.safetensors"], "bot.py"),
        (["flo/flo/main.py", "flo/flo/notes.txt", ".DS_Store"], "flo/flo/main.py"),
        (["work.ipynb", "starter/bot.py"], None),
    ],
)
def test_a_submission_is_its_own_top_level_bot_or_is_refused(tmp_path, files, playing):
    write(tmp_path, {file: f"def choose(table): return {file!r}" for file in files})
    if playing:
        assert agents.load(tmp_path).host.bot(None) == playing
    else:
        with pytest.raises(InputError, match="at its top level, but has no Python file there"):
            agents.load(tmp_path)


def test_names_in_any_script_come_back_as_they_were_written(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(write(tmp_path, {"class/王.py": BOT}))
    labels = ["v1→v2", "no\N{NO-BREAK SPACE}break", "“Иван”", "한글"]
    play("out", ["class", *(f"{label}=random" for label in labels)], games=2)
    asked(tmp_path / "class/王.py")
    summary = resume("out", add=["uniform"], progress=False).summary
    assert {agent["name"] for agent in summary["agents"]} == {"王", "uniform", *labels}
    assert len(asked(tmp_path / "class/王.py")) == 2 and capsys.readouterr().out == ""


def test_a_file_without_a_format_is_extended_like_any_other(tmp_path):
    write(tmp_path, {"four.yaml": f"game: casual\nagents: {FOUR}\ngames: 4"})
    assert run("tournament", "four.yaml", "--out", "late", cwd=tmp_path).returncode == 0
    resume(tmp_path / "late", add=["late=uniform"], progress=False)
    assert results_in(tmp_path / "late") == results_in(
        play(tmp_path / "all", [*FOUR, "late=uniform"], games=4).folder
    )


def test_the_users_own_file_in_the_folder_is_left_alone(tmp_path):
    text = "# mine\ngame: classic\nagents: [pretrained, random]\ngames: 2\n"
    write(tmp_path, {"league/tournament.yaml": text})
    assert run("tournament", "league/tournament.yaml", "--out", "league", cwd=tmp_path).returncode == 0
    summary = resume(tmp_path / "league", add=["uniform"], progress=False).summary
    assert {agent["version"] for agent in summary["agents"]} == {"pretrained-v2", "random-v0", "uniform-v0"}
    assert (tmp_path / "league/tournament.yaml").read_text() == text


def test_an_interrupted_tournament_writes_the_leaderboard_so_far(tmp_path):
    calls = iter(range(3000))

    def impatient(table):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return table.legal_moves[0]

    with pytest.raises(KeyboardInterrupt, match="--resume"):
        play(tmp_path, ["heuristic", "random", impatient], games=2000, forfeit=True)
    so_far = json.loads((tmp_path / "summary_so_far.json").read_text())
    assert 0 < so_far["games"] <= so_far["unfinished"]["played"] < so_far["unfinished"]["planned"] == 6000
    assert "UNFINISHED" in (tmp_path / "report.html").read_text() and not (tmp_path / "summary.json").exists()


def test_mirrored_pairings_add_up(tmp_path):
    play(tmp_path, FOUR, games=2000)
    matrix = (tmp_path / "report.html").read_text(encoding="utf-8").partition('class="matrix"')[2]
    tenths = [int(whole + tenth) for whole, tenth in re.findall(r"(\d+)\.(\d)%<small>", matrix)]
    assert len(tenths) == 12 and sorted(tenths) == sorted(1000 - one for one in tenths)


@pytest.mark.slow
def test_what_cannot_be_added_is_refused_and_nothing_is_lost(tmp_path):
    play(tmp_path / "out", FOUR[:2], games=8)
    before = results_in(tmp_path / "out")
    assert_refused(run("tournament", "--resume", "out", "--games", "2", cwd=tmp_path), "cannot fall below 8")
    assert_refused(run("tournament", "--resume", "out", "--add", "late.py", cwd=tmp_path), "no such file")
    assert_refused(
        run("tournament", "--resume", "out", "--add", "random=uniform", cwd=tmp_path), "two agents"
    )
    assert_refused(run("tournament", "random", "--add", "uniform", cwd=tmp_path), "--resume")
    assert results_in(tmp_path / "out") == before
