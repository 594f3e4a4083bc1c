"""Win rates, their intervals, ratings, and the ranking of moves."""
