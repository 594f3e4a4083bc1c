# Two-seat UNO Flip with our own PPO. Copy this file to start your own experiment.
# docs/training.md lists every setting, and `--set key=value` overrides any of them.

game:
  name: flip              # classic, casual, flip or your_call
  players: 2              # any of the game's options can go here

algorithm: ppo            # it trains the `cards` network, unless a `network` section says otherwise
steps: 5e6                # the learner's unforced decisions
seed: 0
workers: 2                # processes, one for each core
device: cpu               # or cuda, mps

opponents:                # each gets its weight's share of the games
  self: 6                 # the policy plays every seat, and learns from all of them
  heuristic: 3            # any agent's name will do, your own bot's too
  random: 1

ppo:                      # whatever is left out follows the run's length
  games: 1024             # played at once
  rollout: 32768          # decisions for each update
  minibatch: 4096
  epochs: 1               # fresh games are cheaper than a second pass
  optimizer: soap         # or adam
  learning_rate: 0.01     # falls in a straight line to 0
  warmup: 500000          # steps over which the rate rises from 0
  entropy: 0.1            # falls to final_entropy; Flip rewards exploring
  final_entropy: 0.02
  gae_lambda: 0.75
  discount: 1             # these sizes are steady without one

evaluation:
  opponents: [random, heuristic]
  every: 1e6              # steps between evaluations, always on the same deals
  games: 2000
  final_games: 20000      # for summary.json, on other deals
