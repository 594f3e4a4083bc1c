# Makes the `pretrained` network for two-seat Your Call, on one core.
# flip_ppo.yaml explains these settings, and results/pretrained.md has the time and the win rates.
format: 1

game:
  name: your_call
  players: 2

steps: 70e6

opponents:                # never rlcard, which is kept as a stranger to test against
  self: 2
  heuristic: 2
  random: 2

network:
  width: 192
  depth: 3
  temperature: 1          # a policy that always takes its likeliest move is read

ppo:
  games: 512
  rollout: 32768
  gae_lambda: 0.9
  minibatch: 4096
  learning_rate: 2e-3
  entropy: 0.04
  final_entropy: 0.005

evaluation:
  every: 3e6
  games: 4000

checkpoints:
  seconds: 60
