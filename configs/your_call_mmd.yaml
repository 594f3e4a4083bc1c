# Two-seat Your Call with magnetic mirror descent, which aims at an equilibrium.
# docs/algorithms.md lists its settings.

game:
  name: your_call

algorithm: mmd
steps: 4e6                # the learner's unforced decisions
workers: 2
