"""The newest format of each kind of stored file. Every older one is still read, and means what it did."""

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


BATCH = Format(2)  # 1 held the games as raw bytes
CHECKPOINT = Format(2)  # 1 held the metrics by position
CONFIG = Format(2)  # 1 has other defaults, which it keeps
DECK = Format(1)
JOURNAL = Format(2)  # 1 had no checksums, fingerprints or remarks, and no winners for truncated games
POSITION = Format(1)
RECORD = Format(2)  # 1 had no `game_id`, `notes`, `rejected` or `fallbacks`
RUN_SUMMARY = Format(1)
SWEEP = Format(1)
SWEEP_SUMMARY = Format(1)
TOURNAMENT = Format(2)  # 1 numbers its pairings so that a late entry would change the others' games
TOURNAMENT_SUMMARY = Format(1)
WEIGHTS = Format(2)  # 1 also held `observation_version`, which the game's name implies
