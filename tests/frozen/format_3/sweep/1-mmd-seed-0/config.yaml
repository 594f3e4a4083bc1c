format: 3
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
algorithm: mmd
steps: 256
seed: 0
workers: 1
threads: 1
device: cpu
precision: float32
opponents:
  self: 1.0
shaping: null
snapshots:
  every: 1000000
  keep: 3
network:
  kind: lines
  width: 8
  depth: 1
  backs: true
  margins: true
  parameters: {}
  encoder: null
  features: null
  weights: null
  temperature: 1.0
  hedge: 0.0
  calibration: 0
  belief: false
ppo:
  games: 1024
  rollout: 16384
  minibatch: 2048
  epochs: 1
  optimizer: soap
  learning_rate: 0.008
  final_learning_rate: 0.0
  warmup: 100000
  lead_in: 64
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
  pipeline: 1
  compile: false
learner:
  games: 4
  rollout: 128
  minibatch: 32
  optimizer: adam
  learning_rate: 0.01
  alpha: 0.05
  final_alpha: 0.01
  beta: 0.5
  magnet_rate: 0.15
  eta: 2.0
  q_lambda: 0.8
  critic: 4
  value_weight: 0.5
evaluation:
  opponents:
  - random=random-v0
  every: 20000
  games: 4
  seed: 1
  final_games: 4
  final_seed: 0
  exact: true
checkpoints:
  seconds: 10.0
  keep: 3
