"""Which stored games still count when a tournament goes on."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.commands import ROOT
from tests.training.tournaments.playing import games_in, play, results_in
from training.tournament import resume
from training.tournaments import launch

BOT = """
import helper

def choose(table):
    assert table.top != helper.FATAL or len(table.hand) > 2
    return table.legal_moves[helper.PLACE]
"""


@pytest.fixture
def break_off(monkeypatch):
    def break_off(*arguments, **settings):
        """Play all the games, and stop before the summary."""
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(launch, "summarise", lambda *_: 1 / 0)
            play(*arguments, **settings)

    return break_off


@pytest.mark.slow
@pytest.mark.parametrize("name", ["bot.py:choose", "bot:choose"])
def test_a_changed_entrant_is_named_and_its_games_alone_are_played_again(tmp_path, monkeypatch, capsys, name):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "bot.py").write_text(BOT)
    (tmp_path / "other.py").write_text("def choose(table): return table.legal_moves[0]")
    (tmp_path / "helper.py").write_text("FATAL, PLACE = 'red 5', 0")
    agents = ["other=other.py:choose", "random", f"mine={name}"]
    short = {"games": 100, "max_moves": 100}  # its last move is mostly a draw, which stalls the game
    with pytest.raises(ValueError, match="bot mine raised"):
        play(tmp_path / "out", agents, **short)
    played = sum("mine" in (row["agent"], row["opponent"]) for row in games_in(tmp_path / "out"))
    (tmp_path / "helper.py").write_text("FATAL, PLACE = None, -1")
    resume(tmp_path / "out", progress=False)
    assert capsys.readouterr().out == f"mine has changed, so its {played} games are played again.\n"
    assert results_in(tmp_path / "out") == results_in(play(tmp_path / "clean", agents, **short).folder)


def test_so_is_a_function_that_was_passed_as_an_object(tmp_path, break_off, capsys):
    def first(table):
        return table.legal_moves[0]

    def last(table):
        return table.legal_moves[-1]

    last.__name__ = "first"
    break_off(tmp_path / "out", [first, "random"])
    break_off(tmp_path / "out", [first, "random"])
    assert capsys.readouterr().out == ""
    play(tmp_path / "out", [last, "random"])
    assert "first has changed" in capsys.readouterr().out
    assert results_in(tmp_path / "out") == results_in(play(tmp_path / "clean", [last, "random"]).folder)


def as_format_1(file):
    with closing(sqlite3.connect(file)) as database:
        database.executescript(
            "ALTER TABLE parts DROP fingerprints; ALTER TABLE parts DROP checksum; PRAGMA user_version = 0; VACUUM"
        )


@pytest.mark.parametrize("migrated", [False, True], ids=["today", "format 1"])
def test_zeros_anywhere_in_the_journal_are_noticed_and_change_no_result(
    tmp_path, break_off, capsys, migrated
):
    agents = ["heuristic", "random", "b=random"]
    break_off(tmp_path / "whole", agents, games=300)
    if migrated:
        as_format_1(tmp_path / "whole/progress.sqlite")
    whole = (tmp_path / "whole/progress.sqlite").read_bytes()
    clean = results_in(play(tmp_path / "clean", agents, games=300).folder)
    for start in range(0, len(whole) - 4096, 6144):
        folder = shutil.copytree(tmp_path / "whole", tmp_path / str(start))
        (folder / "progress.sqlite").write_bytes(whole[:start] + bytes(4096) + whole[start + 4096 :])
        resume(folder, progress=False)
        assert "was damaged" in capsys.readouterr().out and results_in(folder) == clean, start


def test_of_the_first_releases_games_the_truncated_are_played_again(tmp_path, capsys):
    folder = shutil.copytree(ROOT / "tests/frozen/format_1/truncated_tournament", tmp_path / "out")
    before = games_in(folder)
    resume(folder, progress=False)
    truncated = sum(row["truncated"] == "1" for row in before)
    assert f"could not be checked for changes. Its {truncated} truncated" in capsys.readouterr().out
    assert 0 < truncated < len(before) and all(
        any(row.items() <= now.items() for now in games_in(folder))
        for row in before
        if row["truncated"] == "0"
    )
    assert games_in(folder) == games_in(
        play(tmp_path / "clean", ["heuristic", "random"], max_moves=40).folder
    )


def test_a_resume_that_cannot_start_changes_nothing(tmp_path, break_off):
    break_off(tmp_path, ["heuristic", "random"])
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(ValueError, match="cluster"):
        resume(tmp_path, address="127.0.0.1:no-port")
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


READER = """
import pathlib
HERE = pathlib.Path(__file__).parent
PLACE = int((HERE / "w.txt").read_text())

def choose(table):
    with (HERE / f"{table.game_id}.log").open("a") as log:
        log.write(".")
    table.note(paid=1)
    return [move for move in table.legal_moves if move != "draw"][PLACE]
"""


def games_asked(folder):
    """Since the last look."""
    logs = list(folder.glob("*.log"))
    for log in logs:
        log.unlink()
    return len(logs)


@pytest.mark.parametrize("name", ["cem=cem", pytest.param("cem=cem/bot.py", marks=pytest.mark.slow)])
def test_a_bots_data_is_part_of_it_and_its_logs_are_not(tmp_path, monkeypatch, capsys, name):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "cem").mkdir()
    (folder / "bot.py").write_text(READER)
    (folder / "w.txt").write_text("0")
    first = play("out", [name, "random"], games=4, hand_size=12).summary
    assert resume("out", progress=False).summary == first and games_asked(folder) == 4
    (folder / "w.txt").write_text("-1")
    second = resume("out", games=6, progress=False).summary
    assert games_asked(folder) == 6 and "cem has changed, so its 4 games" in capsys.readouterr().out
    assert second["fingerprints"]["cem"] != first["fingerprints"]["cem"]
    (folder / "w.txt").write_text("0")
    assert resume("out", progress=False).summary["fingerprints"] == first["fingerprints"]
    assert games_asked(folder) == 2
    (folder / "unread.bin").write_text("as a library in C might read it")
    resume("out", progress=False)
    assert games_asked(folder) == (6 if name == "cem=cem" else 0)


def test_an_objects_settings_are_part_of_it_and_what_play_does_to_it_is_not(tmp_path, capsys):
    class Bot:
        def __init__(self, place):
            self.place, self.calls = place, 0

        def __call__(self, table):
            self.calls += 1
            return table.legal_moves[self.place]

    play(tmp_path, {"mine": (bot := Bot(0)), "random": "random"}, games=4)
    calls = bot.calls
    for same in (bot, fresh := Bot(0)):
        resume(tmp_path, add={"mine": same}, progress=False)
    assert (bot.calls, fresh.calls, capsys.readouterr().out) == (calls, 0, "")
    resume(tmp_path, add={"mine": Bot(1)}, progress=False)
    assert "mine has changed" in capsys.readouterr().out


def test_without_its_journal_a_folder_is_left_as_it_is(tmp_path):
    play(tmp_path, ["heuristic", "random"], records=True)
    (tmp_path / "games.sqlite").unlink()
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(ValueError, match="has lost its journal"):
        resume(tmp_path, games=80, progress=False)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
