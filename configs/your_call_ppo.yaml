# Two-seat Your Call.
# flip_ppo.yaml shows more settings, and docs/training.md lists them all.
format: 1

game:
  name: your_call

steps: 16e6               # the learner's unforced decisions

opponents:                # each gets its weight's share of the tables
  self: 1
  heuristic: 1
  random: 1

evaluation:
  every: 2e6

network:
  kind: mlp               # there are no colours
  temperature: 1          # as in matching pennies, a policy that always takes its likeliest move is read

ppo:
  gae_lambda: 0.9
