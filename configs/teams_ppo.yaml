# Two pairs, with all three house rules and the spoken call.
# flip_ppo.yaml shows more settings, and docs/training.md lists them all.

game:
  name: classic
  players: 4
  teams: true             # partners sit opposite
  stacking: true
  seven_zero: true
  jump_in: true
  uno_call: manual

steps: 3e6                # the learner's unforced decisions

opponents:                # each gets its weight's share of the games
  self: 2
  heuristic: 1

evaluation:
  every: 1e6
