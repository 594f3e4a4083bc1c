"""The manual, and the script that fills in its tables."""
