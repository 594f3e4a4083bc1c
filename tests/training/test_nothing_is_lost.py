"""Random sequences of start, kill, edit, resume and extend. None may destroy weights, games, notes or files."""

import json
import os
import random
import time
from collections import Counter
from contextlib import suppress

import pytest

import uno_env
from tests.commands import TINY, launch, run
from tests.training.tournaments.playing import games_in
from training import train

USERS_FILES = ("notes.txt", "draft.partial", "checkpoints/step-best.safetensors")


def seeds(quick, slow):
    return pytest.mark.parametrize(
        "seed",
        [pytest.param(seed, marks=[pytest.mark.slow] * (seed >= quick)) for seed in range(quick + slow)],
    )


def add_users_file(folder, rng, added):
    (file := folder / rng.choice(USERS_FILES)).parent.mkdir(exist_ok=True)
    file.write_text(added.setdefault(file, str(rng.random())))


class Killed(BaseException):
    pass


@seeds(1, 5)
def test_a_run(tmp_path, monkeypatch, seed):
    """A kill strikes just before a random write would have reached the disk."""
    rng, folder, bot = random.Random(seed), tmp_path / "run", tmp_path / "bot.py"
    bot.write_text("class Bot:\n def act(self, view): return view.action_mask.argmax(axis=1)")
    evaluation = {"opponents": ["random"], "games": 2, "final_games": 2}
    config = TINY | {"steps": 2000, "opponents": {str(bot): 1}, "evaluation": evaluation}
    config["checkpoints"], added, finished, steps, fsync = {"seconds": 0}, {}, set(), 2000, os.fsync

    def attempt(writes):
        left = iter(range(writes))
        with monkeypatch.context() as patch, suppress(Killed, uno_env.InputError):
            patch.setattr(os, "fsync", lambda file: fsync(file) if next(left, None) is not None else kill())
            if (folder / "config.yaml").exists():
                train.resume(folder, settings={"steps": steps}, progress=False)
            else:
                train.train(config, folder, progress=False)
            finished.add((folder / "policy.safetensors").read_bytes())

    def kill():
        raise Killed

    for _ in range(12):
        action = rng.choice(
            ["kill", "kill", "resume", "extend", "extend", "edit", "own file", "lose checkpoints"]
        )
        checkpoints = sorted(folder.glob("checkpoints/step-0*.safetensors"))
        steps += 1000 * (action == "extend")
        if action == "edit":
            bot.write_text(f"{bot.read_text()}\n# {rng.random()}")
        elif action == "own file" and checkpoints:
            add_users_file(folder, rng, added)
        elif action == "lose checkpoints" and len(finished) > 1:
            for file in checkpoints[-rng.randint(1, 3) :]:
                file.unlink()
        else:
            attempt(rng.randrange(8) if action == "kill" else 10**6)
        assert finished <= {file.read_bytes() for file in folder.rglob("policy.safetensors")}, action
        assert {file: file.read_text() for file in added} == added, action
    assert finished


BOT = """
import os, pathlib, time
PLACE = int((pathlib.Path(__file__).parent / "place.txt").read_text())

def choose(table):
    if not table.memory:
        table.memory["paid"] = True
        table.note(paid=1)
        with open(os.environ["BILL"], "a") as bill:
            print("VERSION", PLACE, table.game_id, file=bill)
        time.sleep(0.05)
    return [move for move in table.legal_moves if move != "draw"][PLACE]
"""


@seeds(0, 3)
def test_a_tournament(tmp_path, monkeypatch, seed):
    """No game that a version of the bot has once had saved is ever paid for again."""
    rng, folder, bill = random.Random(seed), tmp_path / "out", tmp_path / "bill"
    monkeypatch.setenv("BILL", str(bill))
    (tmp_path / "mine").mkdir()
    start = ["mine=mine", "random", "--set", "hand_size=12", "--game", "casual", "--records", "--forfeit"]
    code, place, games, late, added, saved = "first", 0, 8, [], {}, set()

    def write_bot():
        (tmp_path / "mine/bot.py").write_text("def (" if code == "broken" else BOT.replace("VERSION", code))
        (tmp_path / "mine/place.txt").write_text(str(place))

    def attempt(kill_after):
        write_bot()
        bill.write_text("")
        words = (
            ["--resume", "out", "--add", "heuristic", *late] if folder.exists() else [*start, "--out", "out"]
        )
        with launch("tournament", *words, "--games", games, cwd=tmp_path) as process:
            while process.poll() is None and len(bill.read_text().splitlines()) < kill_after:
                time.sleep(0.01)
        paid = {tuple(line.split()) for line in bill.read_text().splitlines()}
        assert not paid & saved
        if paid:
            ids = {game["game_id"] for game in games_in(folder)}
            saved.update(one for one in paid if one[-1] in ids)

    attempt(kill_after=6)
    for _ in range(9):
        action = rng.choice(["kill", "resume", "extend", "add", "edit code", "edit data", "own file"])
        if action == "edit code":
            code = rng.choice([one for one in ("first", "second", "broken") if one != code])
        elif action == "edit data":
            place = -1 - place
        elif action == "own file":
            add_users_file(folder, rng, added)
        games += 4 * (action == "extend")
        late += ["uniform"] * (action == "add" and not late)
        attempt(kill_after=rng.randint(1, 8) if action == "kill" or rng.random() < 0.3 else 10**6)
        assert {file: file.read_text() for file in added} == added, action

    code, place = "first", 0
    attempt(kill_after=10**6)
    run("tournament", *start, "heuristic", *late, "--games", games, "--out", "clean", cwd=tmp_path)
    for name in ("games.csv", "records.jsonl"):
        ours, clean = (Counter((one / name).read_text().splitlines()) for one in (folder, tmp_path / "clean"))
        assert ours == clean and len(ours) >= 3 * games
    assert saved and any(
        agent["notes"] for agent in json.loads((folder / "summary.json").read_text())["agents"]
    )
