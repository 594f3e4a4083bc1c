# Two-seat Your Call.
# flip_ppo.yaml shows more settings, and docs/training.md lists them all.
format: 1

game:
  name: your_call

steps: 12e6               # the learner's unforced decisions

opponents:                # each gets its weight's share of the tables
  self: 1
  heuristic: 3
  random: 1

evaluation:
  every: 2e6

network:
  kind: mlp               # there are no colours
  temperature: 1          # as in matching pennies, a policy that always takes its likeliest move is read

ppo:
  games: 512              # games are long, so few at once keep each one close to the present policy
  rollout: 16384
  gae_lambda: 0.95        # a pick pays off many decisions later
  entropy: 0.02           # the saved policy samples, so it keeps whatever noise is left
  final_entropy: 0.004
