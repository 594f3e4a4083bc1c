"""How a tournament is played: its settings, its jobs, the bots' processes and the saved games."""
