"""Tournament files and journals of formats 1 and 2."""

import csv
import dataclasses
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.recfunctions import require_fields

from agents.bots import Bot
from training.evaluation.duplicate import seat_games
from training.migrations import bare_names_of, with_successor, with_version
from training.outputs.folder import SUMMARY_FILE, csv_cell
from training.tournaments import journal
from training.tournaments.entrants import Entrants
from training.tournaments.games_csv import GAMES_FILE
from training.tournaments.journal import FINISHED_JOURNAL_FILE, Entry, Part, row_type, with_forfeits_lost
from training.tournaments.settings import Settings
from uno_env.inputs import formats
from uno_env.inputs.checks import checked
from uno_env.replays.records import RECORDS_FILE

EVERY_KEY = ("game", "agents", "against", "games", "seed", "sequential", "records", "forfeit", "workers")


def upgraded_settings(data: dict[str, Any], say: Callable[[str], None]) -> Settings:
    data, number = dict(data), data.get("format")
    versions = bare_names_of(data, EVERY_KEY)
    if number in (1, 2):
        data["format"] = formats.TOURNAMENT.newest
    if versions and isinstance(agents := data.get("agents"), list):
        data["agents"] = [with_version(name, versions) for name in agents]
        labels = checked(Settings, data | {"against": []}).entrants if len(agents) > 1 else {}
        if isinstance(against := data.get("against"), list):
            data["against"] = [name if name in labels else with_version(name, versions) for name in against]
    if (versions or number in (1, 2)) and "fallback" in data:
        data["fallback"] = with_successor(with_version(data["fallback"], versions), say)
    settings = checked(Settings, data)
    if number != 1:
        return settings
    # Format 1 took the pairs in lexicographic order, and the games' ids follow from that.
    places = {label: place for place, label in enumerate(settings.entrants)}
    pairs = [sorted(places[label] for label in pair) for pair in settings.usual_pairs]
    order = sorted(range(len(pairs)), key=pairs.__getitem__)
    return checked(Settings, data | {"order": order}) if order != sorted(order) else settings


def upgrade_journal(folder: Path, entrants: Entrants, say: Callable[[str], None]) -> None:
    """Where the games' agents cannot be checked for changes, they are taken to be those of today."""
    path, settings = journal.journal_in(folder), entrants.settings
    if path is None and _is_finished_in_format_1(folder):
        path, number, found = folder / FINISHED_JOURNAL_FILE, 1, _from_games_csv(folder, settings)
    elif path and (number := journal.format_of(path) or formats.JOURNAL.newest) < formats.JOURNAL.newest:
        found = journal.entries(path, _of_format_1 if number == 1 else journal.checked_entry)
    else:
        return
    # The fingerprint of one of our own agents that was passed as an object covered that release's source.
    ours = {label for label in entrants.objects if not isinstance(entrants.agents.get(label), Bot)}
    truncated = 0

    def upgraded(first: int, part: Part) -> Entry:
        nonlocal truncated
        labels = settings.pairings[part.pairing]
        stored = dict(zip(labels, part.fingerprints, strict=False))
        part.fingerprints = [
            stored[label] if label in stored and label not in ours else entrants.fingerprint(label)
            for label in labels
        ]
        if number == 1:  # who was ahead in a truncated game was not stored
            truncated += int(part.rows["truncated"].sum())
            part = _with_game_ids(part, settings).only(~part.rows["truncated"])
        with_forfeits_lost(settings.load_game(), part.rows)
        return first, part

    journal.write_anew(path, (entry and upgraded(*entry) for entry in found), say)
    if number == 1:
        say(
            "An earlier release began this tournament, so its entrants could not be checked for changes. "
            f"Its {truncated:,} truncated games are played again."
        )


def _is_finished_in_format_1(folder: Path) -> bool:
    summary = folder / SUMMARY_FILE
    return summary.exists() and "fingerprints" not in json.loads(summary.read_bytes())


def _of_format_1(row: tuple[Any, ...]) -> Entry | None:
    """It ends with the timings and has no checksum, so look for what no game could have given."""
    first, pairing, games, records, timings = row[:5]
    rows = (part := journal.decoded(pairing, games, records, timings, "[]", "[]")).rows
    in_order = rows["number"][0] >= first and (np.diff(rows["number"]) > 0).all()
    are_played = (rows["moves"] > 0).all() and (rows["winners"].any(axis=1) | rows["truncated"]).all()
    return (first, part) if in_order and are_played else None


def _with_game_ids(part: Part, settings: Settings) -> Part:
    """Format 1 stored none, and no counts of decisions."""
    game = settings.load_game()
    rows = require_fields(part.rows, row_type(game.players))
    seating = seat_games(game, [None, None], settings.seed, rows["number"], settings.playings[part.pairing])
    rows["game_id"] = seating.batch.view().game_id
    return dataclasses.replace(part, rows=rows)


def _from_games_csv(folder: Path, settings: Settings) -> Iterator[Entry | None]:
    """A finished tournament of format 1 kept no journal. Its outputs lack only the behaviour statistics."""
    with (folder / GAMES_FILE).open(encoding="utf-8", newline="") as file:
        games = list(csv.DictReader(file))
    records = (folder / RECORDS_FILE).read_text(encoding="utf-8").splitlines() if settings.records else []
    lines, seats = defaultdict(list), range(settings.load_game().players)
    for line, game in enumerate(games):
        lines[game["agent"], game["opponent"]].append(line)
    for pairing, labels in enumerate(settings.pairings):
        own = lines[csv_cell(labels[0]), csv_cell(labels[1])]
        rows = np.zeros(len(own), row_type(len(seats)))
        for row, game in zip(rows, map(games.__getitem__, own), strict=True):
            row["number"] = int(game["deal"]) * settings.rotations + int(game["seat"])
            row["moves"], row["truncated"] = int(game["moves"]), int(game["truncated"])
            row["forfeit"] = int(game["forfeit"] or -1)
            row["winners"] = [int(game[f"won_{seat}"]) for seat in seats]
            row["scores"] = [int(game[f"score_{seat}"]) for seat in seats]
        if own:
            yield 0, Part(pairing, rows, [records[line] for line in own if records], [(0, 0), (0, 0)])
