"""Lists of recorded games: those of a file, or the person's own."""

import json
from typing import Any

from werkzeug.utils import secure_filename

from training.web.chronicle import PERSON
from uno_env.games.base import load_stored_game
from uno_env.inputs.checks import InputError, checked, whole_number
from uno_env.replays.records import Record, scan_records
from uno_env.replays.slider import seat_names

LONGEST_NAMES = 60


def names_in(record: dict[str, Any], players: int) -> list[str]:
    return seat_names(record, players) or [f"seat {seat}" for seat in range(players)]


def person_in(names: list[str]) -> int | None:
    return names.index(PERSON) if PERSON in names else None


class Shelf:
    def __init__(self, name: str) -> None:
        self.name = name
        self.problems: list[str] = []
        self._lines: list[str] = []
        """As JSON text, which takes far less memory than its data."""
        self._summaries: list[dict[str, Any]] = []

    @classmethod
    def of_text(cls, name: str, text: str) -> "Shelf":
        """It takes the sound records, and notes the lines of the others."""
        shelf = cls(name)
        for line, found in scan_records(text):
            try:
                if isinstance(found, InputError):
                    raise found
                shelf.add(found[0])
            except InputError as error:
                shelf.problems.append(f"Line {line} is left out: {error}")
        if not len(shelf):
            raise InputError(" ".join([f"{name} holds no record.", *shelf.problems[:1]]))
        return shelf

    def __len__(self) -> int:
        return len(self._lines)

    def add(self, data: dict[str, Any]) -> None:
        record = checked(Record, data)
        game = load_stored_game(record.game, record.options)
        result = record.result.model_dump() if record.result else None
        names = names_in(data, game.players)
        self._summaries.append(
            {"title": game.title, "names": names, "moves": len(record.moves), "result": result}
        )
        self._lines.append(json.dumps(data))

    def listing(self) -> dict[str, Any]:
        return {"name": self.name, "games": self._summaries, "problems": self.problems}

    def line(self, place: int) -> str:
        return self._lines[whole_number("the game's place", place, 0, len(self) - 1)]

    def file_name(self, place: int) -> str:
        record, summary = json.loads(self.line(place)), self._summaries[place]
        players = "-v-".join(dict.fromkeys(summary["names"]))[:LONGEST_NAMES]
        deal = f"seed{record['seed']}-deal{record.get('deal', 0)}"
        return secure_filename(f"{summary['title']}-{players}-{deal}.jsonl".lower())
