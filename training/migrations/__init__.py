"""Converts what earlier releases stored, as it is read. No other part of `training` knows an old format."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from agents import names
from uno_env.inputs.checks import InputError, brief, plain_word, suggestion

FIRST_VERSIONS = {bare: f"{bare}-v0" for bare in names.NEWEST}
RETIRED_SEARCHES = {
    "search-v0": (("base", "worlds"), FIRST_VERSIONS),
    "search-v1": (
        ("base", "worlds", "caution", "horizon", "opponent", "temperature"),
        FIRST_VERSIONS | {"pretrained": "pretrained-v1"},
    ),
}
"""The parameters that each hands on to the newest, and what bare names meant among them."""


def bare_names_of(data: dict[str, Any], keys_of_format_1: Collection[str]) -> Mapping[str, str]:
    """What they mean in a config or a tournament file. This takes its `agent_versions` out.

    The first release wrote no such key, and its files are those of format 1 that have every other.
    """
    versions = data.pop("agent_versions", None) or {}
    if not isinstance(versions, dict):
        raise InputError(f"expected keys and values, not {brief(versions)}", ("agent_versions",))
    known = [*names.BUILT_IN, *names.RETIRED]
    for bare, version in versions.items():
        if version not in known or version.rpartition("-")[0] != bare:
            problem = f"{brief(version)} is no version of it; {suggestion(str(version), known)}"
            raise InputError(problem, ("agent_versions", bare))
    is_first_releases = data.get("format") == 1 and all(key in data for key in keys_of_format_1)
    return FIRST_VERSIONS | versions if is_first_releases else versions


def with_version(name: Any, versions: Mapping[str, str]) -> Any:
    """What is no agent's name passes through, for a later check to refuse."""
    if not (versions and isinstance(name, str)):
        return name
    spec = names.parse(name)
    version = spec.is_bare and versions.get(plain_word(spec.target))
    return names.written(spec.label, version, spec.parameters) if version else name


def with_successor(name: Any, say: Callable[[str], None]) -> Any:
    """A retired search gives way to the newest, on the same base and with the parameters that still exist."""
    if not isinstance(name, str) or (spec := names.parse(name)).version not in names.RETIRED:
        return name
    known, versions = RETIRED_SEARCHES[str(spec.version)]
    kept = {"base": "heuristic"} | {key: value for key, value in spec.parameters.items() if key in known}
    for key in kept.keys() & {"base", "opponent"}:
        inner = str(kept[key])
        kept[key] = with_version(inner, versions).removeprefix(f"{inner}=")
    say(f"{spec.version} is retired, so {names.NEWEST['search']} takes its place, on the same base.")
    return names.written(spec.label, names.NEWEST["search"], kept)
