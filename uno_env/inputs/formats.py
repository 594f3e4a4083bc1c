"""The newest format of each kind of stored file. Each package's `migrations.py` converts the older ones."""

from dataclasses import dataclass
from typing import Any

import pydantic

from uno_env.inputs.checks import InputError


class NewerFormatError(InputError):
    pass


@dataclass(frozen=True)
class Format:
    """In a model, `Annotated[Whole, formats.CONFIG]` checks the number."""

    newest: int

    def check(self, number: int) -> int:
        if not 1 <= number <= self.newest:
            known = "format 1" if self.newest == 1 else f"formats 1 to {self.newest}"
            raise NewerFormatError(
                f"this release reads {known}, not {number}; a newer uno-lab may have written it"
            )
        return number

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return pydantic.AfterValidator(self.check).__get_pydantic_core_schema__(source, handler)


BATCH = Format(2)
CHECKPOINT = Format(3)
CONFIG = Format(3)
DECK = Format(1)
JOURNAL = Format(3)
POSITION = Format(1)
PUZZLES = Format(1)
PUZZLE_RUN = Format(1)
RECORD = Format(2)
RUN_SUMMARY = Format(2)
SWEEP = Format(3)
SWEEP_SUMMARY = Format(1)
TOURNAMENT = Format(3)
TOURNAMENT_SUMMARY = Format(1)
WEIGHTS = Format(3)
