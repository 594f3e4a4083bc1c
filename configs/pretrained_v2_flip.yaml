# Makes `pretrained-v2` for Flip with any table and rules, on one core. First run:
#     python -m training.train pretrained_v2_flip_start --out flip_start
# flip_ppo.yaml explains these settings, and results/pretrained.md has the time and the win rates.

game:
  name: flip
  players: 4

vary:                     # a value that stands twice is drawn twice as often
  players: [2, 2, 3, 3, 4, 4, 4, 4, 4, 5, 5, 6, 7, 8, 9, 10]
  teams: [false, false, false, true]
  deck: [printed, printed, printed, printed, printed, printed, printed, printed, small]
  hand_size: [2, 3, 5, 7, 7, 7, 7, 7, 7, 7, 7, 7, 10]
  # A match is many rounds long, so a few matches make a large share of the decisions.
  target_score: [0, 0, 0, 0, 0, 0, 200, 500]
  first_card: [act, act, number]
  first_reverse: [right, right, dealer]
  reshuffle: [true, true, true, true, true, false]
  hide_backs: [false, false, true]
  must_play: [false, false, false, true]
  draw_until_playable: [false, false, true]
  wild_draw: [challenge, challenge, challenge, challenge, restricted, free]
  uno_call: [auto, auto, auto, auto, manual]
  stacking: [false, false, false, true]
  mixed_stacking: [false, false, false, true]
  wild_finish: [true, true, true, false]
  seven_zero: [false, false, true]
  jump_in: [false, false, false, false, true]

steps: 30e6               # of PPO: the start's short search misses what is paid late, such as a match

opponents:                # never pretrained-v0 or rlcard, which are kept as strangers
  self: 2
  pretrained-v1: 1
  heuristic: 2

network:
  weights: flip_start
  calibration: 10000      # so that its value is what it earns against itself
  belief: false           # the shipped one has learnt from more hands, and judges bluffs better

ppo:
  games: 2048
  rollout: 65536
  minibatch: 8192
  learning_rate: 0.001
  warmup: 1500000
  lead_in: 32
  discount: 1
  entropy: 0.02
  final_entropy: 0.003

evaluation:
  opponents: [pretrained-v1]
  every: 10e6
  games: 400
  final_games: 1000
  seed: 11
  final_seed: 12

checkpoints:
  seconds: 60
