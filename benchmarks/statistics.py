"""Do the intervals cover, does the sequential test keep its error rates, and what do duplicate deals save?

python -m benchmarks.statistics
"""

import numpy as np
from scipy.special import expit

import agents
import uno_env
from benchmarks.results import markdown_table, write_page
from training.evaluation.duplicate import seat_games, shares
from training.evaluation.intervals import Tally
from training.evaluation.ratings import ELO, rate
from training.evaluation.sequential import SequentialTest
from uno_env.core.structs import Array
from uno_env.engine.seating import team_count

SEED = 2026


def simulated_scores(
    rng: np.random.Generator, true_rate: Array | float, shape: tuple[int, ...], seats: int
) -> Array:
    """Deals differ: each has its own chance, around the true rate, for all its rotations."""
    return rng.binomial(seats, rng.beta(4 * true_rate, 4 * (1 - true_rate), shape)) / seats


def interval_coverage(true_rate: float, deals: int, seats: int, trials: int) -> float:
    scores = simulated_scores(np.random.default_rng(SEED), true_rate, (trials, deals), seats)
    return 1 - sum(misses(scores, true_rate))


def misses_among_ties(won: float, lost: float, deals: int, trials: int) -> tuple[float, float]:
    """These shares of the deals are won and lost, and the others tie."""
    scores = np.random.default_rng(SEED).choice([1, 0, 0.5], (trials, deals), p=[won, lost, 1 - won - lost])
    return misses(scores, 0.5 + (won - lost) / 2)


def misses(scores: Array, true_rate: float) -> tuple[float, float]:
    """How often the lower end lies too high, and the upper end too low. Each row is one measurement."""
    tallies = [Tally(len(row), float(row.sum()), float(row @ row)) for row in scores]
    low, high = np.transpose([tally.interval() for tally in tallies])
    return float(np.mean(low > true_rate)), float(np.mean(high < true_rate))


def rating_coverage(elo: list[float], deals: int, trials: int) -> float:
    rng = np.random.default_rng(SEED)
    pairings = [(a, b) for a in range(len(elo)) for b in range(a)]
    chances = np.array([[expit((elo[a] - elo[b]) / ELO)] for a, b in pairings])
    covered = []
    for trial in range(trials):
        scores = simulated_scores(rng, chances, (len(pairings), deals), 2)
        ratings = rate(pairings, scores, np.ones(deals), 2, trial)
        true = np.array(elo) - np.mean(elo, where=ratings.centre)
        covered.append((ratings.low <= true) & (true <= ratings.high))
    return float(np.mean(covered))


def sequential_trials(true_rate: float, margin: float, trials: int) -> tuple[list[str | None], float]:
    """The verdicts, and the mean number of games."""
    rng, tests = np.random.default_rng(SEED), [SequentialTest(margin, 0.05, 0.05) for _ in range(trials)]
    for test in tests:
        while test.deals < 10**6 and not test.add(simulated_scores(rng, true_rate, (1000,), 2)):
            pass
    return [test.verdict for test in tests], 2 * float(np.mean([test.deals for test in tests]))


def games_saved(game: uno_env.Game, names: tuple[str, str], deals: int) -> float:
    """The share of independent games that duplicate deals save, for an interval of the same width."""
    seats, pair = team_count(game), [agents.load(name) for name in names]
    parts = []
    for numbers in np.arange(deals * seats).reshape(10, -1):
        seating = seat_games(game, pair, SEED, numbers)
        seating.play()
        outcome = seating.decided_outcome()
        parts.append(shares(game, numbers, outcome.winners))
    won = np.concatenate(parts)
    return float(1 - seats * won.reshape(-1, seats).mean(axis=1).var() / won.var())


def main() -> None:
    rates, sizes = (0.001, 0.02, 0.25, 0.5, 0.9, 0.999), (10, 30, 100, 1000)
    coverage = [
        [
            f"{deals:,}",
            str(seats),
            *(f"{interval_coverage(true, deals, seats, 10_000):.1%}" for true in rates),
        ]
        for seats in (2, 4)
        for deals in sizes
    ]
    decided = ((0.01, 0), (0.05, 0), (0.2, 0), (0.05, 0.01), (0.05, 0.05))
    ties = [
        [
            f"{deals:,}",
            *("{:.1%}, {:.1%}".format(*misses_among_ties(won, lost, deals, 10_000)) for won, lost in decided),
        ]
        for deals in sizes
    ]
    ratings = [
        [f"{deals:,}", f"{rating_coverage([0, 50, 200, 800], deals, 200):.1%}"]
        for deals in (10, 30, 100, 500)
    ]
    sequential = []
    for true in (0.45, 0.5, 0.51, 0.52, 0.55, 0.7):
        verdicts, length = sequential_trials(true, 0.02, 4000)
        sequential.append(
            [f"{true:.0%}", f"{verdicts.count('better') / len(verdicts):.1%}", f"{length:,.0f}"]
        )
    pairs = (("random", "random"), ("heuristic", "random"), ("heuristic", "heuristic"))
    games = [
        uno_env.load_game(name, players=n)
        for name, n in (("classic", 2), ("flip", 2), ("flip", 4), ("your_call", 2))
    ]
    saved = [
        [f"`{game!r}`", *(f"{round(100 * games_saved(game, pair, 20_000))}%" for pair in pairs)]
        for game in games
    ]
    write_page(
        "statistics",
        "Can the statistics be trusted?",
        "## Coverage of a win rate's 95% interval",
        "10,000 simulated measurements a cell. Each deal has its own chance, from a beta distribution around the true rate.",
        markdown_table(["deals", "seats", *(f"true rate {true:.1%}" for true in rates)], coverage),
        "## When most deals tie",
        "How often the lower end lies too high, and the upper end too low, in 10,000 simulated measurements a cell. Each may miss 2.5% of the time.",
        markdown_table(["deals", *(f"{won:.0%} won, {lost:.0%} lost" for won, lost in decided)], ties),
        "## Coverage of a rating's 95% interval",
        "200 simulated round robins a row, of four agents at 0, 50, 200 and 800 Elo.",
        markdown_table(["deals", "coverage"], ratings),
        "## The sequential test",
        '4,000 simulated tests a row, with the defaults: it may say "better" at most 5% of the time at 50%, and must say it at least 95% of the time at 52%.',
        markdown_table(["true rate", 'says "better"', "mean games"], sequential),
        "## Games that duplicate deals save",
        "Against independent games, for an interval of the same width, on 20,000 real deals a cell.",
        markdown_table(["game", *(f"`{a}` v `{b}`" for a, b in pairs)], saved),
    )


if __name__ == "__main__":
    main()
