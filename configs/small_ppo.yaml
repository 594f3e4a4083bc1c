# Classic UNO with 28 cards, for trying an idea in a few seconds of learning.
# flip_ppo.yaml shows more settings, and docs/training.md lists them all.

game:
  name: classic
  deck: small
  hand_size: 5

steps: 3e5                # the learner's unforced decisions

opponents:                # each gets its weight's share of the games
  self: 1
  heuristic: 1

network:
  width: 64
