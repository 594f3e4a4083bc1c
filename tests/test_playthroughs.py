"""Recorded games catch any change of rules, shuffles, action numbers, observations or scripted play.

They are never recorded again. `python -m tests.test_playthroughs` records the cases that have no file yet.
"""

import json
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

import agents
import uno_env
from tests.commands import ENVIRONMENT
from tests.tables import HOUSE_RULES

FOLDER = Path(__file__).parent / "playthroughs"
CASES = {
    "classic": ("classic", {}),
    "casual_match": (
        "casual",
        {"players": 3, "target_score": 150, "reward": "points", "draw_until_playable": True},
    ),
    "flip": ("flip", {}),
    "flip_teams": ("flip", {"players": 4, "teams": True, **HOUSE_RULES}),
    "your_call": ("your_call", {"players": 3, "rounds": 2}),
}


def playthrough(case):
    """A line for each move: the seat, the move, its action, and a checksum of all that every seat could see."""
    name, options = CASES[case]
    env, players = uno_env.env(name, **options), [agents.load("heuristic-v0"), agents.load("random-v0")]
    env.reset(seed=2)
    lines = [json.dumps(env.position()["hands"])]
    while moves := env.legal_moves():
        seat = int(env.view().seat[0])
        seen = [env.observe(agent)["observation"] for agent in env.agents]
        checksum = zlib.crc32(b"".join(array.tobytes() for array in [*seen, env.state(), env.view().history]))
        action = players[seat % 2].choose(env)
        lines.append(
            f"{seat} {next(move for move in moves if moves[move] == action)} ({action} of {len(moves)}) {checksum:08x}"
        )
        env.step(action)
    return [
        *lines,
        json.dumps([env.position()["scores"], [round(reward, 4) for reward in env.rewards.values()]]),
    ]


@pytest.mark.parametrize("case", CASES)
def test_a_recorded_game_plays_the_same(case):
    assert playthrough(case) == (FOLDER / f"{case}.txt").read_text().splitlines()


@pytest.mark.parametrize(
    "cases", [["flip"], pytest.param(list(CASES), marks=pytest.mark.slow)], ids=["one", "all"]
)
def test_the_same_games_are_played_with_the_jit_off(cases):
    code = f"from tests.test_playthroughs import *\nfor case in {cases}: test_a_recorded_game_plays_the_same(case)"
    subprocess.run([sys.executable, "-c", code], env=ENVIRONMENT | {"NUMBA_DISABLE_JIT": "1"}, check=True)


if __name__ == "__main__":
    for case in (case for case in CASES if not (FOLDER / f"{case}.txt").exists()):
        (FOLDER / f"{case}.txt").write_text("\n".join(playthrough(case)) + "\n")
