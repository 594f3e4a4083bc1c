"""Commands for the user to paste."""

import json
import shlex
import sys
from collections.abc import Mapping
from typing import Any

import mslex


def command_line(*words: Any) -> str:
    """Quoted for this system's shell, so that users' text stays text."""
    return (mslex if sys.platform == "win32" else shlex).join(list(map(str, words)))


def our_command(name: str, *words: Any) -> str:
    return command_line("python", "-m", f"training.{name}", *words)


def as_flags(settings: Mapping[str, Any], prefix: str = "") -> list[str]:
    """The words of a command line that set these values."""
    texts = {key: value if isinstance(value, str) else json.dumps(value) for key, value in settings.items()}
    return [word for key, text in texts.items() for word in ("--set", f"{prefix}{key}={text}")]
