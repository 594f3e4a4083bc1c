# Classic UNO with 28 cards, for trying an idea in about ten seconds.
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

ppo:
  games: 512
  rollout: 8192
  learning_rate: 0.012    # a short run bears a higher rate
  warmup: 30000

evaluation:
  every: 1e5
