format: 1
config:
  steps: 200
  precision: float32
  evaluation:
    opponents:
    - random
    - script=heuristic
    every: 300
    games: 4
    final_games: 4
  checkpoints:
    seconds: 0
  game:
    name: your_call
    rounds: 1
    hand_size: 2
    deck:
    - 6/0
    - 0/5
    - 2/3
  network:
    width: 4
    depth: 1
  ppo:
    games: 4
    rollout: 128
    minibatch: 64
  agent_versions:
    uniform: uniform-v0
    random: random-v0
    heuristic: heuristic-v0
    pretrained: pretrained-v1
    search: search-v1
    rlcard: rlcard-v0
grid:
  ppo.entropy:
  - 0.01
  - 0.05
seeds:
- 0
