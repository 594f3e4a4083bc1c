format: 1
game:
  name: your_call-v0
  players: 2
  rounds: 1
  hand_size: 2
  strikes: 4
  deck:
  - 6/0
  - 0/5
  - 2/3
  reward: win
  on_illegal: raise
agents:
- heuristic
- random
- uniform
- other=random
against: []
games: 4
seed: 0
sequential: null
records: true
forfeit: false
move_seconds: null
workers: 1
address: null
