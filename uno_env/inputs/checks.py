"""Checks on what users pass in. Kernels check no bounds, so nothing reaches them unchecked."""

import difflib
import functools
import numbers
import re
import reprlib
import types
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin
from unicodedata import normalize

import numpy as np
import pydantic

from uno_env.core.structs import Array

M = TypeVar("M", bound=pydantic.BaseModel)
Place = tuple[str | int, ...]

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 80
brief = _brief.repr


class InputError(ValueError):
    """A user's mistake. A command shows it as a line or two, and any other exception with its traceback.

    In nested data, `place` is the keys that lead to the mistake, so that a file can name the line.
    """

    def __init__(self, problem: str, place: Place = ()) -> None:
        super().__init__(problem, place)
        self.problem, self.place = problem, place

    def __str__(self) -> str:
        return f"{'.'.join(map(str, self.place))}: {self.problem}" if self.place else self.problem


@contextmanager
def within(*keys: str | int) -> Iterator[None]:
    """Any InputError is about what lies below these keys."""
    try:
        yield
    except InputError as error:
        raise InputError(error.problem, (*keys, *error.place)) from error.__cause__


def plain_word(text: Any) -> Any:
    """`Your-Call` -> `your_call`. Whatever is no text passes through, for a later check to refuse."""
    return re.sub(r"[\s_-]+", "_", normalize("NFKC", text).strip().lower()) if isinstance(text, str) else text


def printable(text: str) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return "".join(
        letter if letter.isprintable() or letter == "\n" else repr(letter)[1:-1] for letter in text
    )


def suggestion(wrong: Any, known: Iterable[str]) -> str:
    known = list(known)
    nearest = difflib.get_close_matches(str(wrong)[:100], known, n=1)
    if nearest:
        return f"did you mean {nearest[0]!r}?"
    return f"choose from {', '.join(known[:24])}{', ...' if len(known) > 24 else ''}"


def _number(value: Any) -> Any:
    if isinstance(value, bool | np.bool_):
        raise InputError(f"must be a number, not {value}")
    return value.item() if isinstance(value, np.generic) else value


Word = pydantic.BeforeValidator(plain_word)
Whole = Annotated[int, pydantic.BeforeValidator(_number)]
Real = Annotated[float, pydantic.BeforeValidator(_number), pydantic.AllowInfNan(False)]
Seed = Annotated[Whole, pydantic.Field(ge=0)]


class Model(pydantic.BaseModel):
    """Settings whose docstrings are their documentation, and which refuse unknown keys."""

    model_config = pydantic.ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True
    )


def checked(model: type[M], data: Any) -> M:
    """Validate `data`, or raise an InputError that names the first mistake."""
    if not isinstance(data, Mapping | model):
        raise InputError(f"expected keys and values, not {brief(data)}")
    try:
        return model.model_validate(data)
    except pydantic.ValidationError as error:
        # A misspelt key also makes the right one missing, and is the better thing to hear about.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        raise _explain(model, first) from None


def _explain(model: type[pydantic.BaseModel], found: Any) -> InputError:
    place = tuple(key for key in found["loc"] if key != "[key]")
    cause = found.get("ctx", {}).get("error")
    if isinstance(cause, InputError):
        return InputError(cause.problem, (*place, *cause.place))
    if isinstance(cause, Exception):
        raise cause  # pydantic takes any ValueError in a validator for the user's mistake
    if found["type"] == "extra_forbidden":
        return InputError(f"unknown key; {suggestion(place[-1], _keys_at(model, place[:-1]))}", place)
    if found["type"] == "missing":
        return InputError("is missing", place)
    if found["type"] == "too_long":
        limit = found["ctx"]["max_length"]
        return InputError(f"has {len(found['input'])} entries, and the limit is {limit}", place)
    if found["type"] == "model_type":
        return InputError(f"expected keys and values, not {brief(found['input'])}", place)
    return InputError(f"{found['msg'].removeprefix('Input ')}, not {brief(found['input'])}", place)


def _keys_at(model: Any, place: Place) -> list[str]:
    for key in place:
        model = model.model_fields[key].annotation if isinstance(key, str) else get_args(model)[0]
        if get_origin(model) in (Union, types.UnionType):
            model = get_args(model)[0]
    return list(model.model_fields)


def check_seats(position: Model, players: int, by_seat: Iterable[str], seats: Iterable[str]) -> None:
    """The keys in `by_seat` must have an entry for each seat, and those in `seats` must name one."""
    for key in by_seat:
        if (entries := getattr(position, key)) is not None and len(entries) != players:
            raise InputError(f"has {len(entries)} seats, but the game has {players} players", (key,))
    for key in seats:
        if (seat := getattr(position, key)) is not None and seat >= players:
            raise InputError(f"must be a seat from 0 to {players - 1}, not {seat}", (key,))


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    """`value` as an int from `low` to `high`. A float such as 1e6 will do if it is whole."""
    whole = isinstance(value, numbers.Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not whole or value < low or (high is not None and value > high):
        span = f"of at least {low}" if high is None else f"from {low} to {high}"
        raise InputError(f"{name} must be a whole number {span}, not {brief(value)}")
    return int(value)


def whole_numbers(name: str, values: Any, count: int | None = None) -> Array:
    """`values` as a contiguous, writable (count,) int64 array, which is the one type that kernels get."""
    try:
        array = np.asarray(values)
    except (ValueError, TypeError) as error:
        raise InputError(f"{name} must be a list or array of whole numbers: {error}") from None
    if array.dtype.kind not in "iu" and array.size:
        raise InputError(f"{name} must be whole numbers, not {array.dtype} such as {brief(array.flat[0])}")
    if array.ndim != 1 or (count is not None and len(array) != count):
        raise InputError(f"{name} must have shape ({'n' if count is None else count},), not {array.shape}")
    return array if array.dtype == np.int64 and array.flags.carray else array.astype(np.int64)


def numbers_below(name: str, values: Any, limit: int, count: int | None = None) -> Array:
    array = whole_numbers(name, values, count)
    # Seen as unsigned, a negative number is a huge one.
    if len(array) and array.view(np.uint64).max() >= limit:
        wrong = array[(array < 0) | (array >= limit)][0]
        raise InputError(f"{name} must be from 0 to {limit - 1}, not {wrong}")
    return array


def seed_key(seed: Any) -> int:
    """A seed of any size as a 63-bit key. Neighbouring seeds give unrelated keys."""
    return _key_of(whole_number("seed", seed, 0))


@functools.lru_cache(maxsize=256)
def _key_of(seed: int) -> int:
    return int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]) >> 1
