game: {name: flip, players: 3, stacking: true}
steps: 1e6
opponents: {self: 2, heuristic-v0: 1}
ppo:
  learning_rate: 3e-4
