"""The moves that a free text names, as in "I call SIDE."."""

import re
from collections.abc import Iterator

from uno_env.games.free_text import Mention

_OUTCOME = r"(\d+|strike|double|switch own|switch commander)"
_CARD = re.compile(rf"\b{_OUTCOME} ?/ ?{_OUTCOME}\b")
_WAY = re.compile(r"\b(up|side)\b")
_PLACE = re.compile(r"\b(?:switch|turn|place|card) (\d+)\b(?! ?/)")


def mentions(text: str) -> Iterator[Mention]:
    for match in _CARD.finditer(text):
        card = "/".join(match.groups()).replace(" ", "_")
        yield from (Mention(f"{verb} {card}", match.start()) for verb in ("pick", "play"))
    yield from (Mention(f"call {match[1]}", match.start()) for match in _WAY.finditer(text))
    yield from (Mention(f"switch {match[1]}", match.start()) for match in _PLACE.finditer(text))
