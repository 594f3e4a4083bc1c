"""An agent's failure goes to the terminal, since its message may give the agent's cards away."""

import sys

from uno_env.inputs.checks import printable


def report(error: Exception, summary: str) -> str:
    """Returns what the page may say."""
    print(printable(f"error: {error}\n{getattr(error, 'details', '')}"), file=sys.stderr, flush=True)
    return f"{summary} The terminal has the details."
