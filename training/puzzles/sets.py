"""Sets of puzzles: positions from real games, with the value of every legal move."""

import functools
import hashlib
import json
import os
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

import uno_env
from training.settings.sections import GameSection, game_of
from uno_env.inputs import formats
from uno_env.inputs.checks import InputError, Model, Real, Seed, Whole, checked, within
from uno_env.inputs.files import read_text
from uno_env.inputs.shell import as_flags, our_command
from uno_env.replays.records import new_record

SHIPPED = Path(__file__).parent / "shipped"
NEWEST = "v0"


class Puzzle(Model):
    deal: Seed
    """Of the set's seed. No two puzzles are from one game, so this is its id too."""
    kind: str
    moves: list[str]
    """Those that led to it."""
    values: dict[str, tuple[Real, Real]]
    """By move, the best first: the chance of winning, and the standard error of its gap to the best."""

    @property
    def best(self) -> str:
        return max(self.values, key=self.values.__getitem__)

    def regret(self, move: str | None) -> float:
        """The chance of winning that this answer loses. An illegal one counts as the worst move."""
        chances = {name: chance for name, (chance, _) in self.values.items()}
        return chances[self.best] - chances.get(move or "", min(chances.values()))


class PuzzleSet(Model):
    format: Annotated[Whole, formats.PUZZLES] = formats.PUZZLES.newest
    name: str
    game: GameSection
    seed: Seed
    players: list[str]
    """The agents whose games the positions are from."""
    judge: str
    worlds: Whole
    scored: list[Puzzle] = Field(min_length=1)
    practice: list[Puzzle]
    """For training on."""

    def load_game(self) -> uno_env.Game:
        return game_of(self.game)

    def record(self, puzzle: Puzzle) -> dict[str, Any]:
        return new_record(self.load_game(), self.seed, puzzle.deal, 0, puzzle.moves)

    def view(self, puzzle: Puzzle) -> uno_env.View:
        with within(f"puzzle {puzzle.deal}"):
            view = uno_env.replay(self.record(puzzle)).view()
            if view.legal_moves().keys() != puzzle.values.keys():
                raise InputError("its values are not those of its legal moves")
        return view

    def digest(self) -> str:
        """Of what is asked. An option that a later release adds to the game leaves it as it is."""
        asked = [repr(self.load_game()), self.seed, [(puzzle.deal, puzzle.moves) for puzzle in self.scored]]
        return hashlib.sha256(json.dumps(asked).encode()).hexdigest()

    def text(self) -> str:
        """JSON, with a line for each puzzle."""
        return json.dumps(self.model_dump(mode="json")).replace('{"deal"', '\n{"deal"') + "\n"


def load_set(game: str | uno_env.Game | None, puzzles: str | os.PathLike[str] | None) -> PuzzleSet:
    """The newest shipped set of the game, or else the set of this name or file."""
    wanted = uno_env.load_game(game or "classic")
    name = os.fspath(puzzles or f"{wanted.name}-puzzles-{NEWEST}")
    shipped = {file.stem: file for file in SHIPPED.glob("*.json")}
    if puzzles or name in shipped:
        found = _read(read_text(shipped.get(name, name)), name)
        its = found.load_game()
        is_wanted = (its.name, its.options_of_play) == (wanted.name, wanted.options_of_play)
        if is_wanted or (puzzles and not game):
            return found
        if puzzles:
            raise InputError(f"{name} has puzzles of {its!r}, not of {wanted!r}")
    command = our_command(
        "puzzles.make", "puzzles.json", "--game", wanted.name, *as_flags(wanted.changed_options)
    )
    raise InputError(f"no set of puzzles ships for {wanted!r}.\nTo make one: {command}")


@functools.lru_cache(maxsize=4)
def _read(text: str, name: str) -> PuzzleSet:
    with within(name):
        try:
            data = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"not JSON ({error})") from None
        return checked(PuzzleSet, data)
