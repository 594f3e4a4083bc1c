"""Lists of recorded games: those of a file, or the person's own, which are kept in one."""

import json
from pathlib import Path
from typing import Any

import filelock
from werkzeug.utils import secure_filename

import uno_env
from training.outputs.folder import LOCK_FILE
from training.web.chronicle import PERSON
from uno_env.engine.transcript import ILLEGAL
from uno_env.games.base import load_stored_game
from uno_env.games.story import listed
from uno_env.inputs.checks import InputError, checked
from uno_env.inputs.files import read_text, write_atomically
from uno_env.replays.batched import faults_of
from uno_env.replays.records import RECORDS_FILE, Record, scan_records
from uno_env.replays.slider import seat_names

LONGEST_NAMES = 60


def names_in(record: dict[str, Any], players: int) -> list[str]:
    return seat_names(record, players) or [f"seat {seat}" for seat in range(players)]


def person_in(names: list[str]) -> int | None:
    return names.index(PERSON) if PERSON in names else None


def _summary(game: uno_env.Game, record: Record) -> dict[str, Any]:
    """`outcomes` has, by seat, a word that the list can be filtered by."""
    names, result = names_in(vars(record), game.players), record.result
    if result is None or result.truncated:
        told, outcomes = "stopped at its limit" if result else "broken off", ["unfinished"] * game.players
    elif record.moves[-1:] == [ILLEGAL] and game.options["on_illegal"] == "forfeit":
        losers = [seat for seat in range(game.players) if seat not in result.winners]
        told, outcomes = f"forfeited by {_named(names, losers)}", ["forfeit"] * game.players
    else:
        best = "tied" if len(result.winners) > 1 + game.teams else "won"
        scores = f" ({' : '.join(map(str, result.scores))})" * any(result.scores)
        told = f"{best} by {_named(names, result.winners)}{scores}"
        outcomes = [best if seat in result.winners else "lost" for seat in range(game.players)]
    return {
        "title": game.title,
        "names": names,
        "moves": len(record.moves),
        "result": told,
        "outcomes": outcomes,
    }


def _named(names: list[str], seats: list[int]) -> str:
    return listed(dict.fromkeys(names[seat] for seat in seats) or ["nobody"])


class Shelf:
    def __init__(self, name: str, text: str) -> None:
        """A damaged record keeps its place, so that a game's number is the same in any program."""
        self.name, read, faults = name, {}, {}
        self._lines: dict[int, str] = {}
        """By place, as JSON text, which takes far less memory than its data."""
        first_lines = []
        for place, (line, found) in enumerate(scan_records(text)):
            first_lines.append(line)
            try:
                if isinstance(found, InputError):
                    raise found
                data, record = found
                read[place] = load_stored_game(record.game, record.options), record
                self._lines[place] = json.dumps(data)
            except InputError as error:
                faults[place] = error
        faults |= faults_of(read)
        self.games = [
            {"damage": f"line {line}: {faults[place]}"} if place in faults else _summary(*read[place])
            for place, line in enumerate(first_lines)
        ]

    @classmethod
    def of_file(cls, name: str, text: str) -> "Shelf":
        shelf = cls(name, text)
        if not shelf._lines:
            raise InputError(
                "; ".join([f"{name} holds no record", *(game["damage"] for game in shelf.games[:1])])
            )
        return shelf

    def __len__(self) -> int:
        return len(self.games)

    def line(self, place: int) -> str:
        if place >= len(self):
            raise InputError(f"“{self.name}” has no game {place + 1}. Choose one from this list.")
        if damage := self.games[place].get("damage"):
            raise InputError(f"Game {place + 1} is damaged, at {damage}")
        return self._lines[place]

    def file_name(self, place: int) -> str:
        record, summary = json.loads(self.line(place)), self.games[place]
        players = "-v-".join(dict.fromkeys(summary["names"]))[:LONGEST_NAMES]
        deal = f"seed{record['seed']}-deal{record.get('deal', 0)}"
        return secure_filename(f"{summary['title']}-{players}-{deal}.jsonl".lower())


class OwnShelf(Shelf):
    """The person's games, of this start of the command and of the earlier ones."""

    def __init__(self, folder: Path) -> None:
        self.file = folder / RECORDS_FILE
        super().__init__("Your games", self._stored())

    def add(self, data: dict[str, Any]) -> None:
        """If the file cannot be written, this raises an OSError or an InputError, but the game is listed."""
        record, line = checked(Record, data), json.dumps(data)
        self._lines[len(self)] = line
        self.games.append(_summary(load_stored_game(record.game, record.options), record))
        self.file.parent.mkdir(parents=True, exist_ok=True)
        # Another command may keep its games there too, and an editor may have saved it in any encoding.
        with filelock.FileLock(self.file.with_name(LOCK_FILE)):
            write_atomically(self.file, f"{self._stored().rstrip()}\n{line}\n".lstrip())

    def _stored(self) -> str:
        return read_text(self.file) if self.file.exists() else ""
