"""The moves that a free text names, as in "I'll play the Red 4."."""

import functools
import re
from collections.abc import Iterator

from uno_env.games.free_text import Mention
from uno_env.games.uno.cards import NUMBERS, RANKS, WILD, WILD_DRAW, Side, color_spellings, rank_spellings

_WORDS = {"draw": "draws?|drawing", "pass": "pass|keep", "accept": "accept", "challenge": "challenge"}
_WORDS |= {"uno": "uno", "catch": "catch"}
_AMOUNT = rf"(?:\d|{'|'.join(NUMBERS)})"


def _ranks(rank: str) -> str:
    """A pattern, with spaces allowed anywhere. Letters and a bare "draw" would be read into other words."""
    spellings = [one for one in rank_spellings(rank) if one.isdigit() or (len(one) > 1 and one != "draw")]
    return "|".join(" ?".join(map(re.escape, one)) for one in sorted(spellings, key=len, reverse=True))


@functools.cache
def _phrases(side: Side) -> tuple[re.Pattern[str], list[str]]:
    """A pattern with a group for each phrase, the longest first, and what each names."""
    phrases, ranks = {}, [name.split()[1] for name in side.names[:RANKS]]
    for spelling, place in color_spellings(side.colors).items():
        color = side.colors[place]
        for rank in ranks if spelling == color else ranks[:10]:
            pattern = f"{color} ?(?:{_ranks(rank)})" if spelling == color else spelling + rank
            phrases[pattern] = f"play {color} {rank}"
    wild_draw = _ranks(side.wild_draw.removeprefix("wild_"))
    if not side.wild_draw_count:  # in "wild, colour pink" that word names no card
        wild_draw = r"(?:draw ?|\+ ?)colou?r"
    phrases[rf"wild(?: card)? ?(?!{side.wild_draw_count})(?:{wild_draw})"] = side.wild_draw
    if side.wild_draw_count:
        count = side.wild_draw_count
        phrases[rf"(?:\+ ?|draw )(?:{count}|{NUMBERS[count]})(?! cards)"] = side.wild_draw
    phrases["wild(?:card)?"] = "wild"
    phrases[
        rf"(?:{'|'.join(side.colors)}) (?:\d+|(?:draw |\+ ?){_AMOUNT})|draw pile|draw {_AMOUNT}(?! card)"
    ] = ""
    phrases |= {color: f"color {color}" for color in side.colors}
    phrases |= {rf"(?:swap|trade)(?: [a-z]+){{0,4}} {seat}": f"swap {seat}" for seat in range(10)}
    phrases |= {pattern: move for move, pattern in _WORDS.items()}
    groups = "|".join(f"({pattern})" for pattern in phrases)
    return re.compile(rf"(?<!\w)(?:{groups})(?!\w)"), list(phrases.values())


def mentions(side: Side, text: str) -> Iterator[Mention]:
    """A wild goes with the colours that are named after it, or else with those before it."""
    pattern, meanings = _phrases(side)
    found = [Mention(meanings[(match.lastindex or 0) - 1], match.start()) for match in pattern.finditer(text)]
    colors = [mention for mention in found if mention.move.startswith("color ")]
    for mention in found:
        if mention.move in (side.names[WILD], side.names[WILD_DRAW]):
            later = [color for color in colors if color.start > mention.start]
            for name in {color.move.removeprefix("color ") for color in later or colors}:
                yield Mention(f"play {mention.move} {name}", mention.start)
        else:
            yield mention
