# A tournament, for `python -m training.tournament configs/tournament.yaml`.
# Further agents and flags can follow on the command line. docs/tournaments.md lists every setting.

game:
  name: flip
  players: 2              # any of the game's options can go here

agents:                   # built-ins, run folders, or your own bots, such as mine=bot.py:choose
  - heuristic
  - random
  - uniform

games: 20000              # for each pairing
seed: 0
workers: 1                # the results are the same for any number
records: false            # true writes every game to records.jsonl
forfeit: false            # true lets a bot's fault lose that game, instead of stopping the tournament
