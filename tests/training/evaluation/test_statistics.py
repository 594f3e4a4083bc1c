from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import training
import uno_env
from benchmarks.statistics import interval_coverage, misses_among_ties, rating_coverage, sequential_trials
from training.evaluation.duplicate import shares
from training.evaluation.intervals import Tally
from training.evaluation.ratings import rate
from training.evaluation.sequential import SequentialTest
from training.sweeps.comparison import across_seeds


def interval(scores):
    tally = Tally()
    tally.add(np.array(scores, float))
    return tally.interval()


@pytest.mark.parametrize(("wins", "deals"), [(0, 10), (3, 10), (10, 10), (1, 1), (700, 1000)])
def test_for_wins_and_losses_the_interval_is_clopper_and_pearsons(wins, deals):
    exact = stats.binomtest(wins, deals).proportion_ci()
    assert interval([1] * wins + [0] * (deals - wins)) == pytest.approx((exact.low, exact.high), abs=1e-9)


def test_deals_that_split_evenly_narrow_it_but_never_to_nothing():
    low, high = interval([0.5] * 100)
    assert 0.47 < low < 0.495 and high == pytest.approx(1 - low)


@pytest.mark.parametrize("deals", [10, 40, 500])
@pytest.mark.parametrize("true_rate", [0.002, 0.03, 0.5, 0.8, 0.998])
@pytest.mark.parametrize("sides", [2, 4])
def test_intervals_cover(deals, true_rate, sides):
    assert interval_coverage(true_rate, deals, sides, trials=1500) >= 0.94


@pytest.mark.parametrize("deals", [30, 100, 1000])
def test_when_most_deals_tie_neither_end_misses_more_than_its_share(deals):
    """The other deals are won, so their count is binomial, and the chance of a miss is a sum."""
    wins = np.arange(deals + 1)
    low, high = np.transpose([interval([1] * won + [0.5] * (deals - won)) for won in wins])
    for chance in np.geomspace(0.001, 0.3, 50):
        odds, true_rate = stats.binom.pmf(wins, deals, chance), 0.5 + chance / 2
        assert odds[high < true_rate].sum() <= 0.025 and odds[low > true_rate].sum() <= 0.025


@pytest.mark.parametrize(("won", "lost"), [(0.05, 0.01), (0.01, 0.05), (0.05, 0.05)])
def test_nor_when_the_other_deals_go_both_ways(won, lost):
    assert max(misses_among_ties(won, lost, 100, trials=4000)) <= 0.025


@pytest.mark.parametrize("deals", [10, 200])
def test_rating_intervals_cover(deals):
    assert rating_coverage([0, 100, 600], deals, trials=60) >= 0.93


@pytest.mark.parametrize(("true_rate", "wrong"), [(0.5, "better"), (0.55, "not better")])
def test_the_sequential_test_keeps_its_error_rates(true_rate, wrong):
    verdicts, _ = sequential_trials(true_rate, margin=0.05, trials=1000)
    assert verdicts.count(wrong) <= 60 and None not in verdicts


def test_the_sequential_test_stops_at_the_same_deal_however_the_deals_come():
    scores = np.random.default_rng(0).binomial(2, 0.55, 5000) / 2
    whole, single = SequentialTest(0.02, 0.05, 0.05), SequentialTest(0.02, 0.05, 0.05)
    whole.add(scores)
    for score in scores:
        single.add(score[None])
    assert (whole.verdict, whole.deals) == (single.verdict, single.deals) and whole.deals < 2000


@pytest.mark.parametrize(("sides", "won"), [(2, 10 / 11), (4, 10 / 13)])
def test_ten_times_the_strength_is_400_points(sides, won):
    sizes = np.full(100, 1000)
    assert rate([(0, 1)], won * sizes[None], sizes, sides).elo == pytest.approx([200, -200], abs=0.1)


def test_a_bot_that_never_wins_has_a_finite_rating():
    sizes = np.full(100, 100)
    ratings = rate([(0, 1), (0, 2), (1, 2)], np.outer([0.5, 1, 1], sizes), sizes, 2)
    assert np.isfinite([ratings.elo, ratings.low, ratings.high]).all()
    assert ratings.clearly_above.tolist() == [[False, False, True], [False, False, True], [False] * 3]


def round_robin(elo, deals, sides):
    """The first agents' games stay the same when others join."""
    pairings = [(b, a) for a in range(len(elo)) for b in range(a)]
    pairings = [way for pair in pairings for way in (pair, pair[::-1])[: 1 + (sides > 2)]]
    chances = [1 / (1 + (sides - 1) * 10 ** ((elo[b] - elo[a]) / 400)) for a, b in pairings]
    rng = np.random.default_rng(0)
    scores = np.array([rng.binomial(sides, chance, deals) / sides for chance in chances])
    return rate(pairings, scores, np.ones(deals), sides)


@pytest.mark.parametrize(
    ("joining", "deals", "sides"),
    [
        ([-9000], 500, 2),
        ([-9000], 50, 2),
        ([-9000], 200, 4),
        ([9000], 200, 2),
        ([-1100], 500, 2),
        ([-9000, -9000, -9000], 200, 2),
    ],
)
def test_bots_that_hardly_ever_win_or_lose_barely_move_the_others(joining, deals, sides):
    field = [70, 0, -70]
    before, after = round_robin(field, deals, sides), round_robin(field + joining, deals, sides)
    assert before.elo.sum() == pytest.approx(0, abs=1e-6)
    allowed = 0.1 * (before.high - before.low).min()
    np.testing.assert_allclose(np.array(after[:3])[:, :3], before[:3], atol=allowed)


def test_a_large_field_gets_nearly_the_intervals_of_a_whole_fit(monkeypatch):
    rng, pairings = np.random.default_rng(0), list(combinations(range(8), 2))
    games = pairings, rng.binomial(2, 0.6, (len(pairings), 30)) / 2, np.ones(30), 2
    whole = rate(*games)
    monkeypatch.setattr("training.evaluation.ratings.SMALL_FIELD", 4)
    np.testing.assert_allclose(rate(*games)[:3], whole[:3], atol=0.5)


def test_a_win_counts_one_and_a_tie_shares_it():
    winners = np.array([[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 0, 0], [1, 1, 1, 1]], bool)
    assert shares(uno_env.load_game("flip", players=4), np.arange(4), winners).tolist() == [1, 0.5, 0, 0.25]
    teams = uno_env.load_game("flip", players=4, teams=True)
    assert shares(teams, np.arange(2), np.array([[1, 0, 1, 0], [1] * 4], bool)).tolist() == [1, 0.5]


@pytest.mark.parametrize(
    ("others", "position", "options", "winners"),
    [
        ([["blue 9"], ["wild"]], {}, {}, [0]),
        ([["blue 1"], ["blue 2"]], {}, {}, [1]),
        ([["blue 2"], ["wild"]], {}, {}, [0, 1]),
        ([["blue 9"], ["wild"]], {"scores": [0, 5, 5]}, {"target_score": 500}, [1]),
        ([["blue 9"], ["wild"], ["blue 8"]], {}, {"teams": True}, [1, 3]),
    ],
)
def test_a_truncated_game_goes_to_the_higher_score_and_then_to_the_fewest_points(
    others, position, options, winners
):
    hands = [["red 1", "red 2"], *others]
    batch = uno_env.batch(games=1, autoreset=False, players=len(hands), max_moves=1, **options)
    batch.reset(positions={"hands": hands, "discard_pile": ["red 3"], **position})
    seating = uno_env.Seating(batch, [])
    seating.join(uno_env.CALLER, [batch.legal_moves(0)["play red 1"]])
    outcome = seating.decided_outcome()
    assert outcome.truncated[0] and not outcome.reward.any()
    assert np.flatnonzero(outcome.winners[0]).tolist() == winners


def test_stalling_does_not_pay():
    class Stalls:
        reads_events = False

        def act(self, view):
            idle = [view.game.action_names.index(move) for move in ("draw", "pass", "accept")]
            return (view.action_mask * (1 + np.isin(np.arange(83), idle))).argmax(axis=1)

    found = training.win_rate(Stalls, "random", "flip", games=200, max_moves=1000)
    assert found.truncated > 20 and found.win_rate < 0.01


def test_games_are_whole_deals_and_truncations_are_reported():
    found = training.win_rate("random", "random", "flip", games=10, players=3, max_moves=1)
    assert (found.games, found.truncated, found.even_share) == (12, 12, 1 / 3)


def test_an_agent_without_chance_scores_exactly_the_even_share_against_itself():
    def first(table):
        return table.legal_moves[0]

    assert training.win_rate(first, first, "casual", games=60, players=3).win_rate == pytest.approx(1 / 3)


def test_the_interval_across_seeds_is_students():
    found = across_seeds(
        [{"win_rate": rate, "low": 0, "high": 1, "even_share": 0.5} for rate in (0.5, 0.52, 0.57)]
    )
    assert (found["low"], found["high"]) == pytest.approx(
        tuple(stats.ttest_1samp([0.5, 0.52, 0.57], 0).confidence_interval())
    )
