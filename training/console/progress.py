"""What commands show: lines, columns, and progress, which is live in a terminal or a notebook."""

import sys
import time
from datetime import timedelta
from typing import Any, Self

from rich import box
from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from uno_env.envs.render_modes import in_notebook
from uno_env.inputs.checks import printable

LIVE_SECONDS, PLAIN_SECONDS = 0.25, 15


def clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds))).removeprefix("0:")


def per_second(count: float, seconds: float) -> float:
    """A coarse clock may not have ticked at all."""
    return count / max(seconds, 1e-3)


class Progress:
    def __init__(self, title: str, total: int, unit: str, done: int = 0, show: bool = True) -> None:
        self.title, self.total, self.unit, self.done = printable(title), total, unit, done
        self.details: list[str] = []
        self._show, self._first = show, done
        self._started = self._drawn = time.perf_counter()
        self._live: Live | None = None
        self._cell: Any = None

    def __enter__(self) -> Self:
        if self._show and in_notebook():
            self._cell = sys.modules["IPython"].display.display(self._bundle(), raw=True, display_id=True)
        elif self._show and sys.stdout.isatty() and not (console := Console()).is_dumb_terminal:
            self._live = Live(self._panel(), console=console, auto_refresh=False)
            self._live.start(refresh=True)
        elif self._show:
            print(self.title, flush=True)
        return self

    def __exit__(self, *raised: object) -> None:
        if self._live or self._cell:
            self._draw()
        if self._live:
            self._live.stop()

    def update(self, done: int, details: list[str] | None = None) -> None:
        """New `details` replace the lines under the bar, and always make a line of plain output."""
        self.done = done
        self.details = self.details if details is None else [printable(line) for line in details]
        wait = LIVE_SECONDS if self._live or self._cell else PLAIN_SECONDS
        if self._show and (details is not None or time.perf_counter() - self._drawn >= wait):
            self._draw(details is not None)

    def _draw(self, with_details: bool = True) -> None:
        self._drawn = time.perf_counter()
        if self._live:
            self._live.update(self._panel(), refresh=True)
        elif self._cell:
            self._cell.update(self._bundle(), raw=True)
        else:
            print(" | ".join([self._status(), *(self.details if with_details else [])]), flush=True)

    def _status(self) -> str:
        seconds, done = time.perf_counter() - self._started, min(self.done, self.total)
        status = f"{done / max(self.total, 1):4.0%}  {self.done:,} {self.unit}"
        if self.done <= self._first:
            return status
        rate = per_second(self.done - self._first, seconds)
        ending = f"{clock((self.total - done) / rate)} left" if done < self.total else f"in {clock(seconds)}"
        return f"{status}  {rate:,.{0 if rate >= 10 else 2}f}/s  {ending}"

    def _panel(self) -> Group:
        bar = Table.grid(padding=(0, 1))
        bar.add_row(ProgressBar(self.total, self.done, width=24), Text(self._status()))
        return Group(Text(self.title, style="bold"), bar, *map(Text, self.details))

    def _bundle(self) -> dict[str, str]:
        filled = round(24 * min(self.done / max(self.total, 1), 1))
        return {"text/plain": "\n".join([self.title, f"{'█' * filled:░<24} {self._status()}", *self.details])}


def say(text: str) -> None:
    print(printable(text), flush=True)


def print_table(columns: list[str], rows: list[list[str]], text_columns: tuple[int, ...]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for place, column in enumerate(columns):
        is_text = place in text_columns
        table.add_column(
            Text(column), justify="left" if is_text else "right", overflow="fold", no_wrap=not is_text
        )
    for row in rows:
        table.add_row(*map(Text, row))
    console = Console()
    Console(width=console.width if console.is_terminal else 1000).print(table)
