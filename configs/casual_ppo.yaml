# UNO as most families play it: no challenges, and whoever can play must.
# flip_ppo.yaml shows more settings, and docs/training.md lists them all.
format: 2

game:
  name: casual

steps: 3e6                # the learner's unforced decisions

opponents:                # each gets its weight's share of the tables
  self: 1
  heuristic: 1

evaluation:
  every: 1e6
