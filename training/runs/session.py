"""Drives a learner from its first update to `summary.json`: evaluations, metrics and checkpoints."""

import dataclasses
import json
import math
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from numba.core.event import install_timer

import agents
import uno_env
from agents.bots.files import POLICY_FILE
from agents.names import label_in, load_player
from agents.networks import NetworkAgent, base
from training.console.commands import resume_command, stopped
from training.console.progress import Progress, per_second, say
from training.console.signals import StopRequests
from training.evaluation.exact import exact
from training.evaluation.win_rates import WinRate, win_rate
from training.learning.base import Learner, learner_of
from training.learning.beliefs import KINDS_WITH_A_BELIEF, belief_of_run
from training.learning.checkpoints import Checkpoints
from training.learning.config import Config
from training.learning.measures import numbers_in
from training.learning.workers import Leader, local_count
from training.outputs.folder import (
    BEST_FILE,
    CONFIG_FILE,
    SUMMARY_FILE,
    keep_copies,
    store_settings,
    versions,
    write_json,
)
from training.runs.calibration import calibrate
from training.runs.metrics import EXACT_METRICS, METRICS_FILE, Metrics, Row, is_reserved, plot_win_rates
from uno_env.inputs import formats
from uno_env.inputs.checks import InputError
from uno_env.inputs.files import write_atomically

LOGGED_ROWS = 500
"""About this many rows are logged at most, besides the evaluations."""

Callback = Callable[[Row, NetworkAgent], bool | Mapping[str, Any] | None]


@dataclasses.dataclass(frozen=True)
class TrainingResult:
    agent: agents.Agent
    """The saved policy, as `agents.load` plays it."""
    metrics: list[Row] = dataclasses.field(repr=False)
    """The rows of `metrics.csv`."""
    summary: dict[str, Any]
    """What `summary.json` holds."""
    folder: Path
    config: Config = dataclasses.field(repr=False)


class Pairing(NamedTuple):
    opponent: agents.Agent
    game: uno_env.Game


def own_code(config: Config) -> dict[str, Any]:
    """What `agents.load` must be told, to load this config's policy."""
    network = config.network
    return base.own_code({"kind": network.kind}, network.encoder or network.features)


class Session:
    def __init__(
        self, config: Config, folder: Path, learner: Learner | Leader, saved: dict[str, Any] | None
    ) -> None:
        self.config, self.folder, self.learner = config, folder, learner
        self.kind, self.game = learner_of(config), config.load_game()
        self.checkpoints = Checkpoints(folder, config.checkpoints.keep)
        opponents = {label_in(name): load_player(name, 0) for name in config.evaluation.opponents}
        self.pairings = {
            name if game == self.game else f"{name}@{game!r}": Pairing(opponent, game)
            for game in config.evaluation_games()
            for name, opponent in opponents.items()
        }
        self._code_versions: dict[str, list[dict[str, Any]]] = saved["code_versions"] if saved else {}
        """For each of the user's files that the config names: its fingerprints, and the steps of each."""
        self._fingerprints = config.fingerprints()
        self.best: float = -1
        self._seconds_before = self._learning_seconds = 0.0
        if saved:
            learner.load_state_dict(saved["learner"])
            if learner.steps != saved["steps"]:
                raise InputError(
                    f"the `load_state_dict` of {config.algorithm} must call `super()`, for `steps`"
                )
            self.best, self._seconds_before = saved["best"], saved["seconds"]
            self._learning_seconds = saved["learning_seconds"]
        self.metrics = Metrics(
            folder, self.kind.metrics, list(self.pairings), saved["metrics"] if saved else {}
        )
        self._note_changed_code()
        self._started = self._saved_at = time.perf_counter()
        self._resumed_at: int | None = learner.steps

    @property
    def seconds(self) -> float:
        return self._seconds_before + time.perf_counter() - self._started

    def run(self, callback: Callback | None, show: bool) -> TrainingResult:
        config, learner, requests = self.config, self.learner, StopRequests()
        title = f"Training {self.game!r} with {config.algorithm} in {self.folder}"
        with (
            requests.noted(),
            Progress(title, config.steps, "decisions", learner.steps, show) as progress,
        ):
            if not self.metrics.rows:
                self._write_checkpoint()  # so that no folder has outputs without one
                self._take_over()
                self._log({"steps": 0, "learning_seconds": 0} | self._evaluate(progress))
                self._save()
            going_on = learner.steps < config.steps
            while going_on:
                going_on = self._update(progress, callback) and learner.steps < config.steps
                overdue = time.perf_counter() - self._saved_at >= config.checkpoints.seconds
                if overdue or requests.first or not going_on:
                    self._save()
                if requests.first:
                    account = f"Stopped and saved at {learner.steps:,} steps"
                    raise stopped(requests.first, account, "train", self.folder)
        return self._finish()

    def _note_changed_code(self) -> None:
        steps = self.learner.steps
        for name, fingerprint in self._fingerprints.items():
            earlier = self._code_versions.setdefault(name, [])
            if earlier and name == self.config.network.weights:  # they were read once, at the start
                continue
            if earlier and earlier[-1]["fingerprint"] != fingerprint:
                say(f"{name} has changed, and the run goes on with the new version from step {steps:,}.")
            if not earlier or earlier[-1]["fingerprint"] != fingerprint:
                earlier.append({"fingerprint": fingerprint, "from_step": steps})

    def _keep_finished_policy(self, resumed_at: int) -> None:
        """Unless the run is about to end with that very policy again."""
        summary = self.folder / SUMMARY_FILE
        if summary.exists():
            steps = json.loads(summary.read_bytes())["steps"]
            if steps != resumed_at or resumed_at < self.config.steps:
                names = (POLICY_FILE, BEST_FILE, SUMMARY_FILE, METRICS_FILE, CONFIG_FILE)
                keep_copies(self.folder, names, f"step-{steps}")
                summary.unlink()

    def _take_over(self) -> None:
        """Bring the folder into line with this run. Nothing in it changes until an update has worked."""
        if self._resumed_at is not None:
            self._keep_finished_policy(self._resumed_at)
            store_settings(self.folder / CONFIG_FILE, self.config.model_dump(mode="json"))
            self.checkpoints.set_aside_after(self._resumed_at)
            self.metrics.open()
            self._resumed_at = None

    def _update(self, progress: Progress, callback: Callback | None) -> bool:
        """Returns whether the callback lets the run go on."""
        config, before, started = self.config, self.learner.steps, time.perf_counter()
        compiling: list[float] = []
        with install_timer("numba:compiler_lock", compiling.append):
            row = self.learner.advance()
        steps, seconds = self.learner.steps, time.perf_counter() - started - sum(compiling)
        self._learning_seconds += seconds
        self._require_sound(row)
        self._take_over()
        row |= {"steps": steps, "steps_per_second": per_second(steps - before, seconds)}
        row["learning_seconds"] = self._learning_seconds

        def passed(every: int) -> bool:
            return steps // every > before // every or steps >= config.steps

        if evaluated := passed(config.evaluation.every):
            row |= self._evaluate(progress)
        progress.update(steps)
        shown = row | {"seconds": self.seconds}
        answer = callback(shown, self.learner.policy) if callback else None
        given = numbers_in(shown) | numbers_in(answer)
        added = {name: value for name, value in given.items() if name not in row and not is_reserved(name)}
        if evaluated or added or passed(max(config.steps // LOGGED_ROWS, 1)):
            self._log(row | added)
        return answer is not False

    def _require_sound(self, row: Row) -> None:
        if taken := [name for name in row if is_reserved(name)]:
            raise InputError(f"the run logs {taken[0]!r} itself, so a learner's metric needs another name")
        finite = all(math.isfinite(value) for name, value in row.items() if name.startswith("loss"))
        if not (finite and all(p.isfinite().all() for p in self.learner.policy.network.parameters())):
            command = f"{resume_command('train', self.folder)} --set {self.kind.section}.learning_rate=..."
            raise InputError(
                f"the loss is not finite after {self.learner.steps:,} steps, so the run has stopped. "
                f"Its last good checkpoint is kept: {command}"
            )

    def _evaluate(self, progress: Progress) -> Row:
        settings = self.config.evaluation
        row = Row(nominal_steps=self.config.nominal_steps(self.learner.steps))
        rates = self._measure(self.learner.policy, settings.games, settings.seed)
        for name, rate in rates.items():
            row |= {f"win_rate/{name}": rate.win_rate, f"win_rate_low/{name}": rate.low}
            row[f"win_rate_high/{name}"] = rate.high
        solved = self._exploitability()
        lines = [f"against {name}: {rate}" for name, rate in rates.items()]
        progress.update(
            self.learner.steps, lines + [f"{name}: {value:.4f}" for name, value in solved.items()]
        )
        score = sum(rate.win_rate for rate in rates.values())
        if score >= self.best:
            self.best = score
            write_atomically(self.folder / BEST_FILE, self.learner.policy.to_bytes())
        return row | solved

    def _exploitability(self) -> Row:
        if not self.config.evaluation.exact:
            return {}
        policies = dict.fromkeys([self.learner.sampled_policy(), self.learner.policy])
        return {
            name: exact(policy, self.game, progress=False).exploitability
            for name, policy in zip(EXACT_METRICS, policies, strict=False)
        }

    def _log(self, row: Row) -> None:
        self.metrics.add(row | {"seconds": self.seconds})

    def _measure(self, policy: agents.Agent, games: int, seed: int) -> dict[str, WinRate]:
        threads = self.config.threads * local_count(self.config)  # the other workers are idle meanwhile
        for agent in (policy, *(pairing.opponent for pairing in self.pairings.values())):
            agent.seed = seed
        return {
            name: win_rate(policy, opponent, game, games, seed, threads=threads)
            for name, (opponent, game) in self.pairings.items()
        }

    def _save(self) -> None:
        self._write_checkpoint()
        write_atomically(self.folder / POLICY_FILE, self.learner.policy.to_bytes())

    def _write_checkpoint(self) -> None:
        self._saved_at = time.perf_counter()
        state: dict[str, Any] = {"steps": self.learner.steps, "best": self.best, "seconds": self.seconds}
        state |= {
            "learning_seconds": self._learning_seconds,
            "metrics": self.metrics.by_name(),
            "config": self.config.model_dump(mode="json"),
            "code_versions": self._code_versions,
            "learner": self.learner.state_dict(),
        }
        self.checkpoints.write(self.learner.steps, state)

    def _finished_policy(self) -> bytes:
        """With its value fitted and its belief. The folder may hold that already, so it is made elsewhere."""
        config = self.config
        with tempfile.TemporaryDirectory() as elsewhere:
            self.learner.policy.save(Path(elsewhere, POLICY_FILE))
            agent = agents.load(elsewhere, **own_code(config))
            assert isinstance(agent, NetworkAgent)
            if config.network.calibration:
                calibrate(agent, config)
            if config.network.belief and config.network.kind in KINDS_WITH_A_BELIEF:
                agent.belief = belief_of_run(agent, config, self.learner.steps)
            return agent.to_bytes()

    def _finish(self) -> TrainingResult:
        config, settings = self.config, self.config.evaluation
        self._take_over()
        write_atomically(self.folder / POLICY_FILE, self._finished_policy())
        agent = agents.load(self.folder / POLICY_FILE, **own_code(config))
        rates = self._measure(agent, settings.final_games, settings.final_seed)
        labels = list(map(label_in, settings.opponents))
        plot_win_rates(self.metrics.rows, labels, self.game, self.folder / "win_rate.png")
        summary = {
            "format": formats.RUN_SUMMARY.newest,
            "steps": self.learner.steps,
            "seconds": round(self.seconds, 2),
            "win_rates": {
                name: {**dataclasses.asdict(rate), "version": self.pairings[name].opponent.version}
                for name, rate in rates.items()
            },
            **self._exploitability(),
            "game": {"name": self.game.id, **self.game.options},
            "seed": settings.final_seed,
            "versions": versions(),
            "fingerprints": {name: its[-1]["fingerprint"] for name, its in self._code_versions.items()},
            "code_versions": self._code_versions,
        }
        write_json(self.folder / SUMMARY_FILE, summary)
        return TrainingResult(agent, self.metrics.rows, summary, self.folder, config)
