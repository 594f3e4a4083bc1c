import json
import re
import signal

import numpy as np
import pytest

import agents
import uno_env
from tests.commands import assert_refused, launch, run, wait_for
from training import puzzles
from training.puzzles.make import CLEAR, is_clear, make_set
from training.puzzles.sets import load_set

SLOW_BOT = """
import asyncio, pathlib
waiting = 0

async def choose(table):
    global waiting
    waiting += 1
    with pathlib.Path("asked.log").open("a") as log:
        print(table.game_id, waiting, file=log)
    await asyncio.sleep(0.1)
    waiting -= 1
    table.note(tokens=2, reply="<script>alert(1)</script>")
    return table.legal_moves[-1]
"""


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    made = make_set(uno_env.load_game("classic", hand_size=4), "small", scored=24, practice=6, worlds=256)
    (file := tmp_path_factory.mktemp("sets") / "small.json").write_text(made.text())
    return file


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def choosing(file, pick):
    found = load_set(None, file)
    by_game = {int(found.view(one).game_id[0]): one for one in found.scored}
    return lambda table: pick(by_game[table.game_id])


def test_a_set_has_clear_decisions_of_several_kinds_from_games_of_their_own(file):
    found = load_set(None, file)
    both = found.scored + found.practice
    assert (len(found.scored), len({one.deal for one in both})) == (24, 30)
    assert all(is_clear(one, CLEAR) and len(found.view(one).legal_moves()) > 1 for one in both)
    assert len({one.kind for one in found.scored}) >= 4


@pytest.mark.slow
def test_the_command_makes_the_same_set_again_and_overwrites_nothing(file, tmp_path):
    words = (
        "puzzles.make",
        "small.json",
        "--set",
        "hand_size=4",
        "--scored",
        24,
        "--practice",
        6,
        "--worlds",
        256,
    )
    assert run(*words).returncode == 0
    assert (tmp_path / "small.json").read_text() == file.read_text()
    assert_refused(run(*words), "must be a new file")


@pytest.mark.parametrize(
    ("hand", "best", "second", "kind"),
    [
        (["red 1", "red 2", "blue 3"], "play red 1", "play blue 3", "which card"),
        (["red 1", "green 2", "blue 4"], "draw", "play red 1", "drawing by choice"),
        (["wild", "green 2", "blue 4"], "play wild blue", "play wild green", "which colour"),
        (["wild_draw_two", "red 2", "blue 4"], "play red 2", "play wild_draw_two blue", "bluffing"),
        (["wild_draw_two", "blue 3", "blue 4"], "play blue 3", "play wild_draw_two blue", "which card"),
        (["red flip", "red 2", "blue 4"], "play red flip", "play red 2", "flipping"),
        (["red skip", "red 2"], "play red skip", "play red 2", "going out"),
    ],
)
def test_kinds(hand, best, second, kind):
    facts = {"asked": "turn", "hand": hand, "color": "red"}
    assert uno_env.load_game("flip").kind_of_choice(facts, best, second) == kind


def test_the_best_moves_lose_nothing_and_an_illegal_answer_is_the_worst_move(file):
    best, worst, illegal = (
        puzzles.score(choosing(file, pick), puzzles=file)
        for pick in (lambda one: one.best, lambda one: list(one.values)[-1], lambda one: "nonsense")
    )
    assert (best.regret, best.low, best.best_rate) == (0, 0, 1) and best.high > 0
    gaps = [np.ptp([chance for chance, _ in one.values.values()]) for one in load_set(None, file).scored]
    assert worst.regret == illegal.regret == pytest.approx(100 * np.mean(gaps))
    assert worst.low < worst.regret < worst.high and (worst.illegal_rate, illegal.illegal_rate) == (0, 1)
    assert sum(kind.regret * kind.puzzles for kind in worst.by_kind.values()) == pytest.approx(
        24 * worst.regret
    )


def test_stronger_agents_lose_less(file):
    regrets = [puzzles.score(name, puzzles=file).regret for name in ("pretrained", "uniform")]
    assert regrets[0] < regrets[1] / 2


@pytest.mark.parametrize("game", ["classic", "flip"])
def test_a_shipped_set_is_clear_and_apart_from_its_practice(game):
    found = load_set(game, None)
    both = found.scored + found.practice
    assert (len(found.scored), len({one.deal for one in both})) == (500, 1500)
    assert all(is_clear(one, CLEAR) for one in both) and len({one.kind for one in found.scored}) >= 6
    assert all(one.best in found.view(one).legal_moves() for one in both[::50])


def test_a_bot_gets_the_history_and_a_class_its_earlier_decisions(file):
    class Remembering:
        begun = frozenset()

        def act(self, view):
            self.begun |= set(view.game_id[view.first].tolist())
            assert view.game_id[0] in self.begun and view.events()[0]["kind"] == "deal"
            return view.action_mask.argmax(axis=1)

    assert puzzles.score(Remembering(), puzzles=file).illegal_rate == 0


def test_a_stopped_run_asks_nothing_twice_and_its_report_keeps_text_as_text(file, tmp_path):
    (tmp_path / "slow.py").write_text(SLOW_BOT)
    answers, label = tmp_path / "out/answers.jsonl", "<b>slow</b>"
    with launch(
        "puzzles", f"{label}=slow.py:choose", "--puzzles", file, "--concurrency", 2, "--out", "out"
    ) as first:
        wait_for(answers.exists)
        first.send_signal(signal.SIGTERM)
        assert "--resume out" in first.communicate()[1] and not (tmp_path / "out/report.html").exists()
    with answers.open("a") as torn:
        torn.write('{"agent": "<b>sl')
    done = run("puzzles", "--resume", "out", "heuristic", "--concurrency", 4)
    asked, at_once = np.loadtxt(tmp_path / "asked.log", np.int64).T
    assert len(asked) == len(set(asked)) == 24 and 2 < at_once.max() <= 4, done.stderr
    summary, report = (tmp_path / "out" / name for name in ("summary.json", "report.html"))
    assert json.loads(summary.read_text())["agents"][label]["notes"] == {"tokens": 48}
    assert "<svg" in report.read_text() and not re.search("<script|<b>slow", report.read_text())
    assert label in done.stdout and "heuristic" in done.stdout and "which card" in done.stdout


def test_a_fault_keeps_the_answers_and_a_changed_bot_answers_anew(file, tmp_path):
    code = "count = 0\ndef choose(table):\n    global count\n    count += 1\n    return table.legal_moves[{}]"
    (tmp_path / "bot.py").write_text(code.format("0 if count < 4 else 99"))
    with pytest.raises(agents.BotError, match="IndexError"):
        puzzles.score("bot.py:choose", puzzles=file, out="out")
    assert len((tmp_path / "out/answers.jsonl").read_text().splitlines()) == 3
    (tmp_path / "bot.py").write_text(code.format(-1))
    found = puzzles.score("bot.py:choose", puzzles=file, out="out")
    assert found.regrets == puzzles.score(lambda table: table.legal_moves[-1], puzzles=file).regrets


def test_mistakes_are_named(file, tmp_path):
    puzzles.score("random", puzzles=file, out="out")
    (tmp_path / "cut.json").write_text(file.read_text()[:999])
    for arguments, message in [
        (
            {"game": uno_env.load_game("flip", players=3)},
            "training.puzzles.make .* --game flip --set players=3",
        ),
        ({"game": "flip", "puzzles": file}, "has puzzles of classic"),
        ({"puzzles": "cut.json"}, "cut.json: not JSON"),
        ({"puzzles": file, "out": "out", "seed": 1}, "another seed"),
        ({"puzzles": file, "out": "."}, "holds no answers"),
    ]:
        with pytest.raises(uno_env.InputError, match=message):
            puzzles.score("random", **arguments)


def test_rows_are_apart_from_the_scored_puzzles_and_reward_reads_texts_and_messages(file):
    rows = puzzles.rows(puzzles=file)
    assert len(rows) == 6 and not {row["id"] for row in rows} & {
        f"small/{one.deal}" for one in load_set(None, file).scored
    }
    row = rows[0]
    best, worst = (row["moves"][pick(row["values"])] for pick in (np.argmax, np.argmin))
    completions = [
        f"Not {worst}.\nMove: {best}",
        [{"role": "assistant", "content": f"Move: {best}"}],
        [{"role": "assistant", "content": [{"type": "text", "text": best}]}],
        [{"role": "assistant", "content": worst}, {"role": "tool", "content": best}],
        [{"role": "assistant", "content": None}],
        "I do not know.",
    ]
    columns = {key: [value] * 6 for key, value in row.items() if key != "prompt"}
    rewards = puzzles.reward(
        prompts=[row["prompt"]] * 6, completions=completions, trainer_state=None, **columns
    )
    assert rewards == [0, 0, 0, *[-np.ptp(row["values"])] * 3] and best in row["prompt"]
    with pytest.raises(uno_env.InputError, match="needs the columns"):
        puzzles.reward(completions)
