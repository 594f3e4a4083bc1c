"""The HTML that commands write. Whatever a template is given is escaped."""

from typing import Any

import jinja2

from uno_env.inputs.checks import printable


def percent(value: float | None) -> str:
    return "–" if value is None else f"{value:.1%}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def amount(number: float) -> str:
    if isinstance(number, int):
        return f"{number:,}"
    return f"{number:,.6g}" if abs(number) < 1e5 else f"{number:,.0f}"


def page(template: str, **values: Any) -> str:
    """`template` is a path within this package's parent."""
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("training", "."), autoescape=True, undefined=jinja2.StrictUndefined
    )
    pages.filters |= {one.__name__: one for one in (percent, duration, amount, printable)}
    return pages.get_template(template).render(**values)
