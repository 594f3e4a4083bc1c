# Makes the `pretrained-v0` network for two-seat Your Call, on one core.
# flip_ppo.yaml explains these settings.
format: 1

game:
  name: your_call
  players: 2

steps: 60e6

opponents:                # never rlcard, which is kept as a stranger to test against
  self: 2
  heuristic: 2
  random: 2

network:
  width: 160
  depth: 2
  temperature: 0.43       # lower beats `random` more often, but its picks are then read
  hedge: 0.43             # likewise for its calls

ppo:
  games: 512
  rollout: 16384
  gae_lambda: 0.9
  learning_rate: 2e-3
  entropy: 0.04
  final_entropy: 0.04
  pull: 0.3               # without it, self-play cycles, and ends on lopsided picks

evaluation:
  every: 3e6
  games: 4000

checkpoints:
  seconds: 60
