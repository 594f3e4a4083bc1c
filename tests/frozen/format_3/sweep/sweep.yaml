format: 3
config:
  game:
    name: your_call
    rounds: 1
    hand_size: 2
    deck:
    - 6/0
    - 0/5
    - 2/3
  steps: 256
  network:
    width: 8
    depth: 1
    belief: false
  evaluation:
    exact: true
    opponents:
    - random
    games: 4
    final_games: 4
grid: {}
seeds:
- 0
arms:
  ppo: {}
  mmd:
    algorithm: mmd
    learner:
      critic: 4
      optimizer: adam
      games: 4
      rollout: 128
began_without_arms: false
