"""Which move a language model's reply gives as its answer. No meaning is read out of its prose.

The answer is the last marked one. Without a mark, it is the whole reply if that is one move among filler, or
else the move of the lines that hold nothing else, if they agree.
"""

import json
import re
from collections.abc import Callable, Iterator
from unicodedata import normalize

REQUEST = 'End your reply with a line of the form "Move: <one of the legal moves>".'

LONGEST_PHRASE = 200
"""No move with its filler is longer, and a model that repeats itself must not keep the patterns busy."""

MovesNamed = Callable[[str], tuple[str, ...]]
"""A phrase -> the moves, legal or not, that it is a name of."""

# Some chat templates open the block themselves, and a reply that is cut off never closes it.
_THOUGHTS = re.compile(r"(?s)<think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)")
_END_OF_THOUGHTS = re.compile(r"</think(?:ing)?>")
_MARK = re.compile(
    r"""
      (?:^|(?<=[.!?]\ )) [\ \t*_`\#>]* (?:my\ )? (?:move|final\ answer) [*_`\ ]* : [*_\s]* (?P<line>.*)
    | <answer> (?P<tag>(?s:.*?)) (?:</answer>|\Z)
    | \\boxed\ *\{ (?P<box>(?:[^{}]|\{[^{}]*\})*+) \}
    | \[ (?P<brackets>[^\[\]{}]*) \]
    | (?:\\boxed|\[(?=[^\[\]{}]*\Z)) (?P<unclosed>)  # an answer that says nothing
    | (?P<json>\{)\s*"
    """,
    re.VERBOSE | re.MULTILINE,
)
_JSON_FIELDS = ("move", "action", "answer", "final answer", "final_answer", "choice")
_WRAPPING = re.compile(r"\\[a-z]+|</?answer>|^\s*(?:move|final answer) *:|[\\${}\[\]<>]")
_EMPHASIS = re.compile(r"[*_`\"“”]|(?<!\w)'|'(?!\w)")
_JOINING_HYPHEN = re.compile(r"(?<=\w) ?- ?(?=[\w+])")
_BULLET = re.compile(r"\s*[-*+] ")
_OPENING_FILLER = re.compile(
    r"^(?:(?:ok|okay|sure|well|so|then|now|hm+)[ ,.:!]+)*"
    r"(?:(?:i'll|i will|i'm going to|i am going to|i'd like to|i want to|i|let's|let me|my move is) )?"
    r"(?:(?:choose to|choose|go with) )?"
)
_CLOSING_FILLER = re.compile(r"(?:[ ,]+(?:please|then|now))+$")


def answered_moves(reply: str, moves_named: MovesNamed) -> tuple[str, ...]:
    """The moves that the reply's answer is a name of. There are none if it gives no one answer."""
    text = "\n".join(normalize("NFKC", reply).lower().replace("’", "'").splitlines())
    text = _END_OF_THOUGHTS.split(_THOUGHTS.sub("\n", text))[-1]
    if marked := list(_marked_answers(text)):
        return moves_named(_without_filler(_WRAPPING.sub(" ", marked[-1]).strip()))
    if moves := moves_named(_without_filler(text)):
        return moves
    by_line = {moves_named(_phrase(line)) for line in text.splitlines()} - {()}
    return by_line.pop() if len(by_line) == 1 else ()


def _marked_answers(text: str) -> Iterator[str]:
    """In order. A mark inside another, or inside a JSON object, is only a part of that."""
    end = 0
    while mark := _MARK.search(text, end):
        if mark.lastgroup != "json":
            end = mark.end()
            yield mark[mark.lastgroup or 0]
            continue
        try:
            fields, end = json.JSONDecoder(strict=False).raw_decode(text, mark.start())
        except (ValueError, RecursionError):
            yield ""  # a broken object hides its answer, and an earlier one does not stand in for it
            end = len(text) if (close := text.rfind("}", mark.start())) < 0 else close
            continue
        yield from (str(value) for name, value in fields.items() if name in _JSON_FIELDS)


def _phrase(text: str) -> str:
    """Without emphasis, quotes and a closing stop. An item of a list is an option, and so says nothing."""
    if _BULLET.match(text) or "\n" in (text := text.strip()) or len(text) > LONGEST_PHRASE:
        return ""
    return " ".join(_JOINING_HYPHEN.sub(" ", _EMPHASIS.sub(" ", text)).split()).rstrip(".! ")


def _without_filler(text: str) -> str:
    return _CLOSING_FILLER.sub("", _OPENING_FILLER.sub("", _phrase(text)))
