# Makes `pretrained-v1` for Your Call with any table, on one core.
# flip_ppo.yaml explains these settings, and results/pretrained.md has the time and the win rates.

game:
  name: your_call
  players: 4

vary:                     # a value that stands twice is drawn twice as often
  players: [2, 3, 3, 4, 4, 5, 6]
  rounds: [1, 2, 3, 3, 3, 5]
  strikes: [1, 2, 3, 4, 4, 4, 6]

steps: 8e6

network:
  kind: lines
  margins: false
  temperature: 1          # as in matching pennies, a policy that always takes its likeliest move is read
  hedge: 0.4              # or an opponent who picks a lopsided hand steers its calls

ppo:
  games: 2048
  rollout: 16384
  minibatch: 4096
  lead_in: 150
  gae_lambda: 0.6         # the value prices a card at once, and later calls only add noise
  learning_rate: 0.008
  warmup: 100000
  entropy: 0.1
  final_entropy: 0.02
  pull: 1                 # without it, self-play cycles, and ends on lopsided picks
  pull_rate: 0.1

evaluation:
  opponents: [heuristic]
  every: 2e6
  games: 1000
  final_games: 2000

checkpoints:
  seconds: 60
