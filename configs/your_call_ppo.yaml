# Two-seat Your Call.
# flip_ppo.yaml shows more settings, and docs/training.md lists them all.

game:
  name: your_call

steps: 6e6                # the learner's unforced decisions

opponents:
  self: 1                 # a script would teach it to count on habits

network:
  temperature: 1          # as in matching pennies, a policy that always takes its likeliest move is read
  hedge: 0.4              # or an opponent who picks a lopsided hand steers its calls

ppo:
  games: 1024
  rollout: 16384
  minibatch: 4096
  gae_lambda: 0.6
  entropy: 0.08           # the saved policy samples, so it keeps whatever noise is left
  final_entropy: 0.02
  pull: 1                 # without it, self-play cycles, and ends on lopsided picks
  pull_rate: 0.1
