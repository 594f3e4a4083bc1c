# Makes `pretrained-v1` for classic and casual UNO with any table and rules, on one core.
# flip_ppo.yaml explains these settings, and results/pretrained.md has the time and the win rates.
format: 2

game:
  name: classic
  players: 4

vary:                     # a value that stands twice is drawn twice as often
  players: [2, 2, 2, 3, 3, 4, 4, 4, 4, 5, 6, 6, 7, 8, 9, 10]
  teams: [false, false, true]
  deck: [printed, printed, printed, printed, small, tiny]
  hand_size: [2, 3, 5, 7, 7, 7, 7, 7, 7, 10]
  target_score: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 100, 500]
  first_card: [act, act, number]
  first_reverse: [right, right, dealer]
  reshuffle: [true, true, true, true, false]
  must_play: [false, false, true]
  draw_until_playable: [false, false, false, true]
  wild_draw: [challenge, challenge, challenge, restricted, free]
  uno_call: [auto, auto, manual]
  stacking: [false, false, true]
  mixed_stacking: [false, false, true]
  wild_finish: [true, true, false]
  seven_zero: [false, false, true]
  jump_in: [false, false, true]

steps: 20e6

opponents:                # never pretrained-v0 or rlcard, which are kept as strangers
  self: 1
  heuristic: 1

network:
  calibration: 20000      # so that its value is what it earns against itself

ppo:
  games: 2048
  rollout: 32768
  minibatch: 4096
  learning_rate: 0.005
  warmup: 500000
  lead_in: 32
  entropy: 0.06
  final_entropy: 0.01

evaluation:
  opponents: [heuristic]
  every: 4e6
  games: 1000
  final_games: 2000

checkpoints:
  seconds: 60
