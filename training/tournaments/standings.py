"""From a tournament's scores to its `summary.json`."""

import dataclasses
from itertools import chain, combinations, pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from training.evaluation.intervals import Tally
from training.evaluation.ratings import MOST_BLOCKS, rate
from training.evaluation.sequential import SequentialTest
from training.evaluation.win_rates import WinRate
from training.outputs.folder import versions
from training.tournaments.entrants import Entrants
from training.tournaments.scores import Scores
from training.tournaments.versions import Versions
from uno_env.inputs import formats


def summarise(
    scores: Scores, entrants: Entrants, known: Versions, test: SequentialTest | None
) -> dict[str, Any]:
    settings, game, pairings = scores.settings, scores.game, scores.pairings
    present = set(chain(*pairings))
    labels = [label for label in settings.entrants if label in present]
    # An agent's win rate is over the games in which it holds one seat or team. With two, both do.
    roles = np.array(
        [[(label == a) - (label == b and settings.ways == 1) for a, b in pairings] for label in labels]
    )
    edges = np.unique(np.linspace(0, scores.deals, MOST_BLOCKS + 1).astype(int))
    sums, squares = np.zeros((2, len(pairings) + len(labels), len(edges) - 1))
    as_second, played = (roles < 0).sum(axis=1, keepdims=True), np.abs(roles).sum(axis=1, keepdims=True)
    signs = csr_array(roles)
    for block, (first, end) in enumerate(pairwise(edges.tolist())):
        by_deal = scores.by_deal(first, end)
        by_deal = np.concatenate([by_deal, (signs @ by_deal + as_second) / played])
        sums[:, block], squares[:, block] = by_deal.sum(axis=1), np.square(by_deal).sum(axis=1)
    tallies = [
        Tally(scores.deals, sum(row), sum(its))
        for row, its in zip(sums.tolist(), squares.tolist(), strict=True)
    ]
    by_pairing, by_agent = tallies[: len(pairings)], tallies[len(pairings) :]
    numbered = [(labels.index(a), labels.index(b)) for a, b in pairings]
    ratings = rate(numbered, sums[: len(pairings)], np.diff(edges), scores.rotations)

    def win_rate(tally: Tally, among: Any) -> dict[str, Any]:
        truncated = scores.truncated[among]
        games = truncated.size * scores.deals * scores.rotations
        return dataclasses.asdict(WinRate.of(tally, games, int(truncated.sum()), game))

    ranking = np.argsort(-ratings.elo.round(6), kind="stable").tolist()
    summary = {
        "format": formats.TOURNAMENT_SUMMARY.newest,
        "agents": [
            {
                "name": labels[i],
                "version": entrants.version(labels[i]),
                **win_rate(by_agent[i], roles[i] != 0),
                **{
                    key: round(float(value[i]), 1)
                    for key, value in zip(("elo", "elo_low", "elo_high"), ratings, strict=False)
                },
                **_style(scores, labels[i]),
            }
            for i in ranking
        ],
        "pairings": [
            {"agent": a, "opponent": b, **win_rate(by_pairing[i], i)}
            for i, (a, b) in sorted(enumerate(pairings), key=lambda one: sorted(numbered[one[0]]))
        ],
        "within_noise": [
            [labels[i], labels[j]] for i, j in combinations(ranking, 2) if not ratings.clearly_above[i, j]
        ],
        "not_loaded": entrants.absent,
        "left_out": settings.left_out,
        "game": settings.game,
        "seed": settings.seed,
        "deals": scores.deals,
        "games": scores.played,
        "settings": settings.model_dump(
            mode="json", exclude={"workers", "address", "concurrency", "left_out"}
        ),
        "fingerprints": {
            label: known.fingerprint(label) for label in labels if label not in entrants.objects
        },
        "timings": {
            label: {"seconds_per_decision": _ratio(scores.totals[label], "seconds", "timed")}
            for label in labels
        },
        "versions": versions(),
    }
    if test:
        summary["sequential"] = {
            "agent": pairings[0][0],
            "opponent": pairings[0][1],
            "verdict": test.verdict or "undecided",
        }
    return summary


def _ratio(counts: Any, part: Any, whole: Any) -> float | None:
    return float(counts[part] / counts[whole]) if counts[whole] else None


def _style(scores: Scores, label: str) -> dict[str, Any]:
    habits = zip(scores.game.habits, scores.habits[label], strict=True)
    totals, notes = scores.totals[label], sorted(scores.notes[label].items())
    return {
        "forfeits": totals["forfeits"],
        "decisions": totals["decisions"],
        "illegal_rate": _ratio(totals, "illegal", "decisions"),
        "fallback_rate": _ratio(totals, "fallbacks", "decisions"),
        "notes": {name: int(total) if total.denominator == 1 else float(total) for name, total in notes},
        "moves_per_game": _ratio(totals, "moves", "games"),
        "habits": {name: _ratio(counts, 1, 0) for name, counts in habits},
    }
