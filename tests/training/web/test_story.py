"""What the page tells a person."""

import json
import random
import re

import pytest

from tests.tables import GAMES, HOUSE_RULES
from tests.training.web.visiting import Page, cards


@pytest.mark.parametrize("game", GAMES)
def test_nothing_is_said_in_the_engines_words(game):
    options = (
        {"rounds": 2, "hand_size": 4}
        if game == "your_call"
        else HOUSE_RULES | {"target_score": 60, "hand_size": 3}
    )
    page, rng = Page(game, ["random", "heuristic"], **options), random.Random(1)
    while True:
        said = [page.state[key] for key in ("title", "rules", "log", "question", "notes")]
        said += [[answer["label"], answer["effect"]] for answer in page.state["answers"]]
        assert not re.findall(r"\w_\w|[Ss]eat \d|[Rr]ound 0|-v0|None|`", json.dumps(said))
        if page.state["mode"] == "over":
            break
        page.move(rng.choice([move for move in page.moves if move != "take back"][:2]))


@pytest.mark.parametrize(
    ("kept", "verdict", "newcomers"),
    [
        ("blue 2", "The +4 was fair, so you draw 6 cards.", 6),
        ("red 2", "The +4 was a bluff, so bot draws 4 cards.", 0),
    ],
)
def test_a_challenge_is_priced_and_told_whole(kept, verdict, newcomers, tmp_path):
    (tmp_path / "bot.py").write_text(
        "def choose(t):\n    return next((m for m in t.legal_moves if 'wild_draw' in m), t.legal_moves[0])"
    )
    position = {
        "hands": [["red 1"], ["wild_draw_four", kept, "green 9"]],
        "discard_pile": ["red 3"],
        "turn": 1,
    }
    page = Page(names=[f"bot={tmp_path / 'bot.py'}"]).at(position)
    assert page.state["question"]["text"] == "bot played wild +4, so you are to draw 4."
    assert [answer["effect"] for answer in page.state["answers"]] == [
        "you draw 4, and lose your turn",
        "after a bluff bot draws instead; if it was fair, you draw 6",
    ]
    state = page.move("challenge")
    assert state["recent"][0] == f"You challenge bot. {verdict}"
    assert sum(card["new"] for card in cards(state)) == newcomers


def test_a_drawn_card_stands_out():
    position = {
        "hands": [["red 1", "green 9"], ["red 4", "red 5"]],
        "discard_pile": ["red 3"],
        "draw_pile": ["yellow 7"],
    }
    state = Page().at(position).move("draw")
    assert [card["name"] for card in cards(state) if card["new"]] == ["yellow 7"]


def test_a_missed_call_names_who_missed_it(tmp_path):
    (tmp_path / "bot.py").write_text(
        "def choose(t):\n    return 'pass' if 'pass' in t.legal_moves else t.legal_moves[0]"
    )
    names = [f"{name}={tmp_path / 'bot.py'}" for name in ("Ann", "Bob")]
    position = {
        "hands": [["red 1", "red 2"], ["red 4", "red 5"], ["blue 1"]],
        "discard_pile": ["red 3"],
        "turn": 1,
    }
    page = Page(names=names, uno_call="manual").at(position)
    assert page.state["recent"][-2:] == ["Ann did not call UNO.", "Bob let the missed call go."]
    assert page.state["question"]["text"] == "Ann has one card left, and did not call UNO."


def test_a_round_stops_with_its_last_card_and_its_points():
    position = {"hands": [["red 1"], ["blue 9", "wild"]], "discard_pile": ["red 3"], "scores": [10, 20]}
    page = Page(target_score=200).at(position)
    state = page.move("play red 1")
    assert state["mode"] == "paused" and state["middle"][1]["cards"][0]["name"] == "red 1"
    assert state["question"]["text"] == "You win round 1, and 59 points. Totals: you 69, heuristic 20."
    assert [card["name"] for card in cards(state, 1)] == ["blue 9", "wild"]
    assert page.move("go on")["notes"] == ["Round 2, to 200 points"]


def test_your_call_stops_with_both_lines_on_the_table():
    position = {"hands": [["3/3"], []], "lines": [[], [["6/0", "up"]]], "asked": "play"}
    state = Page("your_call", hand_size=1).at(position).move("play 3/3")
    assert state["question"]["text"] == "Round 1 scores: you 3, heuristic 6. Totals: you 3, heuristic 6."
    assert [len(cards(state, seat)) for seat in (0, 1)] == [1, 1]


def test_picks_are_counted_and_can_be_taken_back():
    page = Page("your_call", hand_size=2)
    assert "1 of 2 picked" in page.move("pick 3/3")["question"]["text"]
    page.move("pick 4/2")
    assert page.moves == ["ready", "take back"]
    for move in ("take back", "pick 6/0", "ready"):
        page.move(move)
    assert page.moves == ["play 6/0", "play 3/3"]


def test_it_says_who_is_thinking():
    page = Page().at({"hands": [["red 1", "red 2"], ["red 4", "red 5"]], "discard_pile": ["red 3"]})
    assert page.post("move", move="play red 1").json["question"]["text"] == "heuristic is thinking…"
