# Makes the `pretrained-v0` network for two-seat classic UNO, on one core.
# flip_ppo.yaml explains these settings.
format: 1

game:
  name: classic
  players: 2

steps: 70e6

opponents:                # never rlcard, which is kept as a stranger to test against
  self: 2
  heuristic: 2
  random: 1

network:
  width: 128
  depth: 2

ppo:
  minibatch: 4096
  learning_rate: 2e-3
  entropy: 0.06
  final_entropy: 0.02

evaluation:
  every: 3e6
  games: 4000

checkpoints:
  seconds: 60
