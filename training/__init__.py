"""What people run: training, tournaments, and the measure of a win rate."""

from training.evaluation.win_rates import WinRate, win_rate

__all__ = ["WinRate", "win_rate"]
