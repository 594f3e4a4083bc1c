"""`games.csv` and `records.jsonl`."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from training.console.commands import printable
from training.evaluation.duplicate import rotations, shares
from training.tournaments.player import Part
from training.tournaments.settings import Settings
from uno_env.inputs.files import PARTIAL

GAMES_FILE, RECORDS_FILE = "games.csv", "records.jsonl"


def csv_cell(text: str) -> str:
    """Users' text, with a `'` before whatever a spreadsheet would run as a formula."""
    text = printable(text).replace("\n", " ")
    return f"'{text}" if text.lstrip()[:1] in ("=", "+", "-", "@") else text


class Listing:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self.settings = settings
        self.paths = [folder / GAMES_FILE, *[folder / RECORDS_FILE] * settings.records]

    def append(self, part: Part, suffix: str = "") -> None:
        texts = (self._lines(part), "".join(f"{line}\n" for line in part.records))
        for path, text in zip(self.paths, texts, strict=False):
            with Path(f"{path}{suffix}").open("ab") as file:
                file.write(text.encode())

    def rewrite(self, parts: Iterable[Part]) -> None:
        seats = [
            f"{column}_{seat}" for column in ("won", "score") for seat in range(self.settings.rules.players)
        ]
        header = ",".join(["agent,opponent,deal,seat,share,moves,truncated,forfeit", *seats])
        for path, text in zip(self.paths, (f"{header}\n", ""), strict=False):
            Path(f"{path}{PARTIAL}").write_bytes(text.encode())
        for part in parts:
            self.append(part, PARTIAL)
        for path in self.paths:
            Path(f"{path}{PARTIAL}").replace(path)

    def _lines(self, part: Part) -> str:
        game, rows, labels = self.settings.rules, part.rows, io.StringIO()
        csv.writer(labels, lineterminator="").writerow(map(csv_cell, self.settings.pairings[part.pairing]))
        values, places = np.unique(
            shares(game, rows["number"], rows["winners"], rows["truncated"]), return_inverse=True
        )
        columns = [
            *np.divmod(rows["number"], rotations(game)),
            np.array([f"{value:.6g}" for value in values], object)[places],
            rows["moves"],
            rows["truncated"].view(np.int8),
            np.array([*map(str, range(game.players)), ""], object)[rows["forfeit"]],
            *rows["winners"].T.view(np.int8),
            *rows["scores"].T,
        ]
        line = labels.getvalue().replace("%", "%%") + ",%s" * len(columns) + "\n"
        return "".join(map(line.__mod__, zip(*(column.tolist() for column in columns), strict=True)))
