"""`pretrained` under rules that are drawn at random: `python -m benchmarks.rule_sets`."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from typing import Any

import numpy as np

import training
import uno_env
from benchmarks.results import markdown_table, percent_with_interval, write_page
from training.learning.variety import draw

RULE_SETS, GAMES, MATCHES = 40, 10_000, 2000
SEED = 1
"""The sets of seed 0 shaped the training of the Flip network, so they are not fresh."""
SWITCHES = "teams reshuffle hide_backs must_play draw_until_playable stacking mixed_stacking wild_finish seven_zero jump_in"
OPTIONS: dict[str, list[Any]] = {
    "players": list(range(2, 11)),
    "hand_size": list(range(3, 11)),
    "target_score": [0, 0, 200, 500],
    "deck": ["printed", "small", "tiny"],
    "first_card": ["act", "number"],
    "first_reverse": ["right", "dealer"],
    "wild_draw": ["challenge", "restricted", "free"],
    "uno_call": ["auto", "manual"],
    **{switch: [False, True] for switch in SWITCHES.split()},
}


def measure(game: uno_env.Game) -> training.WinRate:
    return training.win_rate(
        "pretrained-v2", "heuristic-v0", game, MATCHES if game.options["target_score"] else GAMES
    )


if __name__ == "__main__":
    rng = np.random.default_rng(SEED)
    games = [
        draw(uno_env.load_game(str(name)), OPTIONS, rng)
        for name in rng.choice(["classic", "casual", "flip"], RULE_SETS)
    ]
    with ProcessPoolExecutor(2) as pool:
        rates = list(pool.map(measure, games))
    ratios = [rate.win_rate / rate.even_share for rate in rates]
    rows = [
        [f"**{ratio:.2f}**", percent_with_interval(asdict(rate)), f"{rate.even_share:.1%}", f"`{game!r}`"]
        for ratio, rate, game in sorted(zip(ratios, rates, games, strict=True), key=lambda one: one[0])
    ]
    write_page(
        "rule_sets",
        "`pretrained` under any rules",
        f"`pretrained-v2` holds one seat or team against copies of `heuristic-v0`, under {RULE_SETS} sets of rules that played no part in tuning. Each option, the number of seats included, is drawn with equal chances, and half of the sets are matches. A set that cannot be dealt is drawn again. Each has {GAMES:,} games or {MATCHES:,} matches, with a 95% interval.",
        f"It wins **{np.mean(ratios):.2f}** times the even share on average, and **{np.median(ratios):.2f}** times at the median. It is above the even share in {sum(ratio > 1 for ratio in ratios)} of the sets, and its whole interval is in {sum(rate.low > rate.even_share for rate in rates)}.",
        markdown_table(["times the even share", "win rate", "even share", "game"], rows),
    )
