"""What all commands share: `--set`, and how a user's mistake ends the program."""

import argparse
import copy
import os
import shlex
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NoReturn

from uno_env.inputs.checks import Model, brief, whole_number
from uno_env.inputs.documents import Document, parse_document, plain_value

INTERRUPTED = 130


class Stopped(KeyboardInterrupt):
    """Work was stopped by a signal, and what was done is saved. The message says how to go on."""

    def __init__(self, message: str = "", status: int | None = None) -> None:
        super().__init__(message)
        self.status = status or INTERRUPTED


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str | None) -> None:
        super().__init__(
            f"python -m training.{command}",
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )

    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see --help)")

    def add_set(self, example: str) -> None:
        self.add_argument(
            "--set", action="append", default=[], metavar="KEY=VALUE", help=f"such as {example}"
        )


def count(text: str) -> int:
    """An argument type that also takes `2e4` and `20_000`."""
    try:
        return whole_number("it", plain_value(text), 0)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def resume_command(command: str, folder: Path) -> str:
    return f"python -m training.{command} --resume {shlex.quote(str(folder))}"


def printable(text: str) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return "".join(
        letter if letter.isprintable() or letter == "\n" else repr(letter)[1:-1] for letter in text
    )


def run(main: Callable[[], None]) -> None:
    """Run a command. A user's mistake is a line or two and status 2, with no traceback."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        main()
    except BrokenPipeError:
        os._exit(1)
    except (ValueError, OSError) as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt as stop:
        print(printable(str(stop)) or "Interrupted.", file=sys.stderr)
        sys.exit(getattr(stop, "status", INTERRUPTED))


def parse_settings(pairs: Iterable[str], flag: str = "--set", as_lists: bool = False) -> dict[str, Any]:
    """`["game.players=4"]` -> `{"game.players": 4}`."""
    settings = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not equals or not key.strip():
            raise ValueError(f"{flag} takes KEY=VALUE, not {brief(pair)}")
        settings[key.strip()] = parse_document(f"[{text}]" if as_lists else text, f"{flag} {key}").data
    return settings


def game_options(pairs: Iterable[str]) -> dict[str, Any]:
    """For a command whose `--set` takes only those. They may be spelt as in a config: `game.players=4`."""
    return {key.removeprefix("game."): value for key, value in parse_settings(pairs).items()}


def with_game_options(settings: dict[str, Any], model: type[Model]) -> dict[str, Any]:
    """A key that is none of the model's is an option of the game: `players` -> `game.players`."""
    return {
        key if key.split(".")[0] in model.model_fields else f"game.{key}": settings[key] for key in settings
    }


def apply_settings(document: Document, settings: dict[str, Any]) -> None:
    """Write dotted keys into a document. Below `opponents`, the rest of the key is one agent's name."""
    if not isinstance(document.data, dict):
        raise ValueError(f"{document.source}: expected keys and values, not {brief(document.data)}")
    data = document.data = copy.deepcopy(document.data)
    if isinstance(data.get("game"), str):
        data["game"] = {"name": data["game"]}
    for dotted, value in settings.items():
        *parents, key = place = dotted.split(".", 1 if dotted.startswith("opponents.") else -1)
        section = data
        for depth, parent in enumerate(parents, 1):
            if section.get(parent) is None:
                section[parent] = {}
                document.overridden[tuple(place[:depth])] = "the arguments"
            section = section[parent]
            if not isinstance(section, dict):
                raise ValueError(f"--set {dotted}: {parent} is a single setting, with none below it")
        section[key] = value
        document.overridden[tuple(place)] = "the arguments"
