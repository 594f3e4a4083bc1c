# Makes `pretrained-v1` for two-seat Your Call, on one core.
# flip_ppo.yaml explains these settings, and results/pretrained.md has the time and the win rates.

game:
  name: your_call

steps: 66e6               # all against itself: a script would teach it to count on habits

network:
  kind: lines
  margins: false
  temperature: 1          # as in matching pennies, a policy that always takes its likeliest move is read
  hedge: 0.4              # lower lets an opponent steer its calls, and higher loses to `heuristic`

ppo:
  games: 2048
  rollout: 65536
  minibatch: 8192
  lead_in: 150
  gae_lambda: 0.5         # the value prices a card at once, and later calls only add noise
  learning_rate: 0.008
  warmup: 100000
  entropy: 0.1
  final_entropy: 0.04
  pull: 1                 # without it, self-play cycles, and ends on lopsided picks
  pull_rate: 0.1

evaluation:
  opponents: [heuristic]
  every: 6e6
  games: 1000
  final_games: 2000

checkpoints:
  seconds: 60
