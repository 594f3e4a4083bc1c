"""A user's files: where they lie, and what can be told of them without running them."""

import ast
import json
import os
from pathlib import Path

from agents.bot_folders import OURS

POLICY_FILE = "policy.safetensors"
RELOCATED = "UNO_LAB_FILES"
"""On a cluster's node, this variable maps each path as it was typed to that node's copy, as JSON."""


def user_path(typed: str) -> Path:
    return Path(json.loads(os.environ.get(RELOCATED, "{}")).get(typed, typed)).expanduser()


def exists(typed: str) -> bool:
    try:
        return bool(typed) and user_path(typed).exists()
    except (OSError, ValueError, RuntimeError):
        return False


def files_beside(file: Path) -> list[Path]:
    """A user's file, with the modules and packages that it can import from its own folder."""
    packages = [init.parent for init in file.parent.glob("*/__init__.py") if init.parent.name not in OURS]
    return sorted(
        [*file.parent.glob("*.py"), *(one for package in packages for one in package.rglob("*.py"))]
    )


def statements_of(file: Path) -> list[ast.stmt] | None:
    try:
        return ast.parse(file.read_bytes()).body
    except (SyntaxError, ValueError, OSError):  # loading it will say so
        return None


def imports_of(file: Path) -> set[str]:
    """The top-level modules that it imports by name."""
    names = []
    for node in (node for statement in statements_of(file) or [] for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    return {name.partition(".")[0] for name in names}
