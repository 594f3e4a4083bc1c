"""One run of one method, and its measurements."""

import time
from pathlib import Path
from typing import Any

import torch

import agents
import training
from training.learning.config import Config
from training.learning.workers import start_learner
from training.runs.launch import load_config
from training.runs.session import own_code

STEPS, RESPONSE_STEPS, GAMES, PEER_GAMES = 3_000_000, 1_000_000, 20_000, 6000
DEALS = 5
"""The seed of the deals. They serve to choose among methods, so no shipped agent is reported on them."""
SYMMETRIC_RECIPE = {
    "games": 1024,
    "rollout": 16_384,
    "minibatch": 2048,
    "discount": 1,
    "optimizer": "adam",
    "learning_rate": 0.003,
    "warmup": 0,
    "lead_in": 0,
    "value_weight": 0.5,
}
BASE = {
    "steps": STEPS,
    "opponents": {"self": 2, "heuristic": 2, "random": 1},
    "network": {"kind": "symmetric"},
    "ppo": SYMMETRIC_RECIPE | {"entropy": 0.02, "final_entropy": 0.004},
}
LOSSES = "benchmarks.methods.losses"
METHODS: dict[str, dict[str, Any]] = {
    "base": {},
    "a critic that sees all hands": {"ppo.extra_loss": f"{LOSSES}:AllHandsCritic"},
    "entropy 0.05 throughout": {"ppo.entropy": 0.05, "ppo.final_entropy": 0.05},
    "entropy 0.1 throughout": {"ppo.entropy": 0.1, "ppo.final_entropy": 0.1},
    "a KL penalty towards a moving average": {"ppo.pull": 0.1, "ppo.pull_rate": 0.05},
    "a head that guesses the other hand": {"ppo.extra_loss": f"{LOSSES}:GuessingHead"},
    "that head, at a tenth of the weight": {"ppo.extra_loss": f"{LOSSES}:LightGuessingHead"},
    "the last 8 events as input": {
        "network.kind": "benchmarks.methods.history:Network",
        "network.encoder": "benchmarks.methods.history:encode",
    },
    "opponents: self alone": {"opponents": {"self": 1}},
    "opponents: mostly self and snapshots": {
        "opponents": {"self": 5, "snapshots": 2, "heuristic": 2, "random": 1},
        "snapshots": {"every": 300_000, "keep": 2},
    },
}


def _trained(learner: Any) -> agents.Agent:
    while learner.steps < learner.config.steps:
        learner.advance()
    return learner.policy


def _response(config: Config, weights: Path) -> agents.Agent:
    """It starts as a copy of its target, which finds more in few steps than a new network does."""
    settings = {"steps": RESPONSE_STEPS, "opponents": {"snapshots": 1}, "network.weights": str(weights)}
    settings |= {"snapshots": {"keep": 1, "every": 10**15}, "seed": config.seed + 100}
    settings |= {"ppo.entropy": 0.01, "ppo.final_entropy": 0.002, "ppo.learning_rate": 2e-3}
    learner: Any = start_learner(load_config(config, settings | {"ppo.extra_loss": None})[0])
    learner.rollouts.opponents.snapshots[0].temperature = 0
    return _trained(learner)


def run(method: str, game: str, seed: int, folder: Path) -> dict[str, Any]:
    """The peer is the base's network of the same seed, which must be in the folder already."""
    torch.set_num_threads(1)
    config = load_config({**BASE, "game": game, "seed": seed}, METHODS[method])[0]
    learner, started = start_learner(config), time.process_time()
    _trained(learner)
    row: dict[str, Any] = {"game": game, "method": method, "seed": seed}
    row["seconds"] = round(time.process_time() - started, 1)
    weights = folder / f"{game}-{list(METHODS).index(method)}-{seed}.safetensors"
    learner.policy.save(weights)
    policy = agents.load(weights, **own_code(config))
    pairings = {
        "random": (policy, "random", GAMES),
        "heuristic": (policy, "heuristic", GAMES),
        "base": (policy, folder / f"{game}-0-{seed}.safetensors", PEER_GAMES),
        "response": (_response(config, weights), policy, PEER_GAMES),
    }
    for name, (agent, opponent, games) in pairings.items():
        row[name] = round(training.win_rate(agent, opponent, game, games, DEALS).win_rate, 4)
    return row
