"""A user's mistake is a line with status 2, and anything else keeps its traceback."""

import json

import pytest

from tests.commands import TINY, assert_refused, run

CODE = """
import numpy as np, torch

def shapes(_):
    return np.zeros(2) + np.zeros(3)

def file(_):
    open("no such file")

class Net(torch.nn.Linear):
    def __init__(self, game, fail=False):
        super().__init__(1, 1)
        if fail:
            shapes(game)

    def forward(self, observation, action_mask):
        return shapes(observation)
"""


@pytest.fixture
def train(tmp_path):
    (tmp_path / "own.py").write_text(CODE)

    def train(*flags, **settings):
        (tmp_path / "config.json").write_text(json.dumps(TINY | settings))
        return run("train", "config.json", *flags, cwd=tmp_path)

    return train


@pytest.mark.parametrize(
    "settings",
    [
        {"shaping": "own.py:shapes"},
        {"shaping": "own.py:file"},
        {"network": {"kind": "mlp", "encoder": "own.py:shapes"}},
        {"network": {"kind": "own.py:Net"}},
        {"network": {"kind": "own.py:Net", "parameters": {"fail": True}}},
        {"opponents": {"own.py:shapes": 1}},
    ],
    ids=str,
)
def test_an_error_in_the_users_own_code_keeps_its_traceback(train, settings):
    done = train(**settings)
    assert done.returncode != 0 and "Traceback" in done.stderr and 'own.py", line' in done.stderr


def test_a_wrong_parameter_or_folder_is_a_line(train):
    assert_refused(
        train(network={"kind": "own.py:Net", "parameters": {"fial": True}}), "network.kind", "fial"
    )
    assert_refused(train("--out", "own.py/run"), "own.py/run")
