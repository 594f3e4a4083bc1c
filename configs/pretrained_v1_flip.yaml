# Makes `pretrained-v1` for Flip with any table and rules, on one core.
# flip_ppo.yaml explains these settings, and results/pretrained.md has the time and the win rates.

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

steps: 100e6

opponents:                # never pretrained-v0 or rlcard, which are kept as strangers
  self: 1
  heuristic: 1

network:
  chains: false
  backs: false
  calibration: 20000      # so that its value is what it earns against itself

ppo:
  games: 4096
  rollout: 65536
  minibatch: 8192
  learning_rate: 0.005
  warmup: 500000
  lead_in: 32
  discount: 1
  entropy: 0.06
  final_entropy: 0.01

evaluation:
  opponents: [heuristic]
  every: 10e6
  games: 1000
  final_games: 2000

checkpoints:
  seconds: 60
