"""What the page tells a person."""

import json
import random
import re

import pytest

import uno_env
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


@pytest.mark.parametrize(
    ("rank", "effect"), [("skip", "random 1 loses a turn."), ("reverse", "The direction changes.")]
)
def test_a_jump_in_cancels_the_first_card(rank, effect):
    card = f"red {rank}"
    position = {
        "hands": [[card, "blue 1"], [card, "blue 2"], ["blue 3"]],
        "discard_pile": ["red 3"],
        "turn": 1,
    }
    page = Page(names=["random"] * 2, jump_in=True, must_play=True).at(position)
    assert page.state["question"]["text"].endswith("Do you jump in, and cancel the first?")
    told = page.post("move", move=f"play {card}").json["log"]
    jump = f"You jump in with {card}, which cancels random 1's first one."
    assert told[-3:] == [f"random 1 plays {card}.", jump, effect]


@pytest.mark.parametrize(
    ("options", "hand", "top", "hint"),
    [
        ({}, ["red 1", "blue 3", "wild"], "red 3", "You may play red, any 3 or a wild."),
        ({}, ["blue 3", "green 1"], "red 3", "You may play any 3."),
        (
            {"wild_finish": False},
            ["wild"],
            "red 3",
            "You have no card to play. A wild may not be your last card.",
        ),
        (
            {"wild_draw": "restricted"},
            ["red 1", "wild_draw_four"],
            "red 3",
            "You may play red. Your wild +4 is barred while you hold a card that is red.",
        ),
    ],
)
def test_hints_follow_the_legal_moves(options, hand, top, hint):
    page = Page(**options).at({"hands": [hand, ["green 9"]], "discard_pile": [top]})
    assert page.state["question"]["help"] == hint


@pytest.mark.parametrize(
    ("hand", "hint"),
    [
        (["blue 1"], "You have no card to stack on it."),
        (["blue draw_two", "blue 1"], "A raised card passes the sum on."),
    ],
)
def test_stacking_is_offered_only_with_a_card_for_it(hand, hint):
    position = {"hands": [hand, ["red draw_two", "green 9"]], "discard_pile": ["red 3"], "turn": 1}
    assert Page(stacking=True, must_play=True).at(position).state["question"]["help"] == hint


def test_flip_explains_its_backs_and_tells_of_a_first_flip():
    batch = uno_env.batch("flip", games=200)
    batch.reset(seed=1, deals=range(200))
    page = Page("flip")
    page.visit.lobby._deals = next(
        deal for deal in range(200) if batch.view([deal]).facts()["side"] == "dark"
    )
    page.new()
    assert any(line.startswith("All cards flip") for line in page.state["log"][:3])
    own, other = (" ".join(row["label"] for row in seat["rows"]) for seat in page.state["seats"])
    assert "strip at a card's foot" in own and "only their backs show" in other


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
    assert state["question"]["text"] == "You win round 1, and 59 points."
    assert state["scores"] == [["You", 59, 69], ["heuristic", 0, 20]]
    assert [card["name"] for card in cards(state, 1)] == ["blue 9", "wild"]
    assert page.move("go on")["notes"] == ["Round 2, to 200 points"]


def test_your_call_stops_with_both_lines_on_the_table():
    position = {"hands": [["3/3"], []], "lines": [[], [["6/0", "up"]]], "asked": "play"}
    state = Page("your_call", hand_size=1).at(position).move("play 3/3")
    assert state["question"]["text"] == "Round 1 is over."
    assert state["scores"] == [["heuristic", 6, 6], ["You", 3, 3]]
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
