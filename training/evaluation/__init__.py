"""Win rates, ratings and reports."""
