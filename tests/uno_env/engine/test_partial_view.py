"""Positions as a player at a real table knows them."""

from collections import Counter

import pytest

import uno_env
from training.advise import advise
from uno_env.engine.partial_view import game_of_position, is_referees, view_of_position
from uno_env.games.uno.decks import FLIP_DECK
from uno_env.inputs.documents import parse_document


def worlds(text, count=200):
    data = parse_document(text, "position").data
    game = uno_env.load_game(game_of_position(data), players=len(data["hands"]))
    batch = view_of_position(game, data).resample(count)
    return [batch.position(row) for row in range(count)]


def with_face(face):
    return {card for card in FLIP_DECK.card_names if face in card.split("/")}


@pytest.mark.parametrize(
    "text",
    [
        "[?, ?/pink 2, red 5/?, 3]",
        "['?', \"?/pink 2\", 'red 5/?', 3]",
        "- ?\n- ?/pink 2\n- red 5/?\n- 3",
        "[ ? ,?/pink 2,red 5/? , 3]  # who knows?",
    ],
)
def test_question_marks_need_no_quotes(text):
    assert parse_document(text, "file").data == ["?", "?/pink 2", "red 5/?", 3]


def test_an_explicit_yaml_key_still_reads():
    assert parse_document("? steps\n: 5", "file").data == {"steps": 5}


@pytest.mark.parametrize("hand", ["3", "[3]", "[?, ?, ?]", "[?, 2]", "'3'"])
def test_a_number_is_that_many_unknown_cards(hand):
    form = "hands: [[red 5, wild], {}]\ndiscard_pile: [red 3]"
    found = worlds(form.format(hand), 20)
    assert found == worlds(form.format("[?, ?, ?]"), 20)
    assert all(world["hands"][0] == ["red 5", "wild"] and len(world["hands"][1]) == 3 for world in found)
    assert len({tuple(world["hands"][1]) for world in found}) > 15


def test_beside_unknown_cards_every_named_card_is_known():
    found = worlds("hands: [[red 5], [blue 2, ?], 4]\ndiscard_pile: [red 3, 30, red 0]\ndraw_pile: [?, wild]")
    assert {(w["hands"][1][0], w["discard_pile"][-1], w["draw_pile"][1]) for w in found} == {
        ("blue 2", "red 0", "wild")
    }
    assert {len(world["discard_pile"]) for world in found} == {32}
    assert len({world["discard_pile"][1] for world in found}) > 30


def test_a_named_hand_is_known_though_no_card_is_marked_unknown():
    position = {"hands": [["red 5", "blue 3"], ["red 1"]], "discard_pile": ["red 3"]}
    assert not is_referees(uno_env.load_game("classic"), position)
    assert {tuple(world["hands"][1]) for world in worlds(str(position))} == {("red 1",)}
    chances = {move.move: move.chance for move in advise(position, "heuristic", worlds=200)}
    assert chances["play red 5"] == 0


def test_only_a_position_that_names_every_card_is_the_referees():
    game = uno_env.load_game("classic", deck="tiny", hand_size=2)
    rest = ["red skip", "blue draw_two", "wild", "wild_draw_four"]
    position = {"hands": [["red 1", "blue 1"], ["blue 2"]], "discard_pile": ["red 2"]}
    for pile, referees in ((rest, True), (rest[1:], False), (["?", *rest[1:]], False)):
        data = position | {"draw_pile": pile}
        batch = view_of_position(game, data).resample(50)
        hands = {tuple(batch.position(row)["hands"][1]) for row in range(50)}
        assert is_referees(game, data) == referees == (hands != {("blue 2",)})


def test_in_flip_a_named_hand_is_known_too():
    found = worlds("hands: [[red 5/pink 2], [red 1/pink 3]]\ndiscard_pile: [red 3/pink 7]")
    assert {(*world["hands"][0], *world["hands"][1]) for world in found} == {("red 5/pink 2", "red 1/pink 3")}


def test_in_your_call_named_cards_are_known_too():
    found = worlds("turn: 1\nhands: [[6/0, ?], [3/3, 4/2]]\nface_down: 10/strike", 400)
    assert {world["face_down"] for world in found} == {"10/strike"}
    assert all(len(world["hands"][0]) == 2 for world in found)
    held = Counter(card for world in found for card in world["hands"][0])
    assert held["6/0"] == 400 and len(held) == 15 and "10/strike" not in held
    found = worlds("turn: 1\nhands: [[6/0], [3/3, 4/2]]\nface_down: ?", 400)
    assert {tuple(world["hands"][0]) for world in found} == {("6/0",)}
    assert len({world["face_down"] for world in found} - {"6/0"}) == 15


def test_in_flip_a_face_leaves_the_cards_that_have_it():
    found = worlds("hands: [[Red 5 / ?], [?/pink 2, ?]]\ndiscard_pile: [blue 5/?]", 400)
    assert {world["hands"][0][0] for world in found} == with_face("red 5")
    assert {world["hands"][1][0] for world in found} == with_face("pink 2")
    assert len({world["hands"][1][1] for world in found}) > 80
    assert len({world["draw_pile"][0] for world in found}) > 80


def test_faces_that_compete_for_a_card_are_fitted():
    first, second = sorted(with_face("red 5"))
    found = worlds(f"hands: [[red 5/?], [{first}, ?]]\ndiscard_pile: [blue 5/?]", 20)
    assert {world["hands"][0][0] for world in found} == {second}


def test_your_call_deals_the_hidden_hand_and_the_face_down_card():
    found = worlds("turn: 1\nhands: [2, [3/3, 4/2]]\nlines: [[[6/0, up]], []]\nface_down: ?", 600)
    down = Counter(world["face_down"] for world in found)
    assert len(down) == 15 and "6/0" not in down
    assert all(len(world["hands"][0]) == 2 and world["hands"][1] == ["3/3", "4/2"] for world in found)


@pytest.mark.parametrize("name", ["classic", "flip", "your_call"])
def test_a_whole_position_resamples_as_its_game_does(name):
    batch = uno_env.batch(name, games=1, players=3)
    batch.reset()
    for _ in range(60):
        assert game_of_position(batch.position(0)) == name
        assert is_referees(batch.game, batch.position(0))
        views = view_of_position(batch.game, batch.position(0)), batch.view()
        assert views[0].legal_moves() == views[1].legal_moves()
        assert views[0].resample(1).position(0) == views[1].resample(1).position(0)
        batch.step(batch.random_actions())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hands: [[red 5, ?], 3]\ndiscard_pile: [red 3]", "hands.0.1: seat 0 is to move"),
        ("hands: [[red 5], 3]\ndiscard_pile: [?]", "discard_pile.0: the top card"),
        ("hands: [[red 5], 0]\ndiscard_pile: [red 3]", "hands.1: is empty"),
        ("hands: [[red 5], -1]\ndiscard_pile: [red 3]", "must be whole"),
        ("hands: [[red 5], 2.5]\ndiscard_pile: [red 3]", "must be whole"),
        ("hands: [[red 5], yes]\ndiscard_pile: [red 3]", "must be whole"),
        ("hands: [[red 5], 200]\ndiscard_pile: [red 3]", "202 cards, but the deck has 108"),
        ("hands: [[red 5], red 3]\ndiscard_pile: [red 3]", "hands.1: must be a list"),
        (
            "hands: [[red 0], [3, red 0]]\ndiscard_pile: [red 3]",
            "hands.1.1: the other cards leave no 'red 0'",
        ),
        ("hands: [[red 5], 3]", "discard_pile"),
        ("hands: [[red 5/?], [?/pink 22]]\ndiscard_pile: [red 3/?]", "no dark face"),
        ("hands: [[red 5/?], [pink 2/?]]\ndiscard_pile: [red 3/?]", "no light face"),
        ("hands: [[red 5/?], 1]\ndiscard_pile: [red 3/?]\nside: dark", "faces in play must be named"),
        (
            "hands: [[red 5], 1]\ndiscard_pile: [red 3]\nseen: {hands: [], discard_pile: [], draw_pile: []}",
            "seen",
        ),
        ("hands: [[3/3, ?], 2]\nasked: play", "hands.0: seat 0 is to move"),
        ("hands: [[3/3], 9]\nasked: play", "hand_size is 8"),
        ("hands: [[3/3], 90]\nasked: play", "more cards than the deck"),
    ],
)
def test_what_cannot_be_is_refused_by_name(text, message):
    with pytest.raises(ValueError, match=message):
        worlds(text)


@pytest.mark.parametrize("seat", range(10))
@pytest.mark.parametrize(("own", "top"), [("red 5", "red 3"), ("red 5/?", "red 3/?")])
def test_every_seat_of_ten_keeps_its_own_hand(seat, own, top):
    hands = ["3"] * seat + [f"[{own}]"] + ["3"] * (9 - seat)
    found = worlds(f"hands: [{', '.join(hands)}]\ndiscard_pile: [{top}]\nturn: {seat}", 20)
    assert {world["hands"][seat][0].partition("/")[0] for world in found} == {"red 5"}


@pytest.mark.parametrize(("name", "players"), [("classic", 10), ("flip", 10), ("your_call", 6)])
def test_positions_samples_and_pictures_are_right_from_every_seat(name, players):
    batch, seats = uno_env.batch(name, games=1, players=players), set()
    batch.reset()
    while len(seats) < players:
        view = batch.view()
        if view.seat[0] not in seats:
            seats.add(view.seat[0])
            for sample in (view.resample(1), view_of_position(batch.game, batch.position(0)).resample(1)):
                assert sample.view().observation.tolist() == view.observation.tolist()
                assert sample.view().picture().svg() == view.picture().svg()
        batch.step(batch.random_actions())
