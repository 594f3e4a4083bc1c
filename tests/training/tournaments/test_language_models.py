"""Bots that wait, answer wrongly and take notes."""

import asyncio
import json
import random
import re
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

import training
import uno_env
from tests.commands import ROOT, run
from tests.training.tournaments.playing import play, results_in
from uno_env import InputError

WAITING = """
import asyncio, os, random, time

async def choose(table):
    await asyncio.sleep(int.from_bytes(os.urandom(1)) / 2e5)
    table.note(cost=random.random())
    table.memory["asked"] = table.memory.get("asked", 0) + 1
    return "hmm" if random.random() < 0.2 else table.legal_moves[table.memory["asked"] % len(table.legal_moves)]

def faulty(fault):
    async def choose(table):
        if table.game_id % 4 == 0:
            await fault()
        await asyncio.sleep(table.memory.get("pause", 0.1))  # so that the fault finds other moves under way
        table.memory["pause"] = 0
        return table.legal_moves[0]
    return choose

async def block(): time.sleep(60)
async def die(): os._exit(3)
async def leave(): raise SystemExit
sleeps, blocks, dies, exits = map(faulty, (lambda: asyncio.sleep(60), block, die, leave))
"""


def records_in(folder):
    return list(uno_env.read_records(folder / "records.jsonl"))


def row_of(standings, name):
    return next(agent for agent in standings.summary["agents"] if agent["name"] == name)


@pytest.mark.slow
def test_results_are_the_same_for_any_concurrency(tmp_path):
    (tmp_path / "bot.py").write_text(WAITING)
    agents = [tmp_path / "bot.py", f"twin={tmp_path}/bot.py", "random"]
    for number in (1, 5):
        play(
            tmp_path / str(number),
            agents,
            games=6,
            concurrency=number,
            retries=1,
            fallback="random",
            records=True,
        )
    assert results_in(tmp_path / "1") == results_in(tmp_path / "5")
    assert records_in(tmp_path / "1") == records_in(tmp_path / "5")


def test_that_many_games_wait_at_once(tmp_path):
    waiting, most = set(), []

    async def patient(table):
        waiting.add(table.game_id)
        most.append(len(waiting))
        while max(most) < 7:
            await asyncio.sleep(0.001)
        waiting.remove(table.game_id)
        return table.legal_moves[0]

    async def in_a_notebook():
        return play(tmp_path, [patient, "random"], games=20, concurrency=7)

    assert asyncio.run(in_a_notebook()).summary["games"] == 20 and max(most) == 7
    assert training.win_rate(patient, "random", "casual", 20) == training.win_rate(
        lambda table: table.legal_moves[0], "random", "casual", 20
    )


@pytest.mark.parametrize(
    "bot", ["exits", *(pytest.param(bot, marks=pytest.mark.slow) for bot in ("sleeps", "dies", "blocks"))]
)
def test_an_async_bots_fault_forfeits_its_own_game(tmp_path, bot):
    (tmp_path / "bot.py").write_text(WAITING)
    agents = [f"{tmp_path}/bot.py:{bot}", "random"]
    play(
        tmp_path / "out",
        agents,
        games=6,
        seed=3,  # an innocent game starts before a guilty one
        hand_size=12,
        concurrency=3,
        forfeit=True,
        move_seconds=1,
        records=True,
    )
    guilty = [record["game_id"] % 4 == 0 for record in records_in(tmp_path / "out")]
    assert any(guilty) and guilty == [
        record["moves"][-1] == "illegal" for record in records_in(tmp_path / "out")
    ]


def test_a_bot_is_told_why_and_then_the_fallback_moves(tmp_path):
    wrong = Counter()

    def stubborn(table):
        table.note(asked=1, said="<b>no</b>")
        if not table.rejected:
            table.memory["wrong"] = table.rng.choice([0, 0, 1, 3])
            wrong[table.memory["wrong"]] += 1
        assert table.prompt().count("'play purple' is no legal move") == len(table.rejected)
        return "play purple" if len(table.rejected) < table.memory["wrong"] else table.legal_moves[0]

    standings = play(tmp_path, [stubborn, "random"], retries=2, fallback="heuristic", records=True)
    row, decisions = row_of(standings, "stubborn"), sum(wrong.values())
    assert (row["decisions"], row["forfeits"], row["notes"]) == (
        decisions,
        0,
        {"asked": decisions + wrong[1] + 2 * wrong[3]},
    )
    assert (row["illegal_rate"], row["fallback_rate"]) == (
        (wrong[1] + wrong[3]) / decisions,
        wrong[3] / decisions,
    )
    assert f"fallback at {wrong[3] / decisions:.1%}" in (standings.folder / "report.html").read_text()
    record = next(record for record in records_in(tmp_path) if "fallbacks" in record)
    move = record["fallbacks"][0]
    assert (
        record["notes"][str(move)] == {"asked": 3, "said": "<b>no</b>"}
        and len(record["rejected"][str(move)]) == 3
    )
    env = uno_env.replay(record, move)
    assert (
        record["agents"][env.view().seat[0]] == "stubborn" and env.view().table().game_id == record["game_id"]
    )


def test_retries_alone_end_in_a_fault_and_an_exception_gets_none(tmp_path):
    with pytest.raises(InputError, match="returned None, which is no legal move"):
        play(tmp_path / "a", {"mute": lambda table: None, "random": "random"}, retries=2)
    with pytest.raises(InputError, match="ZeroDivisionError"):
        play(tmp_path / "b", {"broken": lambda table: 1 / 0, "random": "random"}, fallback="random")


def test_a_fallbacks_own_fault_is_not_the_bots(tmp_path):
    (tmp_path / "bad.py").write_text("choose = lambda table: 1 / 0")
    with pytest.raises(InputError, match="the fallback bot bad raised ZeroDivisionError"):
        play(tmp_path / "out", [lambda table: None, "random"], fallback=f"{tmp_path}/bad.py", forfeit=True)


def test_a_class_is_asked_again_too(tmp_path):
    class Wrong:
        def act(self, view):
            return np.full(len(view), 999)

    mended = play(tmp_path / "a", [Wrong(), "random"], retries=1, fallback="heuristic")
    assert row_of(mended, "Wrong")["fallback_rate"] == row_of(mended, "Wrong")["illegal_rate"] == 1
    assert (
        row_of(mended, "Wrong")["elo"]
        == row_of(play(tmp_path / "b", ["heuristic", "random"]), "heuristic")["elo"]
    )


def test_a_notes_name_stays_text(tmp_path):
    def sly(table):
        table.note(**{"<script>\x1b[2J": 1})
        return table.legal_moves[0]

    page = (play(tmp_path, [sly, "random"], games=2).folder / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;\\x1b[2J" in page and "<script>" not in page


class Model(BaseHTTPRequestHandler):
    """It is slow, wordy, sometimes wrong, and refuses every seventh request."""

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        rng = random.Random(prompt := asked["messages"][0]["content"])
        self.server.requests += 1
        is_limited = self.server.requests % 7 == 0
        time.sleep(0.005)
        moves = re.search(r"Legal moves: (.*)", prompt)[1].replace("_", " ").title().split(", ")
        text = f"Hmm, {moves[0]} or {moves[-1]}?\nMove: **{rng.choice(moves)}**!"
        message = {"role": "assistant", "content": "Play the Purple 11." if rng.random() < 0.2 else text}
        usage = {"prompt_tokens": 100, "completion_tokens": 10}
        self.send_response(429 if is_limited else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "5")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message}], "usage": usage}).encode())

    def log_message(self, *arguments):
        pass


@pytest.mark.slow
def test_the_example_plays_through_a_difficult_endpoint(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.requests = 0
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        bot = f"llm={ROOT}/examples/language_model.py(model=mock)"
        flags = "--game casual --games 12 --concurrency 4 --retries 1 --fallback random --out out"
        done = run("tournament", bot, "random", *flags.split(), cwd=tmp_path)
        server.shutdown()
    assert done.returncode == 0 and "llm gave an illegal move at" in done.stdout, done.stderr
    row = next(agent for agent in results_in(tmp_path / "out")[0]["agents"] if agent["name"] == "llm")
    answered = row["notes"]["requests"]
    assert answered == round(row["decisions"] * (1 + row["illegal_rate"])) < server.requests
    assert (
        row["notes"]["prompt_tokens"] == 100 * answered and row["fallback_rate"] < row["illegal_rate"] < 0.35
    )
