# Two-seat UNO Flip with Deep Monte Carlo, as in DouZero.
# docs/dmc.md lists its settings.
format: 2

game:
  name: flip

algorithm: dmc
steps: 9e6                # the learner's unforced decisions
workers: 2

opponents:                # each gets its weight's share of the tables
  self: 6
  heuristic: 3
  random: 1

learner:
  discount: 0.95          # games are long, and the return of an early move is mostly luck
