"""Which of a tournament's stored games still count."""

import dataclasses
from collections import Counter
from pathlib import Path

import numpy as np
from numpy.lib.recfunctions import require_fields

from training.evaluation.duplicate import seat_games
from training.tournaments.journal import salvage
from training.tournaments.parts import Part, row_type
from training.tournaments.settings import Settings


def keep_valid_games(journal: Path, settings: Settings, fingerprints: dict[str, str]) -> list[str]:
    """Take the others out of the journal, so that they are played again. Returns what to tell the user.

    An entrant that did not load has no fingerprint, and its games wait until it does.
    """
    changed, seen = Counter[str](), Counter[str]()

    def worth_keeping(part: Part) -> Part:
        labels, kept = settings.pairings[part.pairing], np.ones(len(part.rows), np.bool_)
        if not part.fingerprints:
            part = _migrated(part, settings)
            kept = ~part.rows["truncated"]  # who was ahead in them was not stored
            seen.update(unchecked=len(kept), truncated=int((~kept).sum()))
        # From here on the entrants are taken to be those of today, so that a later edit is noticed.
        earlier = dict(zip(labels, part.fingerprints, strict=False))
        now = {label: fingerprints.get(label, earlier.get(label, "")) for label in labels}
        for label in (label for label in earlier if earlier[label] != now[label]):
            changed[label] += len(kept)
            kept[:] = False
        return dataclasses.replace(part.only(kept), fingerprints=list(now.values()))

    notices = []
    if journal.exists() and salvage(journal, worth_keeping):
        notices.append(f"{journal} was damaged, so the games that it has lost are played again.")
    notices += [
        f"{label} has changed, so its {count:,} games are played again." for label, count in changed.items()
    ]
    if seen["unchecked"]:
        notices.append(
            "An earlier release began this tournament, so its entrants could not be checked for changes. "
            f"Its {seen['truncated']:,} truncated games are played again."
        )
    return notices


def _migrated(part: Part, settings: Settings) -> Part:
    """Format 1 stored no game ids, and no counts of decisions."""
    game = settings.load_game()
    rows = require_fields(part.rows, row_type(game.players))
    seating = seat_games(game, [None, None], settings.seed, rows["number"], settings.playings[part.pairing])
    rows["game_id"] = seating.batch.view().game_id
    return dataclasses.replace(part, rows=rows)
