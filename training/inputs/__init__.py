"""Command lines, files and configs."""
