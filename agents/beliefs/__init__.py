"""Beliefs: small networks that say how much likelier than in an even deal each hidden card is.

Each family of games has a file of clues. The shipped weights are in `v1/`, and never change, since
`search` plays by them. `training/learning/beliefs.py` has the same network in torch, and trains it.
"""

import functools
import importlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from agents.networks import weights
from agents.networks.matrices import TILE_WIDTH, add_picked, aligned, dot, product, rectify
from agents.networks.weights import BELIEF, FirstLayer, Inputs
from uno_env import Game, View
from uno_env.core.kernels import array_entry_point
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError

CLUES = {"uno": "agents.beliefs.uno", "your_call": "agents.beliefs.your_call"}
FOLDER = Path(__file__).parent / "v1"
WIDTH = 2 * TILE_WIDTH
WIDEST_LOGIT = 7.0
"""Players surprise, so no card that the rules allow is taken for impossible."""
GAMES_AT_ONCE = 64


class Layers(NamedTuple):
    """Each matrix is (inputs, outputs), but for `ages`, which has a row for each."""

    hand: Any
    hand_to_face: Any
    face: Any
    deeper: Any
    ages: Any


def clues_of(game: Game) -> Any:
    """The module with `layouts` and `clues` for this game."""
    return importlib.import_module(CLUES[game.family])


@functools.lru_cache(maxsize=128)
def shapes(game: Game) -> Layers:
    (face, hand), (_, ages, _) = clues_of(game).layouts(game), game.odds_shape
    return Layers(
        (hand.size, WIDTH), (WIDTH, WIDTH), (face.size, WIDTH), (WIDTH, TILE_WIDTH), (ages, TILE_WIDTH)
    )


def named_inputs(game: Game) -> Inputs:
    face, hand = clues_of(game).layouts(game)
    return {f"{BELIEF}face": FirstLayer(face, axis=0), f"{BELIEF}hand": FirstLayer(hand, axis=0)}


class BeliefNetwork:
    """Call it on a view for the odds that `view.deal` takes. It reads any table of its family and deck."""

    def __init__(self, layers: Layers) -> None:
        self.layers = Layers._make(map(aligned, layers))

    def __call__(self, view: View) -> Array:
        if self.layers.face.shape != shapes(view.game).face:
            raise InputError(
                f"this belief was learnt for another game or deck, and cannot read {view.game!r}"
            )
        if len(view) > GAMES_AT_ONCE:  # the clues are large
            parts = np.array_split(np.arange(len(view)), -(-len(view) // GAMES_AT_ONCE))
            return np.concatenate([self(view.select(places)) for places in parts])
        odds = np.empty((len(view), *view.game.odds_shape), np.float32)
        of_faces, of_hands = clues_of(view.game).clues(view)
        _write_odds(self.layers, of_faces, of_hands, odds)
        return odds

    def tensors(self) -> dict[str, Array]:
        return {BELIEF + name: layer for name, layer in self.layers._asdict().items()}


@array_entry_point
def _write_odds(layers: Layers, of_faces: Array, of_hands: Array, odds: Array) -> None:
    games, others, ages, faces = odds.shape
    for i in range(games):
        hands = product(of_hands[i], layers.hand)
        rectify(hands)
        for_faces = product(hands, layers.hand_to_face)
        for other in range(others):
            codes = product(of_faces[i, other], layers.face)
            add_picked(codes, for_faces, np.full(faces, other))
            rectify(codes)
            codes = product(codes, layers.deeper)
            rectify(codes)
            for age in range(ages):
                for face in range(faces):
                    logit = dot(codes[face], layers.ages[age])
                    odds[i, other, age, face] = np.exp(min(max(logit, -WIDEST_LOGIT), WIDEST_LOGIT))


def read_belief(path: Path, game: Game) -> BeliefNetwork | None:
    """The one in a weights file for this game, if it has one."""
    if not named_inputs(game).keys() & weights.describe(path).inputs.keys():
        return None
    tensors = weights.read_tensors(path, named_inputs(game), BELIEF)
    weights.check_fit({BELIEF + name: shape for name, shape in shapes(game)._asdict().items()}, tensors)
    return BeliefNetwork(Layers(*(tensors[BELIEF + name] for name in Layers._fields)))


def shipped_file(game: Game) -> Path:
    return FOLDER / f"{'classic' if game.name == 'casual' else game.name}.safetensors"


@functools.lru_cache(maxsize=128)
def shipped_belief(game: Game) -> BeliefNetwork | None:
    """None for a deck of Your Call's other than the usual one."""
    trained_for = weights.describe(shipped_file(game)).load_game()
    if game.family == "your_call" and game.options["deck"] != trained_for.options["deck"]:
        return None
    return read_belief(shipped_file(game), trained_for)
