"""The terminal: command lines, exit statuses, signals, progress and tables."""
