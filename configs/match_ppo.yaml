# A classic match to 500 points.
# flip_ppo.yaml shows more settings, and docs/training.md lists them all.

game:
  name: classic
  target_score: 500
  reward: points          # paid after each round; a match's win comes too late to learn from

steps: 3e6                # the learner's unforced decisions

opponents:                # each gets its weight's share of the games
  self: 1
  heuristic: 1

evaluation:
  every: 1e6
  games: 400              # a match is some twenty rounds
  final_games: 4000
