# UNO Flip at a table of four. The even share is 25%.
# flip_ppo.yaml shows more settings, and docs/training.md lists them all.

game:
  name: flip
  players: 4

steps: 3e6                # the learner's unforced decisions

opponents:                # each gets its weight's share of the games
  self: 3                 # all four seats learn, so these games give the most data
  heuristic: 1

evaluation:
  every: 1e6
