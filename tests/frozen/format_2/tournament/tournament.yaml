format: 1
game:
  name: casual-v0
  players: 2
  hand_size: 7
  target_score: 0
  teams: false
  first_card: number
  must_play: true
  draw_until_playable: false
  wild_draw: free
  uno_call: auto
  stacking: false
  seven_zero: false
  jump_in: false
  reward: win
  max_moves: 40
  on_illegal: raise
agents:
- heuristic
- random
against: []
games: 40
seed: 0
sequential: null
records: false
forfeit: false
move_seconds: null
workers: 1
address: null
agent_versions:
  uniform: uniform-v0
  random: random-v0
  heuristic: heuristic-v0
  pretrained: pretrained-v0
  search: search-v0
  rlcard: rlcard-v0
