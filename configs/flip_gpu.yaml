# Two-seat UNO Flip on one NVIDIA GPU with 16 cores. The cores play, while the GPU learns.
# docs/platforms.md says what has run where, and `python -m benchmarks.gpu` checks and times it.

game:
  name: flip

steps: 6e6
device: cuda
threads: 14               # two cores are left for learning and for Python

opponents:
  self: 6
  heuristic: 3
  random: 1

ppo:
  games: 4096             # each thread's share must outweigh the Python around it
  rollout: 65536          # with only a few decisions in each game, it learns never to end one
  pipeline: 4             # so three roll-outs in four are played during learning
  minibatch: 8192
  compile: true
  learning_rate: 0.008
  warmup: 1e6
  gae_lambda: 0.75
  discount: 1

evaluation:
  every: 1e6
