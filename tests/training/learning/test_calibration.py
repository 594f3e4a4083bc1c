import numpy as np
import pytest

import agents
import uno_env
from agents.pretrained import files_of
from tests.commands import TINY
from training.learning.config import Config
from training.runs.calibration import calibrate
from training.train import train

GAME = {"name": "classic", "hand_size": 3}


@pytest.mark.slow
def test_it_mends_a_hopeful_value_and_leaves_the_moves():
    agent, batch = agents.load(files_of()["classic"]), uno_env.batch("classic", 2000, hand_size=3)
    batch.reset()
    agent.network.table_to_value.data += 0.05
    before = agent.assess(batch.view())
    calibrate(agent, Config(game=GAME, network={"calibration": 2000}))
    after = agent.assess(batch.view())
    assert before.value.mean() > 0.3 and abs(after.value.mean()) < 0.1
    assert np.array_equal(before.probabilities, after.probabilities)


def test_a_run_saves_the_fitted_value(tmp_path):
    config = TINY | {"game": GAME | {"must_play": True}, "steps": 1}
    plain, fitted = (
        agents.load(
            train(
                config, tmp_path / str(games), settings={"network.calibration": games}, progress=False
            ).folder
        )
        for games in (0, 50)
    )
    theirs = fitted.network.state_dict()
    assert [name for name, own in plain.network.state_dict().items() if not own.equal(theirs[name])] == [
        "table_to_value"
    ]


def test_it_is_for_cards_alone(tmp_path):
    with pytest.raises(uno_env.InputError, match="network.calibration: is for `cards`"):
        train(TINY, tmp_path, settings={"network.calibration": 10, "network.kind": "mlp"})
