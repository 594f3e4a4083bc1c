"""The table of built-in agents, and the version that a bare name means."""

from collections.abc import Mapping

from uno_env.inputs.checks import plain_word

BUILT_IN = {
    "uniform-v0": "agents.baselines:Uniform",
    "random-v0": "agents.baselines:Random",
    "heuristic-v0": "agents.heuristic:Heuristic",
    "pretrained-v0": "agents.pretrained.v0:Pretrained",
    "pretrained-v1": "agents.pretrained.v1:Pretrained",
    "search-v0": "agents.search.v0:Search",
    "search-v1": "agents.search.v1:MixingSearch",
    "rlcard-v0": "agents.rlcard_rule:RLCardRule",
}
"""Versioned name -> class, with the later versions of an agent below the earlier."""

NEWEST = {version.rpartition("-")[0]: version for version in BUILT_IN}
FIRST = {bare: f"{bare}-v0" for bare in NEWEST}
"""What bare names mean in a folder that does not say."""


def version_of(name: str, versions: Mapping[str, str]) -> str | None:
    """The versioned name of a built-in agent, or None for any other."""
    word = plain_word(name).replace("_v", "-v")
    return word if word in BUILT_IN else versions.get(word, NEWEST.get(word))
