"""Configs, checkpoints, finished runs and sweeps of older formats."""

import copy
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import uno_env
from agents import names
from agents.networks.base import KINDS
from training.learning.config import Config
from training.migrations import FIRST_VERSIONS, bare_names_of, with_successor, with_version
from training.outputs.folder import CONFIG_FILE
from training.settings.sources import open_settings
from uno_env.inputs import formats
from uno_env.inputs.checks import InputError, plain_word

EVERY_KEY = """game algorithm steps seed workers threads device precision opponents shaping snapshots
    network ppo evaluation checkpoints""".split()  # noqa: SIM905
FORMAT_1_PPO = {
    "games": 2048,
    "rollout": 32_768,
    "minibatch": 2048,
    "optimizer": "adam",
    "learning_rate": 0.003,
    "warmup": 0,
    "lead_in": 0,
    "entropy": 0.06,
    "final_entropy": 0.02,
    "discount": 1,
    "gae_lambda": 0.8,
    "value_weight": 0.5,
}
NEWER_FEATURES = dict.fromkeys(("belief", "backs", "chains", "margins"), False)
"""Under `network`. They stay off in a config that was stored without them."""
FORMAT_1_METRICS = """steps seconds steps_per_second loss/policy loss/value policy/entropy policy/kl
    policy/clipped value/explained games/ended games/truncated learning_rate""".split()  # noqa: SIM905


def is_stored(config: Any) -> bool:
    """The lab has always written every key, and a person hardly would."""
    return isinstance(config, dict) and all(key in config for key in EVERY_KEY)


def upgraded_config(data: dict[str, Any], say: Callable[[str], None], stored: bool = False) -> dict[str, Any]:
    """One of format 1, or one that the lab `stored`, gets its old meaning written out."""
    data, number = copy.deepcopy(data), data.get("format")
    versions = bare_names_of(data, EVERY_KEY)
    stored = number in (1, 2) and (stored or is_stored(data))
    if number in (1, 2):
        data["format"] = formats.CONFIG.newest
    if number == 1 and isinstance(ppo := data.get("ppo") or {}, dict):
        data["ppo"] = FORMAT_1_PPO | ppo if _algorithm(data) in ("ppo", "sb3") else _without_defaults(ppo)
    if number == 1 and isinstance(evaluation := data.get("evaluation") or {}, dict):
        data["evaluation"] = {"every": 2_000_000} | evaluation
    if isinstance(network := data.get("network") or {}, dict):
        if number == 1 or stored:
            network = _with_old_kind(data, network, "symmetric" if number == 1 else "cards")
        if number == 1 or stored or is_stored(data):
            network = NEWER_FEATURES | network
        if plain_word(network.get("weights")) == "pretrained":
            network["weights"] = (FIRST_VERSIONS if number == 1 else versions).get("pretrained", "pretrained")
        data["network"] = network

    def upgraded_name(name: Any) -> Any:
        name = with_version(name, versions)
        return with_successor(name, say) if stored else name

    if isinstance(opponents := data.get("opponents"), dict):
        data["opponents"] = {upgraded_name(name): weight for name, weight in opponents.items()}
    if (versions or stored) and isinstance(evaluation := data.get("evaluation") or {}, dict):
        listed = evaluation.get("opponents", ["random", "heuristic"])
        if isinstance(listed, list):
            data["evaluation"] = evaluation | {"opponents": list(map(upgraded_name, listed))}
    return data


def _algorithm(data: dict[str, Any]) -> Any:
    return plain_word(data.get("algorithm", "ppo"))


def _without_defaults(ppo: dict[str, Any]) -> dict[str, Any]:
    """For a learner that does not read them, and would be told so."""
    return {key: value for key, value in ppo.items() if key not in FORMAT_1_PPO or value != FORMAT_1_PPO[key]}


def _with_old_kind(data: dict[str, Any], network: dict[str, Any], for_uno: str) -> dict[str, Any]:
    """`auto` meant `mlp` for Your Call and with an encoder, and SB3 took any plain kind for its own."""
    kind, game = plain_word(network.get("kind", "auto")), data.get("game")
    if _algorithm(data) == "sb3":
        return network | {"kind": "sb3"} if kind in ("auto", "mlp", "lines", "sb3") else network
    if kind in tuple(KINDS):  # it was stored as it was typed
        return network | {"kind": kind}
    if kind == "auto" and (not network.get("weights") or network.keys() & {"kind", "width", "depth"}):
        with suppress(InputError):
            preset = uno_env.load_game(game.get("name", "") if isinstance(game, dict) else str(game))
            return network | {
                "kind": "mlp" if network.get("encoder") or preset.color_actions is None else for_uno
            }
    return network


def upgraded_checkpoint(state: dict[str, Any], number: int) -> dict[str, Any]:
    """A batch reads its own part in any format."""
    config = upgraded_config(state["config"], lambda notice: None, stored=True)
    state = {"learning_seconds": state["seconds"]} | state | {"config": config}
    if number == formats.CHECKPOINT.newest:
        return state
    metrics, learner = state["metrics"], state["learner"]
    if number == 1:  # a table without names
        opponents = state["config"]["evaluation"]["opponents"]
        win_rates = [f"win_rate{end}/{name}" for name in opponents for end in ("", "_low", "_high")]
        metrics = dict(zip([*FORMAT_1_METRICS, *win_rates], metrics.T, strict=True))
    for worker in (workers := learner.get("workers", [learner])):
        _upgrade_rollouts(worker)
    return state | {
        "steps": state.get("steps", workers[0].get("steps")),
        "code_versions": {},
        "metrics": {_metric(name): column for name, column in metrics.items()},
    }


def _upgrade_rollouts(learner: dict[str, Any]) -> None:
    """A user's learner may keep them under any name."""
    for part in learner.values():
        if isinstance(part, dict) and "waiting" in part and part.keys() & {"rooms", "seating"}:
            only_batch = {"options": {}, "seed": 0, "moves": 0, "games_ended": 0} | part
            part["batches"] = part.pop("rooms", None) or [only_batch]
            part.setdefault("opponents", learner.get("opponents"))
            part.setdefault("has_learnt", False)


def upgraded_results(
    summary: dict[str, Any], rows: list[dict[str, str]], config: Config
) -> tuple[dict[str, Any], list[dict[str, str]]]:
    """A finished run's `summary.json`, and the rows of its `metrics.csv`."""
    rows = [row | {"learning_seconds": row.get("learning_seconds") or row["seconds"]} for row in rows]
    if summary.get("format", 1) == formats.RUN_SUMMARY.newest:
        return summary, rows
    win_rates = {_opponent(name): rate for name, rate in summary["win_rates"].items()}
    return summary | {"win_rates": win_rates}, [
        {"nominal_steps": str(config.nominal_steps(int(row["steps"])))}
        | {_metric(name): cell for name, cell in row.items() if name != "nominal_steps"}
        for row in rows
    ]


def _metric(name: str) -> str:
    kind, _, opponent = name.partition("/")
    return f"{kind}/{_opponent(opponent)}" if kind in ("win_rate", "win_rate_low", "win_rate_high") else name


def _opponent(key: str) -> str:
    """Win rates went by an opponent's whole name, `label=` included, and now go by its label."""
    name, game = re.fullmatch(r"(?s)(.*?)(@\w+-v\d+(?:\(.*\))?)?", key).groups("")  # type: ignore[union-attr]
    return names.label_in(name) + game


def upgraded_sweep(sweep: Any, folder: Path, say: Callable[[str], None]) -> tuple[Any, list[dict[str, Any]]]:
    """One of format 1 kept no resolved configs, so they come from its runs, or else from its own config."""
    if sweep.format > 1:
        return sweep.model_copy(update={"format": formats.SWEEP.newest}), []
    configs = []
    for cell, run_names in zip(sweep.cells(), sweep.run_names(), strict=True):
        begun = [file for name in run_names if (file := folder / name / CONFIG_FILE).exists()]
        written = {"format": 1, "agent_versions": FIRST_VERSIONS, **sweep.config}
        document, _ = open_settings(begun[0]) if begun else open_settings(written, cell)
        configs.append(upgraded_config(document.data, say, stored=True))
    as_asked = {key: value for key, value in sweep.config.items() if key != "agent_versions"}
    return sweep.model_copy(update={"format": formats.SWEEP.newest, "config": as_asked}), configs
