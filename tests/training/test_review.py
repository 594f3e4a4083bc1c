import json

import numpy as np
import pytest

import uno_env
from tests.commands import assert_refused, run
from training.advise import advise
from training.evaluation.reviews import STAGES
from training.review import review
from training.tournament import tournament
from uno_env import InputError

QUICK = {"judge": "heuristic", "decisions": 150, "shown": 3, "worlds": 8}


def shy(table):
    """It draws rather than play its last card, half of the time."""
    if len(table.hand) == 1 and "draw" in table.legal_moves and table.rng.random() < 0.5:
        return "draw"
    return table.legal_moves[0]


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    out = tmp_path_factory.mktemp("league")
    return tournament([shy, "heuristic"], games=40, hand_size=3, records=True, out=out, progress=False).folder


def test_a_planted_mistake_comes_first(league):
    found = review(league, "shy", **QUICK)
    assert len(found) == 3 and found[0].loss >= found[1].loss >= found[2].loss > 2 * found[2].error
    assert (
        found[0].move == "draw"
        and "Your hand (1 cards" in found[0].table
        and next(iter(found.by_kind)) == "draw"
    )
    record = list(uno_env.read_records(league / "records.jsonl"))[found[0].record]
    assert record["moves"][found[0].move_number] == "draw" and record["agents"][found[0].seat] == "shy"

    env = uno_env.replay(record, found[0].move_number)
    ranked = advise(record, "heuristic", move=found[0].move_number)
    assert ranked == advise(env, "heuristic") == advise(env.view(), "heuristic")
    assert ranked == advise(league, "heuristic", record=found[0].record, move=found[0].move_number)
    behind = next(move.behind for move in ranked if move.move == "draw")
    assert ranked[0].chance == 1 and behind == pytest.approx(found[0].loss, abs=4 * found[0].error)


def test_moves_that_are_equally_good_cost_nothing(tmp_path):
    """Every move here is a toss, so picking the worst finds nothing but noise."""
    game = uno_env.load_game("your_call", rounds=2, hand_size=1, deck=["5/0", "0/5"])
    folder = tournament(
        ["uniform", "random"], game, games=60, records=True, out=tmp_path, progress=False
    ).folder
    found = review(folder, judge="uniform", decisions=400, worlds=32)
    assert abs(np.mean([one.loss for one in found])) < 0.03
    assert all(0 <= kind.loss <= 4 * kind.error for kind in [found, *found.by_kind.values()])


@pytest.mark.slow
def test_a_weaker_agent_loses_more_for_each_decision(tmp_path):
    tournament(["random", "pretrained"], games=100, records=True, out=tmp_path, progress=False)
    weak, strong = (
        review(tmp_path, name, decisions=1200, shown=1, worlds=16) for name in ("random", "pretrained")
    )
    assert weak.loss - 2 * weak.error > strong.loss + 2 * strong.error


@pytest.mark.slow
def test_the_command_lists_decisions_and_sums(league):
    done = run("review", league, "--agent", "shy", *(f"--{key}={value}" for key, value in QUICK.items()))
    report = [line for line in done.stdout.splitlines() if line and line not in STAGES]
    assert "lost for each decision" in report[0]
    assert report[1].startswith("1. Record ") and "`draw` instead of `play" in report[1]
    assert (
        "chance of winning"
        in run("advise", league, "--move", "0", "--worlds", "8", "--agent", "random").stdout
    )


def test_what_cannot_be_reviewed_or_advised_on_is_refused(league, tmp_path):
    assert_refused(run("review", league, "--agent", "shyy"), "'shy'")
    assert_refused(run("review", tmp_path), "--records")
    record = next(uno_env.read_records(league / "records.jsonl"))
    (tmp_path / "damaged.jsonl").write_text(json.dumps(record | {"moves": ["fly"]}))
    assert_refused(run("review", tmp_path / "damaged.jsonl"), "record 0", "'fly'")
    for arguments, words in [({}, "give move"), ({"move": len(record["moves"])}, "game is over")]:
        with pytest.raises(InputError, match=words):
            advise(record, **arguments)
    with pytest.raises(InputError, match="its own rules"):
        advise(record, move=0, stacking=True)


def test_a_position_that_counts_its_moves_is_no_record():
    env = uno_env.env()
    env.reset(seed=0)
    assert "moves" in env.position()
    assert {one.move for one in advise(env.position(), "heuristic", worlds=2)} == set(env.legal_moves())
