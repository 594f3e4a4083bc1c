"""Makes the beliefs that ship with `pretrained-v1`: `python -m benchmarks.shipped_beliefs [GAME...]`."""

import sys
from collections.abc import Iterator

import numpy as np
import torch

import agents
import uno_env
from agents import beliefs
from agents.networks import weights
from agents.pretrained import files_of
from training.learning import variety
from training.learning.beliefs import train_belief
from uno_env.inputs import formats

VERSION, SEED = "pretrained-v1", 1
HANDS = {"classic": 1_200_000, "flip": 400_000, "your_call": 400_000}
PRESETS = {
    "classic": ["classic", "classic", "classic", "casual"],
    "flip": ["flip"],
    "your_call": ["your_call"],
}
USUAL = 0.6
"""The share of the tables that have a preset's own rules. The others are drawn as in the policy's training."""


def tables(name: str) -> Iterator[uno_env.Game]:
    rng, trained = np.random.default_rng(SEED), weights.describe(files_of(VERSION)[name])
    while True:
        if rng.random() < USUAL:
            yield uno_env.load_game(str(rng.choice(PRESETS[name])), players=int(rng.choice([2, 2, 3, 4, 4])))
        else:
            yield variety.draw(trained.load_game(), trained.vary, rng)


def make(name: str) -> None:
    game = uno_env.load_game(name)
    belief = train_belief(agents.load(VERSION), tables(name), HANDS[name], None, SEED)
    description = weights.Description(
        format=formats.WEIGHTS.newest,
        game=game.id,
        options=game.options,
        architecture={"kind": "belief"},
        inputs={matrix: list(layer.inputs) for matrix, layer in beliefs.named_inputs(game).items()},
        temperature=0,
    )
    beliefs.shipped_file(game).write_bytes(weights.to_bytes(belief.tensors(), description))


if __name__ == "__main__":
    torch.set_num_threads(1)
    for name in sys.argv[1:] or HANDS:
        make(name)
