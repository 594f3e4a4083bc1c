# Two-seat UNO Flip on one NVIDIA GPU with 16 cores. The cores play, while the GPU learns.
# docs/platforms.md says what has run where, and `python -m benchmarks.gpu` checks and times it.

game:
  name: flip

steps: 12e6
device: cuda
threads: 14               # two cores are left for learning and for Python
precision: float32        # as in the kernels that play

opponents:
  self: 6
  heuristic: 3
  random: 1

ppo:
  games: 16384            # each thread's share must outweigh the Python around it
  rollout: 32768
  pipeline: 8             # so seven roll-outs in eight are played during learning
  minibatch: 8192
  compile: true
  learning_rate: 0.006
  warmup: 500000          # two updates

evaluation:
  every: 1e6
