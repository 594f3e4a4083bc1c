format: 2
game:
  name: your_call-v0
  players: 2
  rounds: 1
  hand_size: 2
  strikes: 4
  deck:
  - 6/0
  - 0/5
  - 2/3
  reward: win
  on_illegal: raise
vary: {}
algorithm: ppo
steps: 300
seed: 0
workers: 1
threads: 1
device: cpu
precision: float32
opponents:
  self: 1.0
shaping: null
agent_versions:
  uniform: uniform-v0
  random: random-v0
  heuristic: heuristic-v0
  pretrained: pretrained-v1
  search: search-v1
  rlcard: rlcard-v0
snapshots:
  every: 1000000
  keep: 3
network:
  kind: auto
  width: 4
  depth: 1
  parameters: {}
  encoder: null
  weights: null
  temperature: 0.0
  hedge: 0.0
  calibration: 0
ppo:
  games: 4
  rollout: 128
  minibatch: 64
  epochs: 1
  optimizer: adam
  learning_rate: 0.008
  final_learning_rate: 0.0
  warmup: 0
  lead_in: 2
  entropy: 0.1
  final_entropy: 0.02
  pull: 0.0
  pull_rate: 0.01
  discount: 1.0
  gae_lambda: 0.8
  clip: 0.2
  value_weight: 2.0
  stall_moves: 250
  extra_loss: null
  max_grad_norm: 0.5
learner: {}
evaluation:
  opponents:
  - script=heuristic
  every: 300
  games: 4
  seed: 1
  final_games: 4
  final_seed: 0
checkpoints:
  seconds: 0.0
  keep: 3
