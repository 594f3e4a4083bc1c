import copy
from collections import Counter
from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given
from scipy import stats

import agents
import uno_env
from tests.strategies import any_game, examples, seeds, uno_games
from tests.tables import table
from tests.uno_env.games.test_properties import GAMES, everything_seen, hide_uno, hide_your_call, played
from uno_env.games.uno.cards import COLOR_OF, FACES
from uno_env.games.uno.decks import FLIP_DECK

AGENT = agents.load("random")


def even_odds(view):
    return np.ones((len(view), *view.game.odds_shape))


def hands_of(seat, game, count=150):
    view = game.env.view()
    worlds = view.deal(even_odds(view), count)
    return [worlds.position(row)["hands"][seat] for row in range(count)]


def assert_deductions_hold(batch):
    for state in batch.state:
        faces = np.array(batch.game.deck.faces)
        for seat in range(batch.players):
            hand = state["hand"][seat, : state["hand_size"][seat]]
            for side in range(faces.shape[1]):
                assert not (state["ruled_out"][side, hand] >> faces[hand, side] & 1).any()
            marks, colors = state["ruled_out"][state["side"], hand] >> FACES, faces[hand, state["side"]]
            assert np.bitwise_or.reduce(marks) == np.bitwise_or.reduce(marks & 1 << COLOR_OF[colors])


@examples(100)
@given(uno_games(), seeds)
def test_what_is_deduced_is_true_of_the_real_game_and_of_every_world(game, seed):
    for batch, _ in played(game, seed, 300, 23):
        assert_deductions_hold(batch)
        assert_deductions_hold(AGENT.worlds(batch.view(), 2, seed))


@examples(50)
@given(any_game, seeds)
def test_worlds_agree_with_all_that_the_seat_knows_and_tell_nothing_more(game, seed):
    other, rng = uno_env.batch(game, games=1, seed=seed + 1), np.random.default_rng(seed)
    for batch, step in played(game, seed, 200, 47):
        worlds = AGENT.worlds(batch.view(), 2, 5)
        for row in range(GAMES):
            position, seat = copy.deepcopy(batch.position(row)), int(step.player[row])
            assert everything_seen(worlds, 2 * row + 1, seat) == everything_seen(batch, row, seat)
            if game.family == "uno":
                own = position["seen"]["hands"][seat].copy()
                hide_uno(position, seat, rng)
                position["seen"]["hands"][seat] = own
            else:
                hide_your_call(position, seat, rng, game.options["deck"])
            other.reset(positions=position)
            twins = AGENT.worlds(other.view(), 2, 5).state
            assert all(
                np.array_equal(worlds.state[2 * row : 2 * row + 2][name], twins[name])
                for name in twins.dtype.names
            )
            other.reset(positions=worlds.position(2 * row))  # so it could occur


def fits_red_3(card):
    return card.startswith(("red", "wild")) or card.endswith("3")


def test_a_seat_that_had_to_draw_held_nothing_to_play_and_the_deduction_wears_off():
    game = table(
        [["red 1", "green 1", "red 9"], ["blue 4", "blue 5", "green 6"]],
        "red 3",
        "casual",
        pile=["red 7"],
        turn=1,
    )
    hands = hands_of(1, game.play("draw", "pass"))
    assert {sum(map(fits_red_3, hand)) for hand in hands} == {0, 1}
    assert not any(
        fits_red_3(card) for hand in hands_of(1, game.play("play red 1", "play red 7")) for card in hand
    )


def test_which_card_of_a_hand_was_played_stays_hidden():
    def after(hand, drawn):
        game = table([["green 3", "red 1", "red 2"], hand], "red 3", "casual", pile=[drawn], turn=1)
        return hands_of(1, game.play("draw", "play green 3", "play green 6"), 20)

    assert after(["green 6", "blue 4"], "blue 5") == after(["blue 5", "blue 4"], "green 6")


@pytest.mark.parametrize(("kept", "guilty"), [("red 1", True), ("blue 1", False)])
def test_a_third_seat_learns_the_verdict_of_a_challenge(kept, guilty):
    hands = [["wild_draw_four", kept, "green 2"], ["blue 7", "blue 8"], ["green 5"]]
    game = table(hands, "red 4").play("play wild_draw_four blue", "challenge", *["play blue 7"] * guilty)
    assert {any(card.startswith("red") for card in hand[:2]) for hand in hands_of(0, game)} == {guilty}


def test_a_seat_that_drew_until_it_could_play_passed_over_no_play():
    pile = ["blue 7", "green 8", "red 9"]
    game = table([["red 1"], ["blue 4"]], "red 3", pile=pile, turn=1, draw_until_playable=True).play(
        "draw", "pass"
    )
    assert {tuple(map(fits_red_3, hand[1:])) for hand in hands_of(1, game)} == {(False, False, True)}


def assert_dealt_by(view, odds, read, weights, count=6000):
    worlds = view.deal(odds, 3 * count)  # every third, since a world resembles the last a little
    found = Counter(read(worlds.position(row)) for row in range(0, 3 * count, 3))
    expected = count * np.array(list(weights.values())) / sum(weights.values())
    assert (
        set(found) <= set(weights)
        and stats.chisquare([found[key] for key in weights], expected).pvalue > 0.001
    )


def test_a_deal_is_as_likely_as_the_product_of_its_odds():
    view = table([["red 1"], ["red 2", "blue 1"]], "wild", deck="tiny", color="red").env.view()
    odds, names = (
        np.random.default_rng(0).uniform(0.3, 3, even_odds(view).shape),
        view.game.deck.sides[0].names,
    )
    left = set(view.game.deck.card_names) - {"red 1", "wild"}
    weights = {
        (old, new): odds[0, 0, 1, names.index(old)] * odds[0, 0, 0, names.index(new)]
        for old, new in permutations(left, 2)
    }
    assert_dealt_by(view, odds, lambda position: tuple(position["hands"][1]), weights, 2000)


def test_flip_cards_that_compete_for_slots_are_dealt_by_their_odds():
    own = ["red 5/pink 2", "wild_draw_two/orange 4", "yellow 9/teal 5", "blue reverse/wild"]
    theirs = ["red 5/teal 5", "wild_draw_two/pink 2", "blue reverse/orange 4", "red skip/wild"]
    view = table([own, theirs], "red 1/pink 3", "flip", pile=["green 4/teal 9"]).env.view()
    of_face = np.random.default_rng(0).uniform(0.6, 1.6, FACES)
    slots = [
        [card for card in FLIP_DECK.card_names if card.split("/")[side] == real.split("/")[side]]
        for side, hand in enumerate((own, theirs))
        for real in hand
    ]
    weights = Counter()
    for cards in (cards for cards in product(*slots) if len(set(cards)) == len(cards)):
        weights[cards[4:]] += np.prod(
            [of_face[FLIP_DECK.sides[0].face(card.split("/")[0])] for card in cards[4:]]
        )
    assert_dealt_by(
        view, even_odds(view) * of_face, lambda position: tuple(position["hands"][1]), weights, 2000
    )


def test_a_pick_is_as_likely_as_its_odds_up_to_certainty():
    env = uno_env.env("your_call", deck=["1/1", "2/2", "3/3", "4/4"], hand_size=2)
    env.reset(options={"position": {"hands": [["1/1", "2/2"]] * 2, "asked": "play"}})
    worlds = env.view().deal(even_odds(env.view()) * [50, 1, 2, 5], 4000)
    shares = worlds.state_layout["hands"].read(worlds.full_state())[:, 1].mean(axis=0)
    assert shares == pytest.approx([1, 1 / 8, 2 / 8, 5 / 8], abs=0.025)


def test_wrong_odds_and_wrong_deductions_are_refused():
    game = table([["red 1"], ["blue 4"]], "red 3", "casual", pile=["green 7"], turn=1).play("draw")
    view, position = game.env.view(), game.env.position()
    for odds, words in [
        (np.ones(3), "must have shape"),
        (0 * even_odds(view), "above 0"),
        (np.nan * even_odds(view), "finite"),
    ]:
        with pytest.raises(uno_env.InputError, match=words):
            view.deal(odds, 1)
    position["seen"]["ruled_out"][1].pop()
    with pytest.raises(uno_env.InputError, match="each held card"):
        game.env.reset(options={"position": position})
