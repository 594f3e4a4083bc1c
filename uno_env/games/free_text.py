"""What the games share in reading moves out of free text."""

import re
from typing import NamedTuple
from unicodedata import normalize

_DENIAL = re.compile(r"(?:\b(?:not|cannot|no|never)|n['’]t)(?: (?:to|play|pick|call|the|my|a))* $")


class Mention(NamedTuple):
    move: str
    """Its name. It need not be legal."""
    start: int


def plain_text(text: str) -> str:
    """Lower case, with single spaces for Markdown's marks and for whatever joins words."""
    return re.sub(r"(?:[^\S\n]|[-_*`\"“”])+", " ", normalize("NFKC", text).lower())


def is_denied(text: str, mention: Mention) -> bool:
    """As in "I won't challenge"."""
    return bool(_DENIAL.search(text, max(mention.start - 40, 0), mention.start))
