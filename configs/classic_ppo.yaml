# Two-seat classic UNO.
# flip_ppo.yaml shows more settings, and docs/training.md lists them all.

game:
  name: classic

steps: 2.5e6              # the learner's unforced decisions
workers: 2

opponents:                # each gets its weight's share of the games
  self: 2
  heuristic: 2            # self-play alone learns little about seats that never bluff or challenge
  random: 1
