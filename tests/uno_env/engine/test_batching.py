import multiprocessing
import os

import numpy as np
import pytest

import uno_env
from tests.tables import any_legal
from uno_env.engine.state_dicts import write_states


def started(name="classic", games=8, **settings):
    batch = uno_env.batch(name, games=games, **settings)
    return batch, batch.reset()


def play_out(batch):
    while batch.running.any():
        step = batch.step(batch.random_actions())
    return step


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("flpi", {}, "unknown game 'flpi'; did you mean 'flip'"),
        ("flip-v1", {}, "unknown game"),
        (None, {}, "unknown game"),
        ("flip", {"stackng": True}, "stackng: unknown key; did you mean 'stacking'"),
        ("flip", {"players": 11}, "players: .*10, not 11"),
        ("flip", {"players": 2.5}, "players"),
        ("flip", {"hand_size": 42}, "hand_size: .*at most 41"),
        ("classic", {"hand_size": 10**30}, "hand_size"),
        ("flip", {"teams": True, "players": 5}, "teams: needs 4, 6, 8 or 10"),
        ("flip", {"wild_draw": "never"}, "wild_draw: .*'never'"),
        ("flip", {"stacking": "maybe"}, "stacking"),
        ("your_call", {"on_illegal": "penalty"}, "on_illegal"),
        ("your_call", {"teams": True}, "teams: unknown key"),
        ("flip", {"games": 0}, "games must be"),
        ("flip", {"seed": -1}, "seed must be"),
        ("flip", {"threads": 0}, "threads must be"),
        ("flip", {"autoreset": "no"}, "autoreset must be"),
    ],
)
def test_a_wrong_setting_is_named(name, settings, message):
    with pytest.raises(ValueError, match=message):
        uno_env.batch(name, **settings)


def test_casual_is_classic_with_three_other_defaults():
    classic, casual = (uno_env.load_game(name).options for name in ("classic", "casual"))
    assert dict(casual.items() - classic.items()) == {
        "first_card": "number",
        "must_play": True,
        "wild_draw": "free",
    }


def test_nothing_moves_before_a_reset():
    with pytest.raises(ValueError, match="reset"):
        uno_env.batch("flip", games=1).step([0])
    with pytest.raises(ValueError, match="reset"):
        uno_env.env("flip").step(0)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda actions: np.append(actions[:-1], 82), "illegal action 82 .* in game 7"),
        (lambda actions: np.append(actions[:-1], 83), "outside the action space"),
        (lambda actions: actions[:-1], r"shape \(8,\)"),
        (lambda actions: actions.astype(float), "whole numbers"),
        (lambda actions: ["draw"] * 8, "whole numbers"),
    ],
)
def test_one_wrong_action_changes_no_game(spoil, message):
    batch, _ = started()
    before = batch.state.tobytes()
    with pytest.raises(ValueError, match=message):
        batch.step(spoil(batch.random_actions()))
    assert batch.state.tobytes() == before


@pytest.mark.parametrize("action", [None, 1.0, "draw", True, [0], np.zeros(2, int)])
def test_an_env_takes_only_a_whole_number(action):
    env = uno_env.env("flip")
    env.reset(seed=0)
    with pytest.raises(ValueError, match="whole number"):
        env.step(action)


def test_a_step_returns_fresh_arrays_unless_it_is_given_buffers():
    batch, first = started()
    second = batch.step(batch.random_actions())
    assert not any(np.shares_memory(one, other) for one, other in zip(first, second, strict=True))
    assert batch.step(batch.random_actions(), out=first).observation is first.observation
    assert np.array_equal(first.observation, batch.observe())
    with pytest.raises(ValueError, match="out.reward"):
        batch.step(batch.random_actions(), out=first._replace(reward=np.zeros((8, 1), np.float32)))


def test_some_rows_can_move_alone():
    batch, _ = started()
    before = [batch.position(row) for row in range(8)]
    step = batch.step(batch.random_actions([5, 2]), rows=[5, 2])
    assert [row for row in range(8) if batch.position(row) != before[row]] == [2, 5]
    assert np.array_equal(step.observation, batch.observe(rows=[5, 2]))
    for rows, message in (([1, 1], "twice"), ([8, 0], "from 0 to 7"), ([-1, 0], "not -1")):
        with pytest.raises(ValueError, match=message):
            batch.step([0, 0], rows=rows)


def test_without_autoreset_finished_games_stand_still_until_reset_by_mask():
    batch, _ = started(autoreset=False)
    last = play_out(batch)
    again = batch.step(np.full(8, -1))
    assert again.terminated.all() and not again.action_mask.any() and not again.reward.any()
    assert np.array_equal(again.observation, last.observation)
    mask = np.arange(8) < 3
    step = batch.reset(mask=mask)
    assert np.array_equal(step.terminated, ~mask) and np.array_equal(batch.running, mask)
    assert np.array_equal(step.observation, batch.observe())


def test_a_caller_may_choose_the_deals_and_each_playing_has_its_own_id():
    whole, first = started()
    batch, _ = started(games=3)
    step = batch.reset(seed=0, deals=[6, 6, 2])
    assert [batch.position(row) for row in range(3)] == [whole.position(deal) for deal in (6, 6, 2)]
    assert step.game_id[0] == first.game_id[6] != step.game_id[1]
    ids = [
        *step.game_id,
        *batch.reset(deals=[6, 2, 0]).game_id,
        *batch.reset().game_id,
        *batch.reset().game_id,
    ]
    assert len(set(ids)) == 12


def test_later_rounds_are_dealt_alike_whatever_was_played():
    hands = []
    for seed in (0, 1):
        (batch, step), rng = started("casual", games=1, target_score=10_000), np.random.default_rng(seed)
        while batch.position(0)["round"] < 1:
            step = batch.step(any_legal(step, rng))
        hands.append(batch.position(0)["hands"])
    assert hands[0] == hands[1]


def test_a_forfeit_does_not_spoil_the_next_games_turn_order():
    batch, _ = started(games=64, players=3, on_illegal="forfeit")
    step = batch.step(np.full(64, 82))
    expected, _ = started(games=128, players=3)
    assert step.terminated.all()
    assert [batch.position(row) for row in range(64)] == [expected.position(64 + row) for row in range(64)]


def test_skip_forced_asks_only_real_choices():
    batch, step = started("casual", games=64, skip_forced=True)
    for _ in range(200):
        assert (step.action_mask.sum(axis=1) > 1).all()
        step = batch.step(batch.random_actions())


def test_a_game_of_forced_moves_alone_is_still_reported():
    batch, step = started("casual", games=50, skip_forced=True, max_moves=1)
    for _ in range(5):
        step = batch.step(batch.random_actions())
        assert step.truncated.all() and step.action_mask.any(axis=1).all()


def test_a_view_keeps_its_moment_and_cannot_change_the_games():
    batch, step = started("flip")
    view, position = batch.view(), batch.position(0)
    view.seat[:] = 9
    assert batch.position(0) == position
    batch.step(batch.random_actions())
    assert np.array_equal(view.observation, step.observation)
    with pytest.raises(ValueError, match="read-only"):
        batch.state["turn"] = 5


def test_a_state_dict_goes_on_exactly_and_refuses_other_options():
    batch, _ = started("flip")
    twin = uno_env.batch("flip", games=8, seed=1)
    twin.load_state_dict(batch.state_dict())
    for _ in range(200):
        assert np.array_equal(twin.step(twin.random_actions())[0], batch.step(batch.random_actions())[0])
    with pytest.raises(ValueError, match="other options"):
        uno_env.batch("classic", games=8).load_state_dict(batch.state_dict())


@pytest.mark.parametrize(
    ("name", "lacking"), [("flip", "twins"), ("flip", "knowers"), ("your_call", "points")]
)
def test_a_derived_field_that_a_stored_state_lacks_is_worked_out(name, lacking):
    batch, _ = started(name)
    for _ in range(40):
        batch.step(batch.random_actions())
    older = batch.state[[field for field in batch.state.dtype.names if field != lacking]]
    twin = uno_env.batch(name, games=8)
    twin.load_state_dict(write_states(batch.game, older) | {"playings": []})
    assert np.array_equal(twin.observe(), batch.observe())


def test_a_state_dict_that_is_damaged_or_of_another_size_changes_no_game():
    batch, _ = started()
    stored, before = batch.state_dict(), batch.state.tobytes()
    for wrong in (stored | {"state/turn": 1 - stored["state/turn"]}, started(games=9)[0].state_dict()):
        with pytest.raises(uno_env.InputError, match="damaged"):
            batch.load_state_dict(wrong)
    assert batch.state.tobytes() == before


def test_no_global_generator_is_touched():
    before = np.random.get_state()[1].tobytes()  # noqa: NPY002
    play_out(started(autoreset=False)[0])
    assert np.random.get_state()[1].tobytes() == before  # noqa: NPY002


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_threads_work_in_a_forked_child():
    batch, _ = started(games=512, threads=2)
    child = multiprocessing.get_context("fork").Process(target=lambda: batch.step(batch.random_actions()))
    child.start()
    child.join(60)
    assert child.exitcode == 0
