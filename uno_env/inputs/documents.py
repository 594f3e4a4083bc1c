"""YAML and JSON files as people write them, with mistakes reported by file and line."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from ruamel import yaml
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError
from ruamel.yaml.tag import Tag

from uno_env.inputs.checks import InputError, Place, brief
from uno_env.inputs.files import read_text, write_atomically

MAX_BYTES = 256 * 1024
MAX_DEPTH = 32
MAX_VALUES = 50_000
"""With every alias spelt out."""

_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels, with aliases spelt out"
_STANDARD = "tag:yaml.org,2002:"
_KINDS = {f"{_STANDARD}{kind}" for kind in ("map", "seq", "str", "int", "float", "bool", "null")}
_WORDS = dict.fromkeys(("true", "yes", "on", "false", "no", "off"), "bool") | {"null": "null"}
_NOT_DECIMAL = re.compile(r"(?i)[a-df-z]|(?<![0-9])_|_(?![0-9])")
_QUESTION_MARK = re.compile(r"(?m)^( *\? )(?!/)|\?")
_TIGHT_COLON = re.compile(r"\w+:[\[{]")
_FOREIGN_LINE = re.compile(r"(?m)^ *(```|//)")
_CURLED_QUOTES = re.compile("(?s)[\u201c\u2018].*[\u201d\u2019]")
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"
_STRAY_MARKS = str.maketrans("", "", "\N{ZERO WIDTH NO-BREAK SPACE}\x1a")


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
            raise InputError(f"{self.where(error.place)}: {error}") from None


class _Resolver(yaml.VersionedResolver):
    """YAML 1.2, in which `3e-4` is a number and `010` is ten, with `yes` and `no`, and without dates."""

    processing_version = (1, 2)

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        tag = super().resolve(kind, value, implicit)
        if kind is not yaml.ScalarNode or not implicit[0]:
            return tag
        if value.lower() in _WORDS:
            return Tag(suffix=_STANDARD + _WORDS[value.lower()])
        is_text = len(value) >= 100 or _NOT_DECIMAL.search(value) or str(tag) not in _KINDS
        return self.DEFAULT_SCALAR_TAG if is_text else tag


class _Representer(yaml.SafeRepresenter):
    """What it writes reads back unchanged, here and as YAML 1.1."""

    def represent_float(self, data: float) -> Any:
        """With a point and no exponent, since readers of YAML 1.1 take `1e-05` for text."""
        return self.represent_scalar(f"{_STANDARD}float", np.format_float_positional(data, trim="0"))

    def represent_str(self, data: str) -> Any:
        """Within quotes, nothing is taken for the slip of a word processor, or for a merge."""
        needs_quotes = not data.isprintable() or _CURLED_QUOTES.fullmatch(data) or data == "<<"
        return self.represent_scalar(f"{_STANDARD}str", data, style='"' if needs_quotes else None)


_Representer.add_representer(float, _Representer.represent_float)
_Representer.add_representer(str, _Representer.represent_str)


def _library() -> yaml.YAML:
    library: Any = yaml.YAML(typ="safe", pure=True)
    library.Resolver, library.Representer = _Resolver, _Representer
    library.max_depth, library.width = MAX_DEPTH + 1, MAX_BYTES  # a value stays on its line
    library.default_flow_style = library.sort_base_mapping_type_on_output = False
    return library


def read_document(path: str | os.PathLike[str]) -> Document:
    document = parse_document(read_text(path, MAX_BYTES), os.fspath(path))
    if document.data is None:
        raise InputError(f"{path} is empty")
    return document


def write_document(path: Path, data: Any) -> None:
    _library().dump(data, text := io.StringIO())
    write_atomically(path, text.getvalue())


def parse_document(text: str, source: str) -> Document:
    lines = [line.rstrip(" \t") for line in re.split(r"\r\n?|\n", text.translate(_STRAY_MARKS))]
    text, content = "\n".join(lines), (line.lstrip() for line in lines if line not in ("", "---"))
    if next((line for line in content if not line.startswith("#")), "").startswith(("{", "[")):
        text = text.replace("\t", " ")  # JSON may be indented with tabs
    try:
        return _load(text, Document(source))
    except MarkedYAMLError as error:
        line, problem = error.problem_mark.line + 1, error.problem
        faulty = "".join(text.split("\n")[line - 1 : line])
        is_ours = type(error) is MarkedYAMLError
        if isinstance(error, MaxDepthExceededError):
            problem = _TOO_DEEP
        elif not is_ours and "\t" in faulty:
            problem = "YAML allows no tab here; use spaces"
        elif not is_ours and (tight := _TIGHT_COLON.search(faulty)):
            problem = f"put a space after the colon in {brief(tight[0])}"
        elif not is_ours and (foreign := _FOREIGN_LINE.search(text)):
            line = text.count("\n", 0, foreign.start()) + 1
            problem = f"YAML has no lines that start with {foreign[1]}; delete it, or start it with #"
        elif not is_ours:
            opened = error.context_mark.line + 1 if error.context_mark else line
            problem = f"not valid YAML: {', '.join(filter(None, (error.context, problem)))}"
            problem += f" (from line {opened})" * (opened != line)
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        problem = "has a control character, so it is no YAML text; save it as UTF-8"
    raise InputError(f"{source}, line {line}: {problem}")


def _load(text: str, document: Document) -> Document:
    # To YAML a bare `?` starts a key, but positions use it for an unknown face. A stand-in gets it through.
    used = set(text)
    stand_in = next(letter for letter in map(chr, range(0xF0000, 0x10FFFE)) if letter not in used)
    library = _library()
    library.composer.warn_double_anchors = False
    text = _QUESTION_MARK.sub(lambda found: found[1] or stand_in, text)
    for root in library.compose_all(text.replace(_NO_BREAK_SPACE, " ")):
        lines: dict[Place, int] = {}
        for count, (node, place) in enumerate(_walk(root, (), lines), 1):
            if count > MAX_VALUES:
                raise _refusal(node, f"more than the limit of {MAX_VALUES:,} values, with aliases spelt out")
            if len(place) > MAX_DEPTH:
                raise _refusal(node, _TOO_DEEP)
            if node.tag not in _KINDS:
                raise _refusal(node, f"tags such as {brief(node.tag)} are not read")
            for scalar in [key for key, _ in node.value] if isinstance(node, yaml.MappingNode) else [node]:
                _restore(scalar, text, stand_in)
        if (data := library.constructor.construct_document(root)) is not None:
            if document.data is not None:
                root.start_mark.line = text.count("\n", 0, text.rfind("---", 0, root.start_mark.index))
                raise _refusal(root, "a second document starts here, and a file holds one")
            document.data, document.lines = data, lines
    return document


def _walk(node: Any, place: Place, lines: dict[Place, int]) -> Iterator[tuple[Any, Place]]:
    """Every value with its place, aliases spelt out. It notes their lines, and makes every key a text."""
    lines.setdefault(place, node.start_mark.line + 1)
    yield node, place
    if isinstance(node, yaml.SequenceNode):
        for index, item in enumerate(node.value):
            yield from _walk(item, (*place, index), lines)
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _refusal(key, "a key must be a plain word")
            if (below := (*place, key.value)) in lines:
                raise _refusal(key, f"duplicate key {brief(key.value)}, first on line {lines[below]}")
            key.tag = _STANDARD + ("merge" if key.value == "<<" and not key.style else "str")
            lines[below] = key.start_mark.line + 1
            yield from _walk(value, below, lines)


def _restore(node: Any, text: str, stand_in: str) -> None:
    """Give a value the letters that `text` has for it. A no-break space is a space only between values."""
    if not isinstance(node, yaml.ScalarNode):
        return
    written = text[node.start_mark.index : node.end_mark.index]
    is_block_or_anchored = written.startswith(("|", ">", "&", "!"))
    if _NO_BREAK_SPACE in written and not is_block_or_anchored:
        node.value = _library().compose(written).value
    # JSON escapes an emoji as two halves, which the library leaves apart.
    joined = node.value.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    node.value = joined.replace(stand_in, "?")
    if not node.style and _CURLED_QUOTES.fullmatch(node.value):  # as a word processor writes them
        node.value, node.style = node.value[1:-1], '"'


def _refusal(node: Any, problem: str) -> MarkedYAMLError:
    return MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
