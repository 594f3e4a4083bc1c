"""What all commands share: `--set`, and how a user's mistake ends the program."""

import argparse
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from agents import BotError
from uno_env.games.base import GAMES
from uno_env.inputs.checks import InputError, Model, brief, printable, whole_number
from uno_env.inputs.documents import parse_document
from uno_env.inputs.files import ResourceError
from uno_env.inputs.shell import our_command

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
        raise InputError(f"{message} (see --help)")

    def add_game(self, default: str) -> None:
        self.add_argument("--game", help=f"one of {', '.join(GAMES)} (default: {default})")

    def add_count(self, flag: str, help: str, default: int | None = None) -> None:
        shown = "" if default is None else f" (default: {default})"
        self.add_argument(flag, type=_count, default=default, metavar="N", help=help + shown)

    def add_out(self, kind: str, name: str) -> None:
        self.add_argument(
            "--out", metavar="DIR", help=f"a new folder (default: results/{kind}/{name}-<time>)"
        )

    def add_set(self, example: str) -> None:
        self.add_argument(
            "--set", action="append", default=[], metavar="KEY=VALUE", help=f"such as {example}"
        )


def _count(text: str) -> int:
    """An argument type that also takes `2e4` and `20_000`."""
    try:
        return whole_number("it", parse_document(text, "it").data, 0)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def stopped(by: KeyboardInterrupt, account: str, command: str, folder: Path) -> Stopped:
    return Stopped(f"{account}. To go on: {resume_command(command, folder)}", getattr(by, "status", None))


@contextmanager
def resumable(command: str, folder: Path, saved: str) -> Iterator[None]:
    """When the machine fails the work in `folder`, say what is `saved` and how to go on."""
    try:
        yield
    except OSError as error:
        in_folder = error.filename and Path(error.filename).absolute().is_relative_to(folder.absolute())
        if not (in_folder or isinstance(error, ResourceError)):
            raise
        raise ResourceError(f"{error}. {saved}; to go on: {resume_command(command, folder)}") from error


def resume_command(command: str, folder: Path) -> str:
    return our_command(command, "--resume", folder)


def run(main: Callable[[], None]) -> None:
    """Run a command. A user's mistake is a line or two and status 2. A bug keeps its traceback."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        main()
    except BrokenPipeError:
        os._exit(1)
    except (InputError, ResourceError) as error:
        details = f"\n{error.details}".rstrip() if isinstance(error, BotError) else ""
        print(printable(f"error: {error}{details}"), file=sys.stderr)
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
            raise InputError(f"{flag} takes KEY=VALUE, not {brief(pair)}")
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
