# Makes the weights from which pretrained_v2_flip.yaml starts, on one core.
# docs/algorithms.md explains these settings, and results/pretrained.md has the time and the win rates.

game:
  name: flip
  players: 4

vary:                     # a value that stands twice is drawn twice as often
  players: [2, 3, 3, 4, 4, 4, 4, 4, 4, 4, 5, 5, 6, 7, 8, 9, 10]
  teams: [false, false, false, true]
  deck: [printed, printed, printed, printed, printed, printed, printed, printed, small]
  hand_size: [2, 3, 5, 7, 7, 7, 7, 7, 7, 7, 7, 7, 10]
  # A match is many rounds long, so a few matches make a large share of the decisions.
  target_score: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 100, 500]
  first_card: [act, act, number]
  first_reverse: [right, right, dealer]
  reshuffle: [true, true, true, true, true, false]
  hide_backs: [false, false, false, false, true]
  must_play: [false, false, false, true]
  draw_until_playable: [false, false, false, false, true]
  wild_draw: [challenge, challenge, challenge, challenge, restricted, free]
  uno_call: [auto, auto, auto, auto, manual]
  stacking: [false, false, false, true]
  mixed_stacking: [false, false, false, true]
  wild_finish: [true, true, true, false]
  seven_zero: [false, false, false, true]
  jump_in: [false, false, false, false, true]

algorithm: expert
steps: 10e6

opponents:                # they only lead to positions; never pretrained-v0 or rlcard, which are kept as strangers
  self: 2
  pretrained-v1: 1
  heuristic: 1

network:
  weights: pretrained-v1
  calibration: 10000      # so that its value is what it earns against itself
  belief: false           # the shipped one has learnt from more hands, and judges bluffs better

learner:
  games: 4096
  rollout: 131072
  minibatch: 4096
  epochs: 3
  learning_rate: 0.0015

evaluation:
  opponents: [pretrained-v1]
  every: 2500000
  games: 1000
  final_games: 4000
  seed: 11
  final_seed: 12

checkpoints:
  seconds: 60
