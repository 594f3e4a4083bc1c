"""What the two-seat configs reach, and what that costs, on an idle machine: `python -m benchmarks.configs`."""

from benchmarks import processes
from benchmarks.results import RESULTS, markdown_table, percent_with_interval, write_page
from training.console.progress import clock

CONFIGS = ("flip_ppo", "classic_ppo", "casual_ppo", "your_call_mmd")
OPPONENTS = ("random", "heuristic")
TIMED = {"steps": 500_000, "evaluation__opponents": "[]"}


def row(name: str, run: processes.Run) -> list[str]:
    costs = [f"{run.summary['steps'] / 1e6:.2g} M", clock(run.cost.seconds), f"{run.cost.gigabytes:.1f}"]
    return [f"`{name}`", *costs, *(percent_with_interval(run.summary["win_rates"][one]) for one in OPPONENTS)]


def ratios() -> list[list[str]]:
    two, one = (processes.train("flip_ppo", workers=workers, **TIMED).rate for workers in (2, 1))
    alike = {"algorithm": "ppo", "network__kind": "sb3", "workers": 2, "threads": 1}
    ours, theirs = (processes.train("flip_sb3", **settings, **TIMED).rate for settings in (alike, {}))
    starting, importing = processes.start_up()
    pairs = [
        ("decisions a second of `flip_ppo`", two, "with one worker", one),
        ("decisions a second of our PPO, with the network and settings of `flip_sb3`", ours, "SB3's", theirs),
        ("ms to import and deal a game", 1000 * starting, "to import numba and pettingzoo", 1000 * importing),
    ]
    return [[work, f"{a:,.0f}", peer, f"{b:,.0f}", f"**{a / b:.2f}**"] for work, a, peer, b in pairs]


if __name__ == "__main__":
    runs = {name: processes.train(name) for name in CONFIGS}
    (RESULTS / "configs.png").write_bytes(runs["flip_ppo"].plot)
    write_page(
        "configs",
        "What the shipped configs reach",
        "Each row is one run of `python -m training.train NAME`. Its policy plays 20,000 games against each opponent, on deals that played no part in training or tuning, and the intervals are at 95%. The time is the whole command's, with the kernels already compiled. The memory is the peak of the resident set, summed over the workers.",
        markdown_table(
            ["config", "decisions", "minutes", "GB", *(f"against `{one}`" for one in OPPONENTS)],
            [row(name, run) for name, run in runs.items()],
        ),
        "![The win rates of flip_ppo during training](configs.png)",
        "## Costs",
        markdown_table(["work", "figure", "against", "figure", "ratio"], ratios()),
        f"A rate is the median of the updates in {TIMED['steps']:,} decisions, on two cores. The first start on a machine also compiles the game, which takes {processes.first_compilation():.0f} s for `flip`.",
    )
