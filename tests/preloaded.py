"""What `tests.commands.python` has imported before a command starts."""

import torch._dynamo  # noqa: F401  (the first optimiser imports it)

import training.sweeps.launch
import training.tournaments.launch  # noqa: F401
import uno_env

for name in ("flip", "your_call"):
    uno_env.load_game(name)
