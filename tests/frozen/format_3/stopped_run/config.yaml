format: 3
game:
  name: flip-v0
  players: 2
  hand_size: 7
  target_score: 0
  teams: false
  first_card: act
  first_reverse: right
  deck: printed
  reshuffle: true
  hide_backs: false
  must_play: false
  draw_until_playable: false
  wild_draw: challenge
  uno_call: auto
  stacking: false
  mixed_stacking: false
  wild_finish: true
  seven_zero: false
  jump_in: false
  reward: win
  max_moves: 10000
  on_illegal: raise
vary: {}
algorithm: ppo
steps: 600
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
  kind: cards
  width: 32
  depth: 1
  backs: true
  parameters: {}
  encoder: null
  weights: null
  temperature: 0.0
  hedge: 0.0
  calibration: 0
  belief: true
ppo:
  games: 4
  rollout: 128
  minibatch: 64
  epochs: 1
  optimizer: adam
  learning_rate: 0.008
  final_learning_rate: 0.0
  warmup: 0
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
learner: {}
evaluation:
  opponents:
  - random=random-v0
  - heuristic=heuristic-v0
  every: 2000000
  games: 4
  seed: 1
  final_games: 4
  final_seed: 0
checkpoints:
  seconds: 10.0
  keep: 3
