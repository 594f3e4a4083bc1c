# Two-seat UNO Flip with neural fictitious self-play.
# docs/algorithms.md lists its settings.

game:
  name: flip

algorithm: nfsp
steps: 4e6                # the learner's unforced decisions
workers: 2

opponents:                # each gets its weight's share of the games
  self: 6
  heuristic: 3
  random: 1

checkpoints:
  seconds: 60             # each one holds the reservoir
