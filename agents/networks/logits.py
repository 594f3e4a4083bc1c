"""What the logits of all built-in networks have in common."""

MASKED = -1e9
"""The logit of an illegal move."""
PLAY_BIAS = 2.0
"""A new network prefers to play a card, much as `random` does, so that its first games come to an end."""
