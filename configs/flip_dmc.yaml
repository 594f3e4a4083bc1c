# Two-seat UNO Flip with the learner of Deep Monte Carlo, on λ-returns.
# docs/algorithms.md lists its settings.

game:
  name: flip

algorithm: dmc
steps: 7e6                # the learner's unforced decisions
workers: 2

opponents:                # each gets its weight's share of the games
  self: 6
  heuristic: 3
  random: 1

learner:
  q_lambda: 0.8           # 1 is Deep Monte Carlo proper, but the whole return of a long game is mostly luck
