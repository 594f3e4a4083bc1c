# Makes `pretrained-v2` for classic and casual UNO with any table and rules, on one core.
# flip_ppo.yaml explains these settings, and results/pretrained.md has the time and the win rates.

game:
  name: classic
  players: 4

vary:                     # a value that stands twice is drawn twice as often
  players: [2, 3, 3, 4, 4, 4, 4, 4, 4, 4, 5, 5, 6, 7, 8, 9, 10]
  teams: [false, false, false, true]
  deck: [printed, printed, printed, printed, printed, printed, printed, printed, small, tiny]
  hand_size: [2, 3, 5, 7, 7, 7, 7, 7, 7, 7, 7, 7, 10]
  # A match is many rounds long, so a few matches make a large share of the decisions.
  target_score: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 100, 500]
  first_card: [act, act, number]
  first_reverse: [right, right, dealer]
  reshuffle: [true, true, true, true, true, false]
  must_play: [false, false, false, true]
  draw_until_playable: [false, false, false, false, true]
  wild_draw: [challenge, challenge, challenge, challenge, restricted, free]
  uno_call: [auto, auto, auto, auto, manual]
  stacking: [false, false, false, true]
  mixed_stacking: [false, false, false, true]
  wild_finish: [true, true, true, false]
  seven_zero: [false, false, false, true]
  jump_in: [false, false, false, false, true]

steps: 60e6               # of PPO: here search finds too little in a finished network to teach it

opponents:                # never pretrained-v0 or rlcard, which are kept as strangers
  self: 2
  pretrained-v1: 1
  heuristic: 1

network:
  weights: pretrained-v1
  calibration: 20000      # so that its value is what it earns against itself
  belief: false           # the shipped one has learnt from more hands, and judges bluffs better

ppo:
  games: 4096
  rollout: 131072
  minibatch: 8192
  learning_rate: 0.003
  warmup: 1000000
  lead_in: 32
  discount: 1
  entropy: 0.05
  final_entropy: 0.005

evaluation:
  opponents: [pretrained-v1]
  every: 20e6
  games: 1000
  final_games: 10000
  seed: 11
  final_seed: 12

checkpoints:
  seconds: 60
