format: 2
game: classic
vary:
  players: [2, 3]
steps: 40000
network: {width: 32, depth: 1}
