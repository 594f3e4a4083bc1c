"""A tournament: its settings, its jobs, the bots' processes, the saved games and the report."""
