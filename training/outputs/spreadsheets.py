"""CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from uno_env.inputs.checks import printable


def csv_cell(text: str) -> str:
    """Users' text, with a `'` before whatever a spreadsheet would run as a formula."""
    text = printable(text).replace("\n", " ")
    return f"'{text}" if text.lstrip()[:1] in ("=", "+", "-", "@") else text


def csv_text(rows: Iterable[Iterable[Any]]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()
