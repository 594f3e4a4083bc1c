game: casual
agents: [heuristic-v0, other=random-v0]
sequential: {margin: 0.05}
