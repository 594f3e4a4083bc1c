"""A table of users' text in the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text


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
