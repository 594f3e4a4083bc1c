"""From a name, `label=target(parameter=value, ...)`, to an agent."""

import hashlib
import inspect
import os
import pkgutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from agents import bots
from agents.bots.files import (
    POLICY_FILE,
    exists,
    file_of,
    files_beside,
    is_run_folder,
    is_submission,
    source_files,
    source_of,
    submissions_in,
    user_path,
)
from agents.bots.host import Host, Terms
from agents.bots.importing import find, find_submission
from agents.bots.opened import is_data
from agents.bots.process import Loader, ProcessHost
from agents.networks.agent import load_network
from uno_env import Agent, Game
from uno_env.inputs.checks import InputError, brief, plain_word, suggestion, whole_number

BUILT_IN = {
    "uniform-v0": "agents.scripted.chance:Uniform",
    "random-v0": "agents.scripted.chance:Random",
    "heuristic-v0": "agents.scripted.heuristic:Heuristic",
    "pretrained-v0": "agents.pretrained:Pretrained",
    "pretrained-v1": "agents.pretrained:Pretrained",
    "pretrained-v2": "agents.pretrained:Pretrained",
    "search-v2": "agents.search:Search",
    "rlcard-v0": "agents.scripted.rlcard:RLCardRule",
}
"""Versioned name -> class, with the later versions of an agent below the earlier."""
NEWEST = {version.rpartition("-")[0]: version for version in BUILT_IN}
"""What each bare name means."""
RETIRED = {"search-v0": "search", "search-v1": "search"}
"""The versions that play no more, and what replaces each."""
SEARCH_BASE = "pretrained-v2"
"""The base of the newest search, unless it is given another."""


def load(agent: Any, seed: int = 0, **parameters: Any) -> Agent:
    """The agent of this name. A function of a table, an Agent class or an Agent object will do too.

    A name is a built-in (`random`, `heuristic`, ...), a `policy.safetensors` or its run folder,
    `path/bot.py:name` or `package.module:name`. It may start with `label=`, and end with
    `(parameter=value, ...)`, which is the same as passing `parameters`.
    """
    seed = whole_number("seed", seed, 0)
    return _load(agent, seed, seed, parameters)


def load_player(agent: Any, seed: int) -> Agent:
    """`load` for a tool whose `seed` also deals the cards, so that no user's class may be handed it."""
    seed = whole_number("seed", seed, 0)
    return _load(agent, seed, bots.derived_seed(seed), {})


def _load(agent: Any, seed: int, own_seed: int, parameters: dict[str, Any]) -> Agent:
    if isinstance(agent, str | os.PathLike):
        return parse(os.fspath(agent)).load(seed, parameters, own_seed)
    return bots.adapt(agent, seed, own_seed, parameters)


@dataclass(frozen=True)
class Spec:
    name: str
    """As it was typed."""
    label: str
    """The label, or without one the name."""
    target: str
    """A path, a built-in, or `module:name`."""
    parameters: dict[str, Any]
    version: str | None
    """A built-in agent's versioned name."""
    weights: Path | None
    """A network's file or run folder."""
    is_submission: bool = False

    @property
    def is_user_code(self) -> bool:
        is_network = self.weights or self.target.lower().endswith(".safetensors")
        return self.is_submission or (":" in self.target and not is_network)

    @property
    def is_bare(self) -> bool:
        """It names a built-in agent without a version."""
        return bool(self.version) and plain_word(self.target) in NEWEST

    @property
    def pretrained(self) -> str | None:
        """Its version, if it names the shipped networks."""
        return self.version if self.version and self.version.startswith("pretrained-") else None

    @property
    def is_found(self) -> bool:
        return bool(self.version) or any(file.is_file() for file in self._own_files())

    @property
    def folder(self) -> Path:
        """Where a user's code lies: the folder of its file, or of its module's first."""
        file = file_of(self.target) or next(iter(source_files(self.target)), Path(self.target))
        return file.resolve().parent

    def submitted_files(self) -> list[Path]:
        """All of a submission that is a folder."""
        if not (self.is_submission and user_path(self.target).is_dir() and file_of(self.target)):
            return []
        folder = self.folder
        return [
            file for file in sorted(folder.rglob("*")) if file.is_file() and is_data(file.relative_to(folder))
        ]

    def files(self) -> dict[str, list[Path]]:
        """Each path in the name, as typed -> the user's files that the agent may read because of it."""
        found = {}
        for spec in self._with_inner():
            if spec.weights:
                found[spec.target] = spec._own_files()
            elif spec.is_user_code and (file := file_of(spec.target)):
                found[source_of(spec.target)] = files_beside(file)
                found[source_of(spec.target)] += [
                    file.parent / one.relative_to(spec.folder) for one in spec.submitted_files()
                ]
        return found

    def fingerprint(self) -> str:
        """It changes with the agent's version, its parameters, and the contents of its code and weights."""
        digest = hashlib.sha256(repr((self.version or self.target, self.parameters)).encode())
        for file in (file for spec in self._with_inner() for file in spec._own_files() if file.is_file()):
            digest.update(hashlib.sha256(file.read_bytes()).digest())
        return digest.hexdigest()

    def _own_files(self) -> list[Path]:
        if self.weights:
            return [self.weights / POLICY_FILE if self.weights.is_dir() else self.weights]
        return source_files(self.target) if self.is_user_code else []

    def _with_inner(self) -> Iterator["Spec"]:
        """This, and whatever its parameters name."""
        yield self
        for value in self.parameters.values():
            with suppress(InputError):  # most values name nothing
                yield from parse(value)._with_inner() if isinstance(value, str) else []

    def load(self, seed: int = 0, parameters: Mapping[str, Any] = {}, own_seed: int | None = None) -> Agent:
        """A user's class gets `own_seed`, or else one derived from `seed`, which may also deal the cards."""
        own_seed = bots.derived_seed(seed) if own_seed is None else own_seed
        agent = self._build(seed, own_seed, {**self.parameters, **parameters})
        agent.name = self.label
        return agent

    def start_process(self, seed: int, game: Game, terms: Terms) -> ProcessHost:
        """Start to load a user's code in a process of its own."""
        host = partial(self._host, seed)
        return ProcessHost(
            Loader(self.name, self.folder, host, self.fingerprint, seed, bots.derived_seed(seed)), game, terms
        )

    def _host(self, seed: int) -> Host:
        agent = self.load(seed)
        return (
            agent.host if isinstance(agent, bots.Bot) and isinstance(agent.host, Host) else Host(agent, None)
        )

    def _build(self, seed: int, own_seed: int, parameters: dict[str, Any]) -> Agent:
        target = self.target
        if self.weights:
            return self._call(load_network, self.weights, seed=seed, parameters=parameters)
        if self.version in RETIRED:
            raise InputError(
                f"{self.version} is retired and can play no more; `{RETIRED[self.version]}` replaces it"
            )
        if self.version:
            agent = self._call(pkgutil.resolve_name(BUILT_IN[self.version]), seed=seed, parameters=parameters)
            agent.version = self.version
            return agent
        if self.is_user_code:
            bot = find_submission(target) if self.is_submission else find(target)
            return bots.adapt(bot, seed, own_seed, parameters, target)
        if "/" in target or "\\" in target or "." in target:
            raise InputError(f"no such file or folder for an agent: {target}")
        raise InputError(f"unknown agent {brief(target)}; {suggestion(target, NEWEST)}")

    def _call(self, make: Any, *first: Any, seed: int, parameters: dict[str, Any]) -> Agent:
        known = list(inspect.signature(make).parameters)[len(first) :]
        for key in parameters:
            if key not in known:
                raise InputError(
                    f"agent {self.target} has no parameter {brief(key)}; {suggestion(key, known)}"
                )
        return make(*first, **{"seed": seed, **parameters})


def fingerprint_of(agent: Agent) -> str:
    """For an agent that was passed as an object: of a user's own source, and of any weights."""
    digest = hashlib.sha256(f"{agent.version} {agent.name}".encode())
    if isinstance(agent, bots.Bot):
        bot: Any = agent.host.bot
        with suppress(OSError, TypeError):  # as for one that was typed at a prompt
            digest.update(inspect.getsource(bot if inspect.isroutine(bot) else type(bot)).encode())
    if callable(to_bytes := getattr(agent, "to_bytes", None)):
        digest.update(to_bytes())
    return digest.hexdigest()


def parse(name: str) -> Spec:
    label, target, parameters = _parts(name)
    word = plain_word(target).replace("_v", "-v")
    version = word if word in BUILT_IN or word in RETIRED else NEWEST.get(word)
    if not version and is_submission(target):
        label = _label_of(Path(target)) if label == target else label
        return Spec(name, label, target, parameters, None, None, is_submission=True)
    # A folder that only happens to share a built-in's name holds no policy, and does not hide it.
    if exists(target) and (not version or is_run_folder(user_path(target))):
        return Spec(name, label, target, parameters, None, user_path(target))
    return Spec(name, label, target, parameters, version, None)


def written(label: str, target: str, parameters: Mapping[str, Any]) -> str:
    """The name that `parse` takes apart into these."""
    listed = ", ".join(f"{key}={value}" for key, value in parameters.items())
    return f"{label}={target}({listed})" if listed else f"{label}={target}"


def in_full(name: str) -> str:
    """As a folder stores it. `heuristic` becomes `heuristic=heuristic-v0`, which no later release changes.

    A search gets the versions of its base and its opponent too.
    """
    spec = parse(name)
    parameters = dict(spec.parameters)
    if spec.version == NEWEST["search"]:
        parameters.setdefault("base", SEARCH_BASE)
        for key in ("base", "opponent"):
            if isinstance(inner := parameters.get(key), str):
                parameters[key] = in_full(inner).removeprefix(f"{inner}=")
    if spec.version and (spec.is_bare or parameters != spec.parameters):
        return written(spec.label, spec.version, parameters)
    return name


def label_in(name: str) -> str:
    """Its `label=`, or without one the whole name."""
    return _parts(name)[0]


def listed_by(name: str) -> tuple[list[str], dict[str, str]]:
    """The entrants that a name stands for, and for a folder of submissions, why other entries are none."""
    is_folder = exists(name) and user_path(name).is_dir()
    if not is_folder or (user_path(name) / POLICY_FILE).exists() or parse(name).version:
        return [name], {}
    found, left_out = submissions_in(user_path(name))
    if list(found) in ([], ["bot"]):
        return [name], {}
    entrants = [f"{_sayable(label)}={Path(name, entry.name)}" for label, entry in found.items()]
    return entrants, {str(Path(name, entry.name)): why for entry, why in left_out.items()}


def _label_of(path: Path) -> str:
    return path.stem if path.suffix.lower() == ".py" else path.resolve().name


def _sayable(label: str) -> str:
    """What `_parts` will read back as a label."""
    unpaired = "()" * (label.count("(") != label.count(")"))
    return "".join(" " if letter in f"={unpaired}" else letter for letter in label)


def _is_on_disk(text: str) -> bool:
    file, _, name = text.rpartition(":")
    return exists(text) or (name.isidentifier() and exists(file))


def _split(text: str, separator: str) -> list[str]:
    """Split at the separators that stand outside parentheses."""
    parts, depth = [""], 0
    for letter in text:
        depth += (letter == "(") - (letter == ")")
        if letter == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += letter
    return parts


def split_list(text: str) -> list[str]:
    """`a,search(base=b, worlds=8)` -> its two names."""
    return [part.strip() for part in _split(text, ",") if part.strip()]


def _value(text: str) -> Any:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return {"true": True, "false": False}.get(text.lower(), text)


def _parts(text: str) -> tuple[str, str, dict[str, Any]]:
    """An existing path is taken as it is. Otherwise a label runs up to the first `=` outside parentheses."""
    if _is_on_disk(text):
        return text, text, {}
    label, *others = _split(text, "=")
    rest = ("=".join(others) if others else label).strip()
    if not rest or not label.strip():
        raise InputError(f"{brief(text)} is no agent's name; write `NAME` or `label=NAME`")
    label = label.strip() if others else text
    if _is_on_disk(rest) or not rest.endswith(")"):
        return label, rest, {}

    opening = next((i for i in range(len(rest) - 1, -1, -1) if rest[i:].count("(") == rest[i:].count(")")), 0)
    parameters = {}
    for pair in split_list(rest[opening + 1 : -1]):
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not (equals and key.isidentifier() and value) or key in parameters:
            raise InputError(f"in agent {brief(text)}, {brief(pair)} must be a new `parameter=value`")
        parameters[key] = _value(value)
    return label, rest[:opening].strip(), parameters
