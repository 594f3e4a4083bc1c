format: 2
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
- search-v0(worlds=4)
- heuristic
- random
against: []
games: 4
seed: 0
sequential: null
records: true
forfeit: false
retries: 0
fallback: null
concurrency: 1
move_seconds: null
workers: 1
address: null
agent_versions:
  uniform: uniform-v0
  random: random-v0
  heuristic: heuristic-v0
  pretrained: pretrained-v1
  search: search-v1
  rlcard: rlcard-v0
