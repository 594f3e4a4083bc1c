format: 1
puzzles: small.json
digest: 9516099a9f9e5daf29a5bba2eba9b5ff090820d6906e61d0922f2e86b0cefaa2
agents:
- heuristic=heuristic-v0
- last.py:choose
seed: 0
concurrency: 1
