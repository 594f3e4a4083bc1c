# `flip_ppo` as it was first released: the peer of `benchmarks.learning`.
format: 1
game: {name: flip, players: 2}
steps: 16e6
workers: 2
opponents: {self: 5, snapshots: 1, heuristic: 3, random: 1}
snapshots: {every: 1e6, keep: 1}
network: {kind: symmetric, width: 128, depth: 2}
ppo: {games: 2048, rollout: 32768, minibatch: 4096, learning_rate: 3e-3, entropy: 0.1, final_entropy: 0.02}
