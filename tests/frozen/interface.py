"""Lists the public interface, a line for each name and each flag. `python -m tests.frozen.interface` adds new lines."""

import importlib
import inspect
import pkgutil
import re
from pathlib import Path

import gymnasium

import agents
import training
import uno_env
from tests.commands import run

FILE = Path(__file__).with_name("interface.txt")
MODULES = "uno_env agents agents.networks training training.train training.tournament training.sweep training.exploit training.advise training.review training.sb3"
COMMANDS = ("train", "tournament", "sweep", "exploit", "advise", "review", "play")
ENVS = "game layout view render close reset step action_masks"
MEMBERS = {
    "Env": "game layout state_layout reset step observe last state legal_moves position view picture render close",
    "Batch": "game games players action_count layout state_layout state running reset step random_actions view observe "
    "full_state legal_moves position render picture statistics keep_moves moves state_dict load_state_dict",
    "View": "game seat observation action_mask game_id first history history_count select resample random_keys "
    "legal_moves facts events table picture",
    "Game": "name id options players teams layout state_layout action_count action_names play_actions color_actions",
    "Layout": "size high scale split",
    "Field": "slice shape high scale color_axis meaning read",
    "Seating": "running reset step play waiting outcome",
    "Table": "game options legal_moves history memory rng game_id rules rejected prompt find_move note",
    "Picture": "svg rgb_array",
    "SeatEnv": f"{ENVS} legal_moves",
    "SeatVectorEnv": ENVS,
    "Heuristic": "name version act choose policy",
    "NetworkAgent": "network game temperature act assess policy save inputs forward evaluate",
    "Learner": "Settings data_parallel config settings policy device rng steps progress update descend "
    "state_dict load_state_dict check fixed close",
    "Rollouts": "collect minibatches metrics",
    "Trajectories": "ready advantages",
    "Turn": "view inputs mask fields full_state previous sample",
}


def _described(name, thing):
    if not callable(thing) or type(thing).__module__.startswith("torch"):
        return name
    # Users get these from functions, so how they are made is private.
    if name.rpartition(".")[2] in (
        "Batch",
        "Env",
        "Game",
        "Layout",
        "Field",
        "Picture",
        "Table",
        "View",
        "NetworkAgent",
        "BotError",
        "InputError",
        "Settings",
    ):
        return name
    signature = inspect.signature(thing)
    parameters = [
        parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()
    ]
    return f"{name}{signature.replace(parameters=parameters, return_annotation=signature.empty)}"


def _examples():
    from agents.pretrained.v0 import FOLDER
    from training.learning.config import Config
    from training.learning.workers import start_learner

    env, batch = uno_env.env(), uno_env.batch(games=1, autoreset=False)
    env.reset(seed=0), batch.reset()
    solo = gymnasium.make("uno_env:uno/flip-v0").unwrapped, gymnasium.make_vec("uno_env:uno/flip-v0")
    players = agents.load("heuristic"), agents.load(FOLDER / "flip_2p.safetensors")
    view, seating = env.view(), uno_env.Seating(batch, [])
    learner, turns = start_learner(Config(game="casual", ppo={"games": 1, "rollout": 2, "minibatch": 2})), []
    rollouts = training.Rollouts(
        learner, 1, 1, fields={"seat": lambda turn: turns.append(turn) or turn.view.seat}
    )
    return [
        env,
        batch,
        view,
        env.game,
        env.layout,
        env.layout["hand"],
        seating,
        view.table(),
        env.picture(),
        *solo,
        *players,
        learner,
        rollouts,
        rollouts.collect(),
        turns[0],
    ]


def names():
    from agents.built_in import BUILT_IN
    from training.evaluation.advice import RankedMove
    from training.evaluation.reviews import Decision, Kind, Review
    from training.exploit import Exact, Exploit
    from training.learning.config import Config
    from training.learning.learners import LEARNERS
    from training.learning.shaping import Transitions
    from training.runs.session import Result
    from training.settings.sources import shipped
    from training.tournaments.settings import Settings

    for module in map(importlib.import_module, MODULES.split()):
        yield from (_described(f"{module.__name__}.{name}", getattr(module, name)) for name in module.__all__)
    for (kind, members), example in zip(MEMBERS.items(), _examples(), strict=True):
        yield from (_described(f"{kind}.{name}", getattr(example, name)) for name in members.split())
    for kind in (RankedMove, Decision, Kind, Review, Exploit, Exact, Result, Transitions):
        yield from (f"{kind.__name__}.{name}" for name in kind.__annotations__)
    for version, target in BUILT_IN.items():
        yield _described(f"agent {version}", pkgutil.resolve_name(target))
    for name in uno_env.games.base.GAMES:
        env = uno_env.env(name)
        env.reset(seed=0)
        yield from (f"option {env.game.id} {key}={value}" for key, value in env.game.options.items())
        yield from (f"fact {env.game.id} {key}" for key in env.view().facts())
    for label, model in (("config", Config), ("tournament", Settings)):
        for key, field in model.model_fields.items():
            inner = getattr(type(field.default), "model_fields", None)
            yield from (f"{label} {key}.{name}" for name in inner) if inner else [f"{label} {key}"]
    for name in ("dmc", "nfsp"):
        yield from (
            f"{name} learner.{key}" for key in pkgutil.resolve_name(LEARNERS[name]).Settings.model_fields
        )
    yield from (f"shipped {name}" for name in shipped())


def helps(command):
    """Each flag, and what `--help` says of it."""
    found = re.findall(r"(?m)^  (--[a-z-]+)(?: \S+)*((?:  .*)?(?:\n {6,}.*)*)", run(command, "--help").stdout)
    return {flag: text.strip() for flag, text in found}


def flags(command):
    return [f"flag {command} {flag}" for flag in helps(command)]


if __name__ == "__main__":
    frozen = FILE.read_text().splitlines() if FILE.exists() else []
    lines = [*frozen, *names(), *(flag for command in COMMANDS for flag in flags(command))]
    FILE.write_text("".join(f"{line}\n" for line in dict.fromkeys(lines)))
