"""Which of a broken-off tournament's games still count."""

import dataclasses
from collections import Counter
from pathlib import Path

import numpy as np

from training.tournaments.journal import salvage
from training.tournaments.player import Part
from training.tournaments.settings import Settings


def keep_valid_games(journal: Path, settings: Settings, fingerprints: dict[str, str]) -> list[str]:
    """Take the others out of the journal, so that they are played again. Returns what to tell the user."""
    changed, seen = Counter[str](), Counter[str]()

    def worth_keeping(part: Part) -> Part:
        labels, kept = settings.pairings[part.pairing], np.ones(len(part.rows), np.bool_)
        if not part.fingerprints:
            kept = ~part.rows["truncated"]  # who was ahead in them was not stored
            seen.update(unchecked=len(kept), truncated=int((~kept).sum()))
        for label, earlier in zip(labels, part.fingerprints, strict=False):
            if earlier != fingerprints[label]:
                changed[label] += len(kept)
                kept[:] = False
        records = [line for line, keep in zip(part.records, kept, strict=False) if keep]
        # From here on the entrants are taken to be those of today, so that a later edit is noticed.
        now = [fingerprints[label] for label in labels]
        return dataclasses.replace(part, rows=part.rows[kept], records=records, fingerprints=now)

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
