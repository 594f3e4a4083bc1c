"""The comparison of training methods."""
