"""A built-in agent plays, until it is retired, as it did when its version was named.

`python -m tests.frozen.test_agents` records the versions that have no file yet.
"""

import hashlib
import json
from pathlib import Path

import pytest

import agents
import uno_env
from agents.names import BUILT_IN
from tests.tables import HOUSE_RULES
from uno_env.replays.records import decisions, new_record, result_of

FOLDER = Path(__file__).parent / "agents"
VARIANTS = [
    *(uno_env.load_game(name, players=players) for name in ("classic", "flip") for players in (2, 4)),
    uno_env.load_game("casual", players=4, teams=True, **HOUSE_RULES),
    *(uno_env.load_game("your_call", players=players) for players in (2, 4)),
]


def record(version, game):
    env, moves = uno_env.env(game), []
    players = [agents.load(version), *[agents.load("random-v0")] * (game.players - 1)]
    env.reset(seed=3)
    while legal := env.view().move_names():
        moves.append(legal[action := players[env.view().seat[0]].choose(env)])
        env.step(action)
    names = [player.version for player in players]
    return new_record(game, 3, 0, 0, moves, agents=names, result=result_of(env))


@pytest.mark.parametrize("version", BUILT_IN)
def test_it_makes_the_recorded_moves(version):
    agent, asked = agents.load(version), 0
    for recorded in uno_env.read_records(FOLDER / f"{version}.jsonl"):
        for env, action in decisions(recorded):
            if action is not None and env.agent_selection == "player_0":
                asked += 1
                if (chosen := agent.choose(env)) != action:
                    # Another processor may round a network's tie the other way.
                    probabilities = agent.assess(env.view()).probabilities[0]
                    assert probabilities[action] == pytest.approx(probabilities[chosen], abs=1e-5)
    assert asked > 20


def test_the_shipped_weights_never_change():
    for line in (FOLDER / "weights.sha256").read_text().splitlines():
        digest, name = line.split()
        assert (
            hashlib.sha256((Path(agents.__file__).parent / "pretrained" / name).read_bytes()).hexdigest()
            == digest
        )


if __name__ == "__main__":
    for version in (version for version in BUILT_IN if not (FOLDER / f"{version}.jsonl").exists()):
        lines = []
        for game in VARIANTS:
            try:
                agents.load(version).check(game)
            except ValueError:
                continue
            lines.append(json.dumps(record(version, game)) + "\n")
        (FOLDER / f"{version}.jsonl").write_text("".join(lines))
