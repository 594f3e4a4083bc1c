"""What the compiled games are made of: kernels, states, chance, and the loop over a batch."""
