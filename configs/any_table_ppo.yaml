# One network for classic UNO with two to six seats, with and without house rules.
# flip_ppo.yaml shows more settings, and docs/training.md lists them all.

game:
  name: classic

vary:                     # each game draws one value from each list
  players: [2, 3, 4, 5, 6]
  stacking: [false, true]
  seven_zero: [false, true]

steps: 4e6                # the learner's unforced decisions

opponents:                # each gets its weight's share of the games
  self: 1
  heuristic: 1

evaluation:
  every: 1e6
  games: 1000
  final_games: 10000
