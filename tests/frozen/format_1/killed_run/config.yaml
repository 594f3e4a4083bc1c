format: 1
game:
  name: flip-v0
  players: 3
  hand_size: 7
  target_score: 0
  teams: false
  first_card: act
  must_play: false
  draw_until_playable: false
  wild_draw: challenge
  uno_call: auto
  stacking: false
  seven_zero: false
  jump_in: false
  reward: win
  max_moves: 10000
  on_illegal: raise
algorithm: ppo
steps: 768
seed: 0
workers: 1
threads: 1
device: cpu
precision: float32
opponents:
  self: 2.0
  snapshots: 1.0
  heuristic: 1.0
shaping: null
snapshots:
  every: 300
  keep: 1
network:
  kind: auto
  width: 4
  depth: 1
  parameters: {}
  encoder: null
  weights: null
  temperature: 0.0
  hedge: 0.0
ppo:
  games: 4
  rollout: 128
  minibatch: 64
  epochs: 1
  learning_rate: 0.003
  final_learning_rate: 0.0
  entropy: 0.06
  final_entropy: 0.02
  pull: 0.1
  pull_rate: 0.01
  discount: 1.0
  gae_lambda: 0.8
  clip: 0.2
  value_weight: 0.5
  stall_moves: 250
  max_grad_norm: 0.5
evaluation:
  opponents:
  - random
  every: 300
  games: 3
  seed: 1
  final_games: 3
  final_seed: 0
checkpoints:
  seconds: 0.0
  keep: 2
