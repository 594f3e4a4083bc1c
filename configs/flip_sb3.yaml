# Two-seat UNO Flip with Stable-Baselines3's MaskablePPO: the baseline for flip_ppo.yaml.
# docs/training.md lists every setting.

game:
  name: flip

algorithm: sb3
steps: 4e6                # the learner's unforced decisions
threads: 2                # SB3 has no workers, so torch's threads use the second core

opponents:                # each gets its weight's share of the games
  random: 2
  heuristic: 1            # SB3 learns from one seat a game, so self-play would only cost it time

network:
  kind: sb3               # SB3's MlpPolicy: separate layers for the policy and the value
  width: 128
  depth: 2

ppo:
  games: 1024             # many games at once spread SB3's cost for each step
  rollout: 32768
  minibatch: 2048
  epochs: 1
  learning_rate: 2e-3
  warmup: 0
  value_weight: 0.5
  gae_lambda: 0.5
  entropy: 0.01
  final_entropy: 0.001

evaluation:
  every: 1e6
