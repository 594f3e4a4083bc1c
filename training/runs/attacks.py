"""Several attacks on one agent. No single one finds every weakness."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import agents
import uno_env
from agents import names
from agents.networks import weights
from agents.networks.base import is_sized_by_a_config
from agents.pretrained import LATEST, file_for
from agents.search.compiled import compiled_players
from training.console.progress import Progress
from training.evaluation.duplicate import seat_games
from training.evaluation.win_rates import WinRate, win_rate
from training.learning.defaults import RESPONSE
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError, whole_number

STEPS, GAMES, FEWEST_GAMES = 4_000_000, 20_000, 10
BUILT_IN = ("random", "heuristic", "pretrained")
"""Each attacks in the games that it can play."""
FROM_SCRATCH, FINE_TUNED, ITSELF, SEARCH = "from scratch", "fine-tuned", "itself", "search"
SEARCH_WORLDS = 32
SEATED_SEARCH, COMPILED_SEARCH = (300, 1 / 3), (36, 1 / 10)
"""How many of the `steps` a searched decision counts for, and the share of its games that it plays first."""
SAMPLE_GAMES, LONG_GAME = 32, 3
"""So many games tell the usual length, and search gives up on one that has lasted so many times that."""
SHARED_SETTINGS = ("workers", "threads", "device", "precision", "evaluation")
"""The user's other settings describe the response from scratch alone."""
GENTLY = {"ppo.learning_rate": 0.001, "ppo.entropy": 0.02, "ppo.final_entropy": 0.005, "ppo.warmup": 300_000}


@dataclass(frozen=True)
class Exploit:
    agent: agents.Agent
    """The response from scratch."""
    folder: Path
    """Its run folder, which holds the fine-tuned response's as `fine_tuned`."""
    attacks: dict[str, WinRate]
    """Every attack's win rate, on the deals by which the strongest was chosen."""
    strongest: str
    """The attack whose win rate is highest, when that is moved halfway to its lower bound."""
    worst: WinRate
    """Its win rate on other deals. The truly best response wins at least `low`, at 97.5%."""

    @property
    def win_rate(self) -> WinRate:
        """The same as `worst`."""
        return self.worst


class Attack(NamedTuple):
    agent: agents.Agent
    games: int
    """How many can be afforded."""
    first_games: int
    """How many it plays before the strongest is chosen."""


class Impatient(agents.Agent):
    """A search that leaves long games to its base. One of those can take longer than all the others."""

    def __init__(self, searcher: agents.Agent, base: agents.Agent, events: float) -> None:
        super().__init__()
        self.searcher, self.base, self.events = searcher, base, events
        self.reads_events = searcher.reads_events

    def act(self, view: uno_env.View) -> Array:
        actions, is_long = np.zeros(len(view), np.int64), view.history_count > self.events
        for agent, own in ((self.searcher, ~is_long), (self.base, is_long)):
            if own.any():
                actions[own] = agent.act(view.select(np.flatnonzero(own)))
        return actions


def exploit(
    agent: str | os.PathLike[str],
    game: str | uno_env.Game | None = None,
    *,
    steps: int = STEPS,
    games: int = GAMES,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    out: str | os.PathLike[str] | None = None,
    progress: bool = True,
    **options: Any,
) -> Exploit:
    """Attack copies of the named `agent` from one seat or team. `settings` are those of a config.

    Without a `game`, it is the agent's own, or else classic.
    """
    if not isinstance(agent, str | os.PathLike):
        raise InputError("name the agent, as in bot.py:choose, so that the run can be repeated and resumed")
    name, steps = os.fspath(agent), whole_number("steps", steps, 1)
    target = agents.load(name)
    game = uno_env.load_game(game or target.game or "classic", **options)
    target.check(game)
    settings = dict(settings or {})
    config = {
        "game": {"name": game.id, **game.options},
        "steps": steps,
        "seed": seed,
        "opponents": {name: 1},
        "network": {"belief": False},
        "ppo": RESPONSE,
        "evaluation": {"opponents": [name], "every": max(steps // 4, 1), "games": 1000, "final_games": games},
    }
    from training.runs import launch  # it brings torch

    first = launch.start(config, out, settings, None, progress)
    game, evaluation = first.config.load_game(), first.config.evaluation
    runs, fewer = {FROM_SCRATCH: first}, max(evaluation.final_games // 5, 1)
    if start := _starting_weights(name, game):
        own = {key: value for key, value in settings.items() if key.split(".")[0] in SHARED_SETTINGS}
        own |= GENTLY | {"network.weights": str(start), "steps": max(steps // 4, 1)}
        own |= {"network.twins": False, "evaluation.every": steps, "evaluation.final_games": fewer}
        runs[FINE_TUNED] = launch.start(config, first.folder / "fine_tuned", own, None, progress)

    attackers = {label: run.agent for label, run in runs.items()} | {ITSELF: agents.load(name, seed)}
    attackers |= {label: one for label in BUILT_IN if (one := agents.load(label, seed)).plays(game)}
    attacks = {
        label: Attack(attacker, evaluation.final_games, fewer) for label, attacker in attackers.items()
    }
    rates = {
        label: WinRate.from_summary(run.summary["win_rates"][names.label_in(name)])
        for label, run in runs.items()
    }
    untried = [label for label in attacks if label not in rates]
    title = f"Trying other attacks on {names.parse(name).label}"
    # The other two are search, and the strongest on fresh deals.
    with Progress(title, len(untried) + 2, "attacks", show=progress) as bar:

        def measured(attack: Attack, most: int, deals: int) -> WinRate:
            rate = win_rate(attack.agent, name, game, min(attack.games, most), deals)
            bar.update(bar.done + 1)
            return rate

        for label in untried:
            if label != ITSELF and names.parse(label).fingerprint() == names.parse(name).fingerprint():
                rates[label] = rates[ITSELF]  # it would play the very same games
                bar.update(bar.done + 1)
            else:
                rates[label] = measured(attacks[label], fewer, evaluation.final_seed)
        base = max(
            (label for label in rates if attackers[label].assess),
            key=lambda label: rates[label].win_rate,
        )
        attacks[SEARCH] = _search(attackers[base], name, game, steps, seed)
        rates[SEARCH] = measured(
            attacks[SEARCH], min(fewer, attacks[SEARCH].first_games), evaluation.final_seed
        )
        strongest = max(rates, key=lambda label: _promise(rates[label]))
        fresh = max(evaluation.seed, evaluation.final_seed) + 1
        worst = measured(attacks[strongest], evaluation.final_games, fresh)
    return Exploit(first.agent, first.folder, rates, strongest, worst)


def _promise(rate: WinRate) -> tuple[bool, float]:
    """Two games that were both won would outrank an even match of thousands."""
    return rate.games >= FEWEST_GAMES, (rate.win_rate + rate.low) / 2


def _starting_weights(name: str, game: uno_env.Game) -> Path | None:
    """The agent's own, if they are of a network that our PPO builds, or else any shipped ones that fit."""
    spec = names.parse(name)
    if own := spec.weights:
        described = weights.describe(own)
        if is_sized_by_a_config(described.architecture) and not described.encoder:
            return own
    try:
        return file_for(game, spec.pretrained or LATEST, any_rules=True)
    except InputError:
        return None


def _search(base: agents.Agent, name: str, game: uno_env.Game, steps: int, seed: int) -> Attack:
    """It gets about the time of `steps`, so the longer the games, the fewer it plays."""
    target = agents.load(name, seed)
    seating = seat_games(game, [base, target], seed, np.arange(SAMPLE_GAMES))
    seating.play()
    decisions = max(seating.batch.statistics()[0].mean() / game.players, 1)
    searcher = agents.load("search", seed, base=base, opponent=target, worlds=SEARCH_WORLDS)
    attacker = Impatient(searcher, base, LONG_GAME * seating.batch.view().history_count.mean())
    cost, first_share = COMPILED_SEARCH if compiled_players([base, target], game) else SEATED_SEARCH
    games = max(round(steps / cost / decisions), 1)
    return Attack(attacker, games, math.ceil(first_share * games))
