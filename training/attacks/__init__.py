"""Ways to beat a fixed agent: a battery of attacks, and the exact best response in a small game."""
