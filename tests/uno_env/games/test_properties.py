"""What holds for every game and option, whatever is played."""

import copy
import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import uno_env
from tests.strategies import any_game, examples, seeds, uno_games, your_call_games
from tests.tables import any_legal

GAMES = 6


def played(game, seed, moves, every):
    """Half the games are played by `random`. The others draw at whim and so empty the piles, or cheat."""
    batch, rng = uno_env.batch(game, games=GAMES, seed=seed), np.random.default_rng(seed)
    step = batch.reset()
    for move in range(moves):
        if move % every == 0:
            yield batch, step
        actions = np.where(np.arange(GAMES) % 2, any_legal(step, rng), batch.random_actions())
        if game.family == "uno" and step.action_mask[1, draw := game.action_names.index("draw")]:
            actions[1] = draw
        if game.options["on_illegal"] != "raise" and rng.random() < 0.2:
            actions[3] = rng.integers(game.action_count)
        step = batch.step(actions)


def everything_seen(batch, row, seat):
    view = batch.view([row], seat)
    return [view.observation.tolist(), view.action_mask.tolist(), view.history.tolist(), view.facts()]


@examples(120)
@given(any_game, seeds)
def test_a_seat_to_move_has_a_move_rewards_sum_to_zero_and_no_count_overflows(game, seed):
    high = game.layout.high
    for batch, step in played(game, seed, 400, 1):
        assert step.action_mask.any(axis=1).all()
        assert np.abs(step.reward.sum(axis=1)).max() < 1e-3
        assert (step.observation <= high).all()
        assert (step.winners.any(axis=1) == step.terminated).all()
        last = batch
    assert (last.full_state() <= game.state_layout.high).all()


@examples(60)
@given(uno_games(), seeds)
def test_uno_cards_are_conserved_and_counted_right(game, seed):
    deck = Counter(game.deck.card_names)
    for batch, step in played(game, seed, 400, 40):
        for row in range(GAMES):
            position, seen = batch.position(row), game.layout.split(step.observation[row])
            held = [card for hand in position["hands"] for card in hand]
            assert Counter(held + position["draw_pile"] + position["discard_pile"]) == deck
            assert seen["hand"].sum() + seen["hand_wilds"].sum() == len(position["hands"][position["turn"]])
            assert seen["scores"][0] @ [256, 1] == position["scores"][position["turn"]]


@examples(90)
@given(uno_games(reshuffle=False, target_score=0, max_moves=10_000, on_illegal="raise"), seeds)
def test_without_a_reshuffle_every_round_ends(game, seed):
    batch, rng = uno_env.batch(game, games=GAMES, seed=seed, autoreset=False), np.random.default_rng(seed)
    step, ended = batch.reset(), np.zeros(GAMES, bool)
    reluctant = np.where(game.play_actions, 0, 0.9)
    while not ended.all():
        step = batch.step(
            (step.action_mask * (1 + reluctant + rng.random(step.action_mask.shape))).argmax(axis=1)
        )
        ended |= step.terminated
        assert not step.truncated.any()


@examples(45)
@given(uno_games(name="flip", hide_backs=True), seeds)
def test_with_hidden_backs_a_seat_knows_only_faces_that_were_in_play(game, seed):
    for batch, step in played(game, seed, 60, 1):
        for row in range(GAMES):
            position, seen = batch.position(row), game.layout.split(step.observation[row])
            assert set(position["seen"]["draw_pile"]) <= {"/"}
            assert not any(seen[name].any() for name in seen if name.startswith("draw_"))
            shown = [event for event in position["history"] if game.event_kinds[event[1]] == "show"]
            if position["history_count"] <= 64 and all(event[2] < 58 for event in shown):  # no flip yet
                assert not any(seen[name].any() for name in seen if "backs" in name or "hints" in name)
                assert not any(back for backs in batch.view([row]).facts()["backs"] for back in backs)


@examples(30)
@given(your_call_games(), seeds)
def test_your_call_cards_are_conserved(game, seed):
    deck, size = Counter(game.options["deck"]), game.options["hand_size"]
    for batch, _ in played(game, seed, 300, 7):
        position = batch.position(0)
        for seat, (hand, line) in enumerate(zip(position["hands"], position["lines"], strict=True)):
            down = [position["face_down"]] if position["face_down"] and seat == position["player"] else []
            cards = [*hand, *down, *(card for card, _ in line)]
            assert Counter(cards) <= deck
            if position["asked"] != "pick" and position["strikes"][seat] < game.options["strikes"]:
                assert len(cards) == size


@examples(100)
@given(any_game, seeds, st.integers(11, 29))
def test_a_position_restores_the_same_moves_and_observations_at_any_decision(game, seed, every):
    restored = uno_env.batch(game, games=GAMES)
    for batch, step in played(game, seed, 200, every):
        positions = [batch.position(row) for row in range(GAMES)]
        again = restored.reset(positions=json.loads(json.dumps(positions)))
        assert [restored.position(row) for row in range(GAMES)] == positions
        assert np.array_equal(again.action_mask, step.action_mask)
        assert np.array_equal(restored.full_state(), batch.full_state())
        assert np.array_equal(restored.view().history, batch.view().history)
        for seat in range(game.players):
            assert np.array_equal(restored.observe(seat), batch.observe(seat))


def hide_uno(position, seat, rng):
    """Shuffle cards among the places where the seat could not tell them apart, and change all secrets."""
    seen = position["seen"]
    piles = [*zip(position["hands"], seen["hands"], strict=True)]
    piles += [(position[name], seen[name]) for name in ("draw_pile", "discard_pile")]
    alike = {}
    for cards, knowers in piles:
        for place, (card, entry) in enumerate(zip(cards, knowers, strict=True)):
            sides = zip(card.split("/"), entry.split("/"), strict=True)
            alike.setdefault(tuple(face if str(seat) in seats else None for face, seats in sides), []).append(
                (cards, place)
            )
    for places in alike.values():
        names = [cards[place] for cards, place in places]
        for (cards, place), name in zip(places, rng.permutation(names).tolist(), strict=True):
            cards[place] = name
    for _, knowers in piles:  # what only the others know is a secret too
        knowers[:] = [
            "/".join(str(seat) * (str(seat) in seats) for seats in entry.split("/")) for entry in knowers
        ]
    position["bluffed"] = bool(position["color_before"]) and not position["bluffed"]
    position["moves"] = 0


def hide_your_call(position, seat, rng, deck):
    for other, (hand, line) in enumerate(zip(position["hands"], position["lines"], strict=True)):
        if other != seat:
            left = rng.permutation(
                list((Counter(deck) - Counter(card for card, _ in line)).elements())
            ).tolist()
            if position["face_down"] and other == position["player"]:
                position["face_down"] = left.pop()
            hand[:] = left[: len(hand)]


@examples(80)
@given(any_game, seeds)
def test_nothing_hidden_shows(game, seed):
    other, rng = uno_env.batch(game, games=1, seed=seed + 1), np.random.default_rng(seed)
    for batch, step in played(game, seed, 200, 37):
        for row in range(GAMES):
            position, seat = copy.deepcopy(batch.position(row)), int(step.player[row])
            if game.family == "uno":
                hide_uno(position, seat, rng)
            else:
                hide_your_call(position, seat, rng, game.options["deck"])
            other.reset(positions=position)
            assert everything_seen(other, 0, seat) == everything_seen(batch, row, seat)


@examples(40)
@given(any_game, seeds)
def test_a_restarted_game_carries_nothing_of_the_last(game, seed):
    fresh = uno_env.batch(game, games=1, seed=seed)
    restarts = np.zeros(GAMES, int)
    for batch, step in played(game, seed, 250, 1):
        for row in np.flatnonzero(step.terminated | step.truncated).tolist():
            restarts[row] += 1
            first = fresh.reset(seed=seed, deals=[row + GAMES * restarts[row]])
            assert batch.position(row) == fresh.position(0)
            assert (step.game_id[row], step.player[row]) == (first.game_id[0], first.player[0])
        if game.options["reward"] == "win":
            assert not step.reward[~step.terminated].any()


@examples(40)
@given(uno_games(), seeds)
def test_a_seat_draws_once_a_turn_and_then_plays_only_the_drawn_card(game, seed):
    for batch, step in played(game, seed, 150, 3):
        view = batch.view()
        for row in np.flatnonzero(game.layout["asked"].read(step.observation)[:, 1]).tolist():
            drawn = view.facts(row)["drawn"]
            assert all(move == "pass" or move.startswith(f"play {drawn}") for move in view.legal_moves(row))


@pytest.mark.parametrize("name", ["classic", "flip"])
def test_ages_stop_at_255(name):
    batch = uno_env.batch(name, games=1)
    batch.reset()
    position = batch.position(0) | {"drew_ago": [[255] * 4] * 2, "drawn_since": [[255] * 4] * 2}
    step = batch.reset(positions=position)
    step = batch.step([batch.legal_moves(0)["draw"]])
    assert sorted(batch.layout["drew_ago"].read(step.observation).ravel()) == [1] + [255] * 7


def test_a_deal_does_not_depend_on_the_side_that_the_last_game_ended_on():
    deck = [
        "red 1/pink flip",
        "red flip/pink 1",
        "red flip/pink 2",
        "red skip/pink 3",
        "red skip/pink 4",
        "wild/pink 5",
    ]
    game = uno_env.load_game("flip", deck=deck, hand_size=2, first_card="number", reshuffle=False)
    used, fresh = (uno_env.batch(game, games=200, autoreset=False) for _ in range(2))
    used.reset()
    while used.running.any():
        used.step(used.random_actions())
    assert {used.position(row)["side"] for row in range(200)} == {"light", "dark"}
    assert np.array_equal(*(batch.reset(deals=np.arange(200)).observation for batch in (used, fresh)))
