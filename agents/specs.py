"""Agent names: `label=spec(parameter=value, ...)`."""

from pathlib import Path
from typing import Any, NamedTuple

from uno_env.inputs.checks import brief


class Name(NamedTuple):
    label: str
    """The label, or without one the name as typed."""
    target: str
    """A path, a built-in, or `module:name`."""
    parameters: dict[str, Any]


def exists(path: str) -> bool:
    try:
        return bool(path) and Path(path).expanduser().exists()
    except (OSError, ValueError, RuntimeError):
        return False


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


def parse(text: str) -> Name:
    """An existing path is taken as it is. Otherwise a label runs up to the first `=` outside parentheses."""
    if _is_on_disk(text):
        return Name(text, text, {})
    label, *rest = _split(text, "=")
    spec = ("=".join(rest) if rest else label).strip()
    if not spec or not label.strip():
        raise ValueError(f"{brief(text)} is no agent's name; write `NAME` or `label=NAME`")
    label = label.strip() if rest else text
    if _is_on_disk(spec) or not spec.endswith(")"):
        return Name(label, spec, {})

    opening = next((i for i in range(len(spec) - 1, -1, -1) if spec[i:].count("(") == spec[i:].count(")")), 0)
    parameters = {}
    for pair in split_list(spec[opening + 1 : -1]):
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not (equals and key.isidentifier() and value) or key in parameters:
            raise ValueError(f"in agent {brief(text)}, {brief(pair)} must be a new `parameter=value`")
        parameters[key] = _value(value)
    return Name(label, spec[:opening].strip(), parameters)
