"""Fills in the docs' tables and picture from the code: `python -m docs.generate`.

A table stands between `<!-- table: kind argument -->` and `<!-- end -->`.
"""

import importlib
import json
import pkgutil
import re
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

import pydantic

import agents
import uno_env
from benchmarks import leaderboards
from benchmarks.results import markdown_table
from training import rollouts
from training.algorithms.batched import BatchSettings
from training.learning.config import LEARNERS, Config
from training.runs.metrics import EVALUATION_METRICS, EXACT_METRICS, METRICS, OPPONENT_METRICS
from training.runs.preflight import resolved
from training.tournaments.settings import Sequential, Settings
from uno_env.inputs.checks import checked

DOCS = Path(__file__).parent
FOLLOWS = "follows the run"
HEADLINES = {"classic_2p": "classic", "flip_2p": "Flip", "your_call_2p": "Your Call"}


def _followers(algorithm: str) -> set[str]:
    """The settings whose defaults follow the run."""
    kind = pkgutil.resolve_name(LEARNERS[algorithm])
    own = kind.defaults(checked(Config, {"game": "flip"}), {})
    return {"evaluation.every", *(f"{kind.section}.{key}" for key in own)}


def _settings(model: type[pydantic.BaseModel], prefix: str = "") -> Iterator[list[str]]:
    for name, field in model.model_fields.items():
        default = None if field.is_required() else field.get_default(call_default_factory=True)
        if isinstance(default, pydantic.BaseModel):
            yield from _settings(type(default), f"{name}.")
        else:
            shown = json.dumps(default).replace('"', "")
            shown = "needed" if field.is_required() else "see below" if len(shown) > 40 else f"`{shown}`"
            yield [f"`{prefix}{name}`", shown, field.description or ""]


def _learner_settings(name: str) -> list[list[str]]:
    """Without the rows that it inherits from another table."""
    models = {one: pkgutil.resolve_name(path).Settings for one, path in LEARNERS.items()}
    parent = next(base for base in models[name].__mro__[1:] if base in (BatchSettings, *models.values()))
    inherited = list(_settings(parent, "learner."))
    return [row for row in _settings(models[name], "learner.") if row not in inherited]


def settings(name: str) -> str:
    followers: set[str] = set()
    if name == "tournament":
        rows = [*_settings(Settings), *_settings(Sequential, "sequential.")]
    elif name == "config":
        rows, followers = list(_settings(Config)), _followers("ppo")
    elif name == "shared":
        rows, followers = list(_settings(BatchSettings, "learner.")), _followers("imitation")
    elif name in LEARNERS:
        rows, followers = _learner_settings(name), _followers(name)
    else:
        rows = list(_settings(uno_env.load_game(name).options_model))
    rows = [
        [key, FOLLOWS if key.strip("`") in followers else default, meaning] for key, default, meaning in rows
    ]
    return markdown_table(["setting", "default", "meaning"], rows)


def defaults(game: str) -> str:
    runs = [resolved(checked(Config, {"game": game, "steps": 10**power}), True) for power in range(5, 9)]
    rows = [
        [f"`{key}`", *(f"{attrgetter(key)(run):,}".lower() for run in runs)]
        for key in ("steps", *sorted(_followers("ppo")))
    ]
    return markdown_table(rows[0], rows[1:])


def metrics(learner: str) -> str:
    """Those of every built-in learner, or else a learner's own."""
    win_rates = {f"{name}/<opponent>": meaning for name, meaning in OPPONENT_METRICS.items()}
    named = METRICS | win_rates | EVALUATION_METRICS | EXACT_METRICS | rollouts.METRICS
    if learner:
        own = pkgutil.resolve_name(LEARNERS[learner]).metrics
        named = {name: meaning for name, meaning in own.items() if name not in named}
    return markdown_table(["metric", "meaning"], [[f"`{name}`", meaning] for name, meaning in named.items()])


def actions(name: str) -> str:
    def kind(entry: tuple[int, str]) -> list[str]:
        words = entry[1].split()
        return words[:2] if words[0] == "play" and "/" not in words[1] else words[:1]

    rows = []
    for _, group in groupby(enumerate(uno_env.load_game(name).action_names), kind):
        numbers, moves = zip(*group, strict=True)
        span = f"{numbers[0]}–{numbers[-1]}" if numbers[1:] else str(numbers[0])
        rows.append([span, ", ".join(f"`{move}`" for move in moves)])
    return markdown_table(["actions", "moves, in order"], rows)


def _field_table(fields: list[uno_env.Field]) -> str:
    rows = [
        [f"`{f.name}`", f"{f.start}:{f.slice.stop}", " × ".join(map(str, f.shape)), str(f.high), f.meaning]
        for f in fields
    ]
    return markdown_table(["field", "slice", "shape", "at most", "meaning"], rows)


def observation(name: str) -> str:
    return _field_table(list(uno_env.load_game(name).layout.values()))


def state(name: str) -> str:
    game = uno_env.load_game(name)
    return _field_table([field for field in game.state_layout.values() if field.name not in game.layout])


def events(name: str) -> str:
    kinds = importlib.import_module(f"uno_env.games.{uno_env.load_game(name).family}.moves").EVENTS
    rows = [[str(number), f"`{kind}`", meaning] for number, (kind, meaning) in enumerate(kinds.items())]
    return markdown_table(["kind", "name", "meaning"], rows)


def leaderboard(_: str) -> str:
    played = leaderboards.summaries()
    ratings = [
        {agent["name"]: leaderboards.elo(agent) for agent in played[table]["agents"]} for table in HEADLINES
    ]
    rows = [[name, *(elos.get(name, "") for elos in ratings)] for name in ratings[0]]
    return markdown_table(["Elo, two seats", *HEADLINES.values()], rows)


def table_picture() -> str:
    env, player = uno_env.env("flip", players=3), agents.load("random")
    env.reset(seed=3)
    for _ in range(22):
        env.step(player.choose(env))
    return env.picture("player_0").svg() + "\n"


TABLES: dict[str, Any] = {
    table.__name__: table
    for table in (settings, defaults, metrics, actions, observation, state, events, leaderboard)
}


def current(text: str) -> str:
    marked = re.compile(r"(<!-- table: (\w+) ?(\w*) -->\n).*?(<!-- end -->)", re.DOTALL)
    return marked.sub(lambda found: f"{found[1]}{TABLES[found[2]](found[3])}\n{found[4]}", text)


if __name__ == "__main__":
    (DOCS / "table.svg").write_text(table_picture(), encoding="utf-8")
    for page in [DOCS.parent / "README.md", *DOCS.rglob("*.md")]:
        page.write_text(current(page.read_text(encoding="utf-8")), encoding="utf-8")
