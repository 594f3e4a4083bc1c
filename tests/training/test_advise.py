from collections import Counter

import pytest

import agents
from tests.commands import assert_refused, run
from training.advise import advise
from uno_env.games.uno.decks import CLASSIC_DECK

SURE_WIN = {"hands": [["red 1", "blue skip", "red skip"], 1], "discard_pile": ["blue 1"]}


@pytest.mark.parametrize("agent", [None, "heuristic", "search(worlds=8)"])
def test_a_sure_win_comes_first(agent):
    ranked = advise(SURE_WIN, agent, worlds=200)
    assert [ranked[0].move, ranked[0].chance, ranked[0].error] == ["play blue skip", 1, 0]
    assert {move.move for move in ranked} == {"play blue skip", "play red 1", "draw"}
    assert all(move.low < move.chance < move.high < 1 for move in ranked[1:])
    assert all(move.behind == pytest.approx(1 - move.chance) for move in ranked)
    assert sum(move.probability for move in ranked) == pytest.approx(1)


class Unbelieving:
    """`random`, with even worlds."""

    reads_events = False

    def act(self, view):
        return agents.load("random").act(view)

    def worlds(self, view, count, seed):
        return view.resample(count, seed)


def test_the_chance_is_the_one_worked_out_by_hand():
    """The other's card is one of three. With `red 9` it goes out; with a 7 it draws, and seat 0 goes out."""
    left = list(CLASSIC_DECK.card_names)
    for card in ("red 1", "red 2", "red 3", "red 9", "blue 7", "green 7", "yellow 7"):
        left.remove(card)
    position = {"hands": [["red 1", "red 2"], 1], "discard_pile": ["red 3", *left], "draw_pile": ["yellow 7"]}
    move = advise(position, Unbelieving(), "casual", worlds=3000)[0]
    assert move.low < 2 / 3 < move.high
    assert move.error == pytest.approx((2 / 9 / 3000) ** 0.5, rel=0.05)


def test_cards_that_the_seat_cannot_see_do_not_change_the_advice():
    own = SURE_WIN["hands"][0]

    def referees(hand):
        left = Counter(CLASSIC_DECK.card_names) - Counter([*own, *hand, *SURE_WIN["discard_pile"]])
        return SURE_WIN | {"hands": [own, hand], "draw_pile": list(left.elements())}

    positions = referees(["wild"]), referees(["green 9"]), SURE_WIN | {"hands": [own, 1]}
    found = [advise(position, "heuristic", worlds=50) for position in positions]
    assert found[0] == found[1] == found[2]


def test_partners_share_their_chance():
    position = {"hands": [["red 1"], 3, 3, 3], "discard_pile": ["red 3"]}
    assert advise(position, worlds=10, teams=True)[0].chance == 1


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "hands: [[red 5/?, wild/?], [?/pink 2, 2], 4]\ndiscard_pile: [red 3/?]",
            ["flip-v0(players=3)", "play wild blue"],
        ),
        ("turn: 1\nhands: [2, [3/3, 4/2]]\nface_down: ?", ["your_call-v0", "call side", "pretrained"]),
    ],
)
def test_the_command_works_out_the_game(tmp_path, text, words):
    (tmp_path / "position.yaml").write_text(text)
    done = run("advise", tmp_path / "position.yaml", "--worlds", "20")
    assert done.returncode == 0 and all(word in done.stdout for word in [*words, "±"]), done


def test_a_mistake_is_named_with_its_line(tmp_path):
    (tmp_path / "position.yaml").write_text("hands:\n  - [red 5]\n  - [2, bleu 2]\ndiscard_pile: [red 3]")
    assert_refused(run("advise", tmp_path / "position.yaml"), "line 3", "'bleu 2'", "green, blue")


@pytest.mark.parametrize(
    ("position", "settings", "message"),
    [
        ([1, 2], {}, "expected keys and values"),
        ({"discard_pile": ["red 1"]}, {}, "hands: is missing"),
        (SURE_WIN | {"hands": [["red 1"]]}, {}, "the number of hands"),
        (SURE_WIN, {"players": 3}, "has 2 seats"),
        (SURE_WIN, {"worlds": 1}, "worlds must be"),
        (SURE_WIN, {"agent": "pretrained-v0", "stacking": True}, "training.train"),
    ],
)
def test_wrong_arguments_are_named(position, settings, message):
    with pytest.raises(ValueError, match=message):
        advise(position, **settings)


def test_the_ninth_seat_of_ten_is_advised_on_its_own_hand():
    position = {"hands": [*[3] * 8, ["red 5"], 3], "discard_pile": ["red 3"], "turn": 8}
    best = advise(position, "heuristic", worlds=20)[0]
    assert (best.move, best.chance) == ("play red 5", 1)


def test_a_wild_draw_at_a_table_of_four_is_seldom_worth_a_challenge():
    position = {
        "hands": [["red 5", "green 2", "yellow 7"], 4, 4, 4],
        "discard_pile": ["wild_draw_four", "red 3", 20],
    }
    position |= {"asked": "answer", "last_player": 3, "penalty": 4, "color": "blue", "color_before": "red"}
    accept = next(one for one in advise(position, worlds=8000) if one.move == "accept")
    assert accept.behind < 0.01 and accept.probability > 0.9  # in even worlds, it is several points behind
