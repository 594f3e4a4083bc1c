game: {name: flip}
steps: 6e6
opponents: {self: 2, heuristic: 1}
evaluation: {every: 2e6, final_seed: 5, final_games: 10000}
