"""Trains a belief on the hidden hands of games between a policy and a wide mix of other players."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

import agents
import uno_env
from agents import beliefs
from agents.beliefs import BeliefNetwork, Layers
from agents.sampling import sample
from training.learning import variety
from training.learning.config import Config
from training.learning.policies import training_seed
from uno_env.core.loop import HiddenCards
from uno_env.core.structs import Array

MIX = {"policy": 0.68, "heuristic": 0.11, "random": 0.07, "erratic": 0.05, "quirky": 0.08, "uniform": 0.01}
"""Each player's share of the seats."""
ALIKE = 0.5
"""The share of the games in which all seats have the same player."""
GAMES, MOST_MOVES, MOVES_FOR_A_HAND = 128, 500, 6
WITHOUT_HISTORY = 0.08
"""The share of the decisions that are learnt as a written position has them."""
HANDS_AT_ONCE, MINIBATCH = 40_000, 256
BLUFF_WEIGHT = 8
NEW_RATE, TUNING_RATE = 0.01, 0.001
KINDS_WITH_A_BELIEF = ("cards", "lines")
STEPS_FOR_A_HAND = 600
"""A run's belief learns from one hand for so many of its steps, which takes a few percent of its time."""


class Erratic(agents.Agent):
    """It plays as another does, but slips now and then."""

    reads_events = False

    def __init__(self, usual: agents.Agent, slips: float, rng: np.random.Generator) -> None:
        self.usual, self.slips, self.rng, self.random = usual, slips, rng, agents.load("random-v0")

    def act(self, view: uno_env.View) -> Array:
        return np.where(self.rng.random(len(view)) < self.slips, self.random.act(view), self.usual.act(view))


class Quirky(agents.Agent):
    """It has fixed likes, drawn at random, among the moves and their kinds. It mostly plays a card."""

    reads_events = False

    def __init__(self, game: uno_env.Game, rng: np.random.Generator) -> None:
        _, kinds = np.unique([game.kind_of_move(name) for name in game.namings[0]], return_inverse=True)
        self.likes = (
            2 * rng.normal(size=len(kinds))[kinds] + rng.normal(size=len(kinds)) + 6 * game.play_actions
        )

    def act(self, view: uno_env.View) -> Array:
        return sample(np.tile(self.likes, (len(view), 1)), view.action_mask, view.random_keys(0), 1)[0]


class Examples(NamedTuple):
    """Hands that have hidden cards, and those cards in the same order."""

    of_faces: Array
    of_hands: Array
    counts: Array
    age: Array
    face: Array
    copies: Array

    @classmethod
    def of(cls, view: uno_env.View, hidden: HiddenCards) -> "Examples":
        hands, counts = np.unique(hidden.hand, return_counts=True)
        clues = (part.reshape(-1, *part.shape[2:])[hands] for part in beliefs.clues_of(view.game).clues(view))
        of_faces, of_hands = (torch.from_numpy(part).half().numpy() for part in clues)  # numpy's cast is slow
        order = hidden.hand.argsort(kind="stable")
        return cls(of_faces, of_hands, counts, hidden.age[order], hidden.face[order], hidden.copies[order])

    def minibatches(self, rng: np.random.Generator) -> Iterator["Examples"]:
        ends = self.counts.cumsum()
        for hands in np.array_split(rng.permutation(len(ends)), -(-len(ends) // MINIBATCH)):
            counts = self.counts[hands]
            cards = (ends[hands] - counts.cumsum()).repeat(counts) + np.arange(counts.sum())
            of_cards = self.age[cards], self.face[cards], self.copies[cards]
            yield Examples(self.of_faces[hands], self.of_hands[hands], counts, *of_cards)


def examples_of(
    policy: agents.Agent, game: uno_env.Game, games: int, rng: np.random.Generator
) -> Iterator[Examples]:
    """From some of the decisions of so many games."""
    seed, script = int(rng.integers(2**40, 2**62)), agents.load("heuristic-v0")
    players = {
        "policy": policy,
        "heuristic": script,
        "random": agents.load("random-v0"),
        "erratic": Erratic(script, rng.uniform(0.1, 0.5), rng),
        "quirky": Quirky(game, rng),
        "uniform": agents.load("uniform-v0"),
    }
    plan = rng.choice(len(MIX), (games, game.players), p=list(MIX.values()))
    batch = uno_env.batch(game, games, seed=seed, autoreset=False, skip_forced=True)
    seating = uno_env.Seating(batch, [players[name] for name in MIX])
    seating.reset(np.where(rng.random((games, 1)) < ALIKE, plan[:, :1], plan))
    among_copies = (seating.plan == list(MIX).index("policy")).all(axis=1)
    challenge = np.array(game.action_names) == "challenge"
    for _ in range(MOST_MOVES):
        if len(rows := np.flatnonzero(seating.running)) <= games // 8:
            break
        # Every wild draw among copies of the policy is learnt from. They are rare, and this also makes the
        # belief judge a seat by the policy's bluffs until that seat has played otherwise.
        is_telling = batch.view(rows).action_mask[:, challenge].any(axis=1) & among_copies[rows]
        chances = np.where(is_telling, 1, 1 / (MOVES_FOR_A_HAND * (game.players - 1)))
        if len(rows := rows[rng.random(len(rows)) < chances]):
            view = batch.view(rows)
            view.history[rng.random(len(rows)) < WITHOUT_HISTORY] = 0
            yield Examples.of(view, batch.hidden_cards(rows))
        seating.step()


def logits_of(layers: Layers, of_faces: Tensor, of_hands: Tensor) -> Tensor:
    """(hands, ages, faces): the logarithms of a `BeliefNetwork`'s odds, before those are clipped."""
    for_faces = (of_hands @ layers.hand).relu() @ layers.hand_to_face
    codes = ((of_faces @ layers.face + for_faces[:, None]).relu() @ layers.deeper).relu()
    return (codes @ layers.ages.T).transpose(1, 2)


def loss_of(layers: Layers, game: uno_env.Game, examples: Examples) -> Tensor:
    """The cross-entropy of each hidden card's face, and that of whether a wild draw is a bluff.

    Odds that fit only the count of a colour overstate bluffs: most hands have none of it, and a few several.
    """
    of_faces, of_hands, counts, age, face, copies = map(torch.from_numpy, examples)
    hand, layout = torch.repeat_interleave(counts), beliefs.clues_of(game).layouts(game)[0]
    logits = logits_of(layers, of_faces.float(), of_hands.float())[hand, age] + copies.clamp(min=1e-9).log()
    loss = torch.nn.functional.cross_entropy(logits, face, reduction="sum")
    if "proves_bluff" in layout:
        proves = of_faces[..., layout["proves_bluff"].start].float()[hand]
        innocent = (logits.softmax(1) * (1 - proves)).sum(1).clamp(1e-6, 1).log()
        all_innocent = torch.zeros(len(counts)).index_add(0, hand, innocent).clamp(max=-1e-6)
        is_bluff = torch.zeros(len(counts)).index_add(0, hand, proves.gather(1, face[:, None])[:, 0]) > 0
        loss -= BLUFF_WEIGHT * torch.where(is_bluff, (-all_innocent.expm1()).log(), all_innocent).sum()
    return loss / len(counts)


def train_belief(
    policy: agents.Agent, games: Iterator[uno_env.Game], hands: int, start: BeliefNetwork | None, seed: int
) -> BeliefNetwork:
    """Learn from so many `hands`, once each, at the tables that `games` yields."""
    rng, game = np.random.default_rng(seed), next(games)
    first = start.layers if start else _new_layers(game, rng)
    layers = Layers(*(torch.tensor(layer, dtype=torch.float32, requires_grad=True) for layer in first))
    optimizer, learnt = torch.optim.Adam(layers, betas=(0.9, 0.99)), 0
    while learnt < hands and (examples := _collected(policy, games, min(hands - learnt, HANDS_AT_ONCE), rng)):
        for minibatch in examples.minibatches(rng):
            optimizer.param_groups[0]["lr"] = (TUNING_RATE if start else NEW_RATE) * max(
                1 - learnt / hands, 0
            )
            optimizer.zero_grad()
            loss_of(layers, game, minibatch).backward()
            torch.nn.utils.clip_grad_norm_(layers, 1)
            optimizer.step()
            learnt += len(minibatch.counts)
    return BeliefNetwork(Layers(*(layer.detach().numpy() for layer in layers)))


def belief_of_run(policy: agents.Agent, config: Config, steps: int) -> BeliefNetwork | None:
    """It starts from the shipped one, if that reads the deck. A run too short for a minibatch keeps it."""
    game = config.load_game()
    seed = training_seed(config, config.workers + 1)
    hands = steps // STEPS_FOR_A_HAND
    rng, start = np.random.default_rng(seed), beliefs.shipped_belief(game)
    games = (variety.draw(game, config.vary, rng) for _ in itertools.count())
    return train_belief(policy, games, hands, start, seed) if hands >= MINIBATCH else start


def _new_layers(game: uno_env.Game, rng: np.random.Generator) -> Layers:
    """Its odds are all 1."""
    *hidden, ages = beliefs.shapes(game)
    matrices: list[Any] = [rng.normal(size=shape) * (2 / shape[0]) ** 0.5 for shape in hidden]
    return Layers._make([*matrices, np.zeros(ages)])


def _collected(
    policy: agents.Agent, games: Iterator[uno_env.Game], hands: int, rng: np.random.Generator
) -> Examples | None:
    """None if the games hide nothing, as Your Call does when every card is picked."""
    parts, count = [], 0
    while count < hands:
        before = count
        for part in examples_of(policy, next(games), min(hands // 32 + 8, GAMES), rng):
            parts.append(part)
            if (count := count + len(part.counts)) >= hands:
                break
        if count == before:
            break
    return Examples(*map(np.concatenate, zip(*parts, strict=True))) if count else None
