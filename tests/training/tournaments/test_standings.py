import numpy as np
import pytest

import training
from tests.training.tournaments.playing import games_in, play
from training.tournaments.report import remarks


@pytest.mark.parametrize("options", [{}, {"players": 3}, {"players": 4, "teams": True}])
def test_a_pairing_is_the_one_win_rate(tmp_path, options):
    summary = play(tmp_path, ["heuristic", "random"], "flip", 600, seed=3, **options).summary
    best = summary["agents"][0]
    expected = training.win_rate("heuristic", "random", "flip", best["games"], 3, **options)
    assert (best["name"], best["version"], summary["games"]) == ("heuristic", "heuristic-v0", 600)
    assert (best["win_rate"], best["low"], best["high"]) == pytest.approx(
        (expected.win_rate, expected.low, expected.high)
    )
    rows = [row for row in games_in(tmp_path) if row["agent"] == "heuristic"]
    assert np.mean([float(row["share"]) for row in rows]) == pytest.approx(best["win_rate"])
    assert len({(row["deal"], row["seat"]) for row in rows}) == len(rows) == best["games"]


def test_a_round_robin_rates_tells_noise_apart_and_counts_habits(tmp_path):
    summary = play(tmp_path, ["a=random", "uniform", "b=random", "heuristic"], "classic", 600).summary
    best, middle, _, worst = summary["agents"]
    assert (best["name"], worst["name"], len(summary["pairings"])) == ("heuristic", "uniform", 6)
    assert [set(pair) for pair in summary["within_noise"]] == [{"a", "b"}]
    assert best["elo_low"] > middle["elo_high"] and sum(
        agent["elo"] for agent in summary["agents"]
    ) == pytest.approx(0, abs=0.3)
    assert best["habits"]["challenges"] < 0.02 and middle["habits"]["challenges"] == pytest.approx(
        0.5, abs=0.04
    )
    assert middle["habits"]["bluffs"] > 0.3
    *_, best, close = remarks(summary)
    assert best.startswith("The best is heuristic") and close.endswith(("tell a from b.", "tell b from a."))


def test_against_plays_only_those(tmp_path):
    summary = play(tmp_path, ["a=random", "b=random", "c=random"], against="c,heuristic").summary
    assert {(one["agent"], one["opponent"]) for one in summary["pairings"]} == {
        (a, b) for a in "ab" for b in ("c", "heuristic")
    }
    assert "their win rates cannot all be compared" in remarks(summary)[-1]
