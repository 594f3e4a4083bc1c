# Makes the `pretrained-v0` network for Flip with four seats, on one core.
# flip_ppo.yaml explains these settings.
format: 1

game:
  name: flip
  players: 4

steps: 50e6

opponents:                # never rlcard, which is kept as a stranger to test against
  self: 1                 # all four seats learn, so these tables give most of the data
  heuristic: 2
  random: 1

network:
  width: 128
  depth: 2

ppo:
  minibatch: 4096
  learning_rate: 2e-3
  entropy: 0.1
  final_entropy: 0.02

evaluation:
  every: 2e6
  games: 4000

checkpoints:
  seconds: 60
