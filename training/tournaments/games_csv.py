"""`games.csv` and `records.jsonl`."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from training.evaluation.duplicate import shares
from training.outputs.folder import csv_cell, csv_text
from training.tournaments.journal import Part
from training.tournaments.settings import Settings
from uno_env.inputs.files import PARTIAL, append
from uno_env.replays.records import RECORDS_FILE

GAMES_FILE = "games.csv"


class GamesCsv:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self.settings, self.game = settings, settings.load_game()
        self.paths = [folder / GAMES_FILE, *[folder / RECORDS_FILE] * settings.records]

    def has_games(self) -> bool:
        return self.paths[0].exists() and self.paths[0].read_bytes().count(b"\n") > 1

    def append(self, part: Part, suffix: str = "") -> None:
        texts = (self._lines(part), "".join(f"{line}\n" for line in part.records))
        for path, text in zip(self.paths, texts, strict=False):
            append(Path(f"{path}{suffix}"), text.encode())

    def rewrite(self, parts: Iterable[Part]) -> None:
        seats = [f"{column}_{seat}" for column in ("won", "score") for seat in range(self.game.players)]
        header = ",".join(["agent,opponent,deal,seat,share,moves,truncated,forfeit", *seats, "game_id"])
        for path, text in zip(self.paths, (f"{header}\n", ""), strict=False):
            append(Path(f"{path}{PARTIAL}"), text.encode())
        for part in parts:
            self.append(part, PARTIAL)
        for path in self.paths:
            Path(f"{path}{PARTIAL}").replace(path)

    def _lines(self, part: Part) -> str:
        game, rows = self.game, part.rows
        labels = csv_text([map(csv_cell, self.settings.pairings[part.pairing])]).removesuffix("\n")
        values, places = np.unique(shares(game, rows["number"], rows["winners"]), return_inverse=True)
        columns = [
            *np.divmod(rows["number"], self.settings.rotations),
            np.array([f"{value:.6g}" for value in values], object)[places],
            rows["moves"],
            rows["truncated"].view(np.int8),
            np.array([*map(str, range(game.players)), ""], object)[rows["forfeit"]],
            *rows["winners"].T.view(np.int8),
            *rows["scores"].T,
            rows["game_id"],
        ]
        line = labels.replace("%", "%%") + ",%s" * len(columns) + "\n"
        return "".join(map(line.__mod__, zip(*(column.tolist() for column in columns), strict=True)))
