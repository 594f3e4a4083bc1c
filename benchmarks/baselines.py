"""The win rates of the scripted agents: `python -m benchmarks.baselines`."""

import uno_env
from benchmarks.results import markdown_table, measured, write_page

GAMES = 40_000
PAIRINGS = [
    *(
        (uno_env.load_game(name), "heuristic", "random")
        for name in ("classic", "casual", "flip", "your_call")
    ),
    *((uno_env.load_game(name, players=4), "heuristic", "random") for name in ("classic", "flip")),
    (uno_env.load_game("classic"), "heuristic", "rlcard"),
    (uno_env.load_game("classic"), "random", "uniform"),
]

if __name__ == "__main__":
    rows = [
        [
            f"`{game!r}`",
            f"`{agent}`",
            f"`{other}`",
            measured(agent, other, game, GAMES),
        ]
        for game, agent, other in PAIRINGS
    ]
    table = markdown_table(["game", "agent", "against", "win rate"], rows)
    write_page(
        "baselines",
        "Scripted agents",
        f"{GAMES:,} games a row, with 95% intervals, on deals that no tuning used.",
        table,
    )
