import copy
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from scipy import stats

import uno_env
from tests.strategies import any_game, examples, seeds
from tests.tables import table
from tests.uno_env.games.test_properties import GAMES, everything_seen, hide_uno, hide_your_call, played
from uno_env.games.uno.decks import FLIP_DECK


@examples(60)
@given(any_game, seeds)
def test_samples_agree_with_all_that_the_seat_knows_and_can_be_played(game, seed):
    checker = uno_env.batch(game, games=2 * GAMES)
    for batch, step in played(game, seed, 300, 43):
        samples = batch.view().resample(2, seed)
        for row in range(2 * GAMES):
            seat = step.player[row // 2]
            assert everything_seen(samples, row, seat) == everything_seen(batch, row // 2, seat)
        checker.reset(positions=[samples.position(row) for row in range(2 * GAMES)])  # so each could occur
        assert np.array_equal(checker.full_state(), samples.full_state())
        for _ in range(10):
            samples.step(samples.random_actions())


@examples(60)
@given(any_game, seeds)
def test_games_that_look_alike_resample_alike(game, seed):
    other, rng = uno_env.batch(game, games=1, seed=seed + 1), np.random.default_rng(seed)
    for batch, step in played(game, seed, 200, 37):
        for row in range(GAMES):
            position, seat = copy.deepcopy(batch.position(row)), int(step.player[row])
            if game.family == "uno":
                own = position["seen"]["hands"][seat].copy()
                hide_uno(position, seat, rng)
                position["seen"]["hands"][seat] = own  # a seat knows what the others have seen of its hand
            else:
                hide_your_call(position, seat, rng, game.options["deck"])
            other.reset(positions=position)
            one, twin = batch.view([row]).resample(2, 5).state, other.view().resample(2, 5).state
            assert all(np.array_equal(one[name], twin[name]) for name in one.dtype.names)


def drawn(view, count, read):
    samples = view.resample(count)
    return Counter(read(samples.position(row)) for row in range(count))


def test_classic_cards_are_drawn_evenly():
    found = drawn(
        table([["red 1"], ["blue 2"]], "red 4").env.view(), 6000, lambda position: position["hands"][1][0]
    )
    left = Counter(uno_env.load_game("classic").deck.card_names) - Counter(["red 1", "red 4"])
    assert (
        stats.chisquare(
            [found[card] for card in left], [6000 * copies / 106 for copies in left.values()]
        ).pvalue
        > 0.001
    )


def test_your_call_cards_are_drawn_evenly():
    env = uno_env.env("your_call", deck=["1/1", "2/2", "2/2", "3/3", "4/4"], hand_size=3)
    position = {"hands": [["3/3"], ["1/1"]], "lines": [[["4/4", "up"]], []], "face_down": "1/1", "turn": 1}
    env.reset(options={"position": position})
    found = drawn(env.view(), 4000, lambda position: position["face_down"])
    assert stats.chisquare([found[card] for card in ("1/1", "2/2", "3/3")], [1000, 2000, 1000]).pvalue > 0.001


def test_flip_cards_that_compete_for_slots_are_drawn_evenly():
    own = ["red 5/pink 2", "wild_draw_two/orange 4", "yellow 9/teal 5", "blue reverse/wild"]
    theirs = ["red 5/teal 5", "wild_draw_two/pink 2", "blue reverse/orange 4", "red skip/wild"]
    game = table([own, theirs], "red 1/pink 3", "flip", pile=["green 4/teal 9"])
    slots = [
        [card for card in FLIP_DECK.card_names if card.split("/")[side] == real.split("/")[side]]
        for side, hand in enumerate((own, theirs))
        for real in hand
    ]
    fits = [cards for cards in product(*slots) if len(set(cards)) == len(cards)]
    found = drawn(game.env.view(), 8000, lambda position: (*position["hands"][0], *position["hands"][1]))
    assert set(found) == set(fits) and len(fits) > 20
    assert stats.chisquare(list(found.values())).pvalue > 0.001


def test_guilt_follows_the_sampled_hand_without_the_cards_from_a_catch():
    game = table([["wild_draw_four", "blue 1"], ["green 1"]], "red 4", uno_call="manual")
    view = game.play("play wild_draw_four blue", "pass", "catch").env.view()
    found = drawn(
        view, 300, lambda position: (position["bluffed"], position["hands"][0][0].startswith("red"))
    )
    assert set(found) == {(True, True), (False, False)}


def test_another_seed_gives_other_games_and_only_the_mover_can_resample():
    env = table([["red 1"], ["blue 2"]], "red 4").env
    assert env.view().resample(1, 0).position(0) != env.view().resample(1, 1).position(0)
    with pytest.raises(ValueError, match="to move"):
        env.view("player_1").resample(1)
