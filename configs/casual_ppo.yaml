# UNO as most families play it: no challenges, and whoever can play must.
# flip_ppo.yaml shows more settings, and docs/training.md lists them all.

game:
  name: casual

steps: 3e6                # the learner's unforced decisions

opponents:                # each gets its weight's share of the games
  self: 1
  heuristic: 1

evaluation:
  every: 1e6
