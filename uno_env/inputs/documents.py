"""YAML and JSON files as people write them, with mistakes reported by file and line."""

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from uno_env.inputs.checks import InputError, Place, brief

MAX_BYTES = 256 * 1024
MAX_DEPTH = 32
MAX_VALUES = 50_000
"""With every alias spelt out."""

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# YAML 1.1 would read `3e-4` as text, `010` as 8 and `1:30` as 90, so plain values are read here.
_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NOTHING = ("", "~", "null")
_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_WHOLE = re.compile(rf"[-+]?{_DIGITS}")
_REAL = re.compile(rf"[-+]?(?:{_DIGITS}\.?(?:{_DIGITS})?|\.{_DIGITS})(?:[eE][-+]?[0-9]+)?")
_QUESTION_MARK = re.compile(r"(?m)^( *\? )(?!/)|\?")
_SPACES = str.maketrans({"\N{NO-BREAK SPACE}": " ", "\N{ZERO WIDTH NO-BREAK SPACE}": "", "\x1a": ""})


@dataclass
class Document:
    source: str
    data: Any = None
    lines: dict[Place, int] = field(default_factory=dict)
    overridden: dict[Place, str] = field(default_factory=dict)
    """Places whose values came from elsewhere, such as a flag."""

    def where(self, place: Place) -> str:
        for end in range(len(place), 0, -1):
            if place[:end] in self.overridden:
                return self.overridden[place[:end]]
            if place[:end] in self.lines:
                return f"{self.source}, line {self.lines[place[:end]]}"
        return self.source

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Put the file and line before any InputError about this document's data."""
        try:
            yield
        except InputError as error:
            raise ValueError(f"{self.where(error.place)}: {error}") from None


def encoding_of(start: bytes) -> str:
    """Of a text file that begins with these bytes."""
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    if b"\0" in start[:2]:
        return "utf-16-le" if start[0] else "utf-16-be"
    return "utf-8-sig"


def read_document(path: str | os.PathLike[str]) -> Document:
    try:
        with Path(path).expanduser().open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    if len(raw) > MAX_BYTES:
        raise ValueError(f"{path} is larger than the limit of {MAX_BYTES // 1024} KB")
    encoding = encoding_of(raw)
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError:
        if encoding != "utf-8-sig":
            raise ValueError(f"{path} is cut off, or no text file") from None
        text = raw.decode("cp1252", errors="replace")  # what older Windows editors write
    document = parse_document(text, os.fspath(path))
    if document.data is None:
        raise ValueError(f"{path} is empty")
    return document


def parse_document(text: str, source: str) -> Document:
    text = _tidy(text)
    content = (line.lstrip() for line in text.split("\n") if line not in ("", "---"))
    if next((line for line in content if not line.startswith("#")), "").startswith(("{", "[")):
        text = text.replace("\t", " ")  # JSON may be indented with tabs
    # To YAML a bare `?` starts a key, but positions use it for an unknown face. A stand-in gets it through.
    used = set(text)
    stand_in = next(letter for letter in map(chr, range(0xF0000, 0x10FFFE)) if letter not in used)
    text = _QUESTION_MARK.sub(lambda found: found[1] or stand_in, text)
    builder = _Builder(Document(source), _restored(yaml.parse(text, yaml.BaseLoader), stand_in))
    try:
        return builder.build()
    except yaml.MarkedYAMLError as error:
        line = getattr(error.problem_mark, "line", 0) + 1
        if "\t" in "".join(text.split("\n")[line - 1 : line]):
            raise ValueError(f"{source}, line {line}: YAML allows no tab here; use spaces") from None
        context = f"{error.context}, " if error.context else ""
        opened = getattr(error.context_mark, "line", line - 1) + 1
        start = f" (from line {opened})" if opened != line else ""
        raise ValueError(f"{source}, line {line}: not valid YAML: {context}{error.problem}{start}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise ValueError(f"{source}, line {line}: has a control character, so it is no YAML text") from None


def _restored(events: Iterator[Any], stand_in: str) -> Iterator[Any]:
    for event in events:
        if isinstance(event, yaml.ScalarEvent):
            event.value = event.value.replace(stand_in, "?")
        yield event


def _tidy(text: str) -> str:
    return "\n".join(line.rstrip(" \t") for line in re.split(r"\r\n?|\n", text.translate(_SPACES)))


def plain_value(text: str) -> Any:
    if text.lower() in _NOTHING:
        return None
    if len(text) < 100 and _WHOLE.fullmatch(text):
        return int(text)
    if len(text) < 100 and _REAL.fullmatch(text):
        return float(text)
    if len(text) > 1 and text[0] in "\u201c\u2018" and text[-1] in "\u201d\u2019":
        return text[1:-1]  # quotes that a word processor has curled
    return _WORDS.get(text.lower(), text)


def _line(event: Any) -> int:
    return event.start_mark.line + 1


class _Builder:
    """Builds data from the parser's events, within the limits, and notes the line of every place."""

    def __init__(self, document: Document, events: Iterator[Any]) -> None:
        self.document, self.events = document, events
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.count = self.deepest = 0

    def build(self) -> Document:
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                earlier, later = self.document.data, self.value(next(self.events), ())
                if earlier is not None and later is not None:
                    raise self.refusal(event, "a second document starts here, and a file holds one")
                self.document.data = earlier if later is None else later
        return self.document

    def refusal(self, event: Any, problem: str) -> ValueError:
        return ValueError(f"{self.document.source}, line {_line(event)}: {problem}")

    def value(self, event: Any, place: Place) -> Any:
        self.document.lines.setdefault(place, _line(event))
        alias = isinstance(event, yaml.AliasEvent)
        if alias and event.anchor not in self.anchors:
            raise self.refusal(
                event, f"the alias *{event.anchor} refers to nothing that is complete before it"
            )
        data, size, depth = self.anchors[event.anchor] if alias else (None, 1, 0)
        before, deepest_before = self.count, self.deepest
        self.count, self.deepest = self.count + size, len(place) + depth
        if self.count > MAX_VALUES:
            raise self.refusal(event, f"more than the limit of {MAX_VALUES:,} values, with aliases spelt out")
        if self.deepest > MAX_DEPTH:
            raise self.refusal(event, f"nested deeper than the limit of {MAX_DEPTH} levels")
        if not alias:
            data = self.fresh_value(event, place)
            if event.anchor:
                self.anchors[event.anchor] = data, self.count - before, self.deepest - len(place)
        self.deepest = max(self.deepest, deepest_before)
        return data

    def fresh_value(self, event: Any, place: Place) -> Any:
        if event.tag is not None:
            raise self.refusal(event, f"tags such as {brief(event.tag)} are not read")
        if isinstance(event, yaml.ScalarEvent):
            return event.value if event.style else plain_value(event.value)
        if isinstance(event, yaml.MappingStartEvent):
            return self.mapping(place)
        items: list[Any] = []
        while not isinstance(item := next(self.events), yaml.SequenceEndEvent):
            items.append(self.value(item, (*place, len(items))))
        return items

    def mapping(self, place: Place) -> dict[str, Any]:
        data: dict[str, Any] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self.refusal(event, "a key must be a plain word")
            key = event.value if event.style else event.value.strip("\u201c\u201d\u2018\u2019")
            if key in data:
                first = self.document.lines[(*place, key)]
                raise self.refusal(event, f"duplicate key {brief(key)}, first on line {first}")
            self.document.lines[(*place, key)] = _line(event)
            data[key] = self.value(next(self.events), (*place, key))
        merged = data.pop("<<", [])
        for defaults in merged if isinstance(merged, list) else [merged]:
            if not isinstance(defaults, dict):
                raise self.refusal(event, "`<<` must merge keys and values")
            data = {**defaults, **data}
        return data
