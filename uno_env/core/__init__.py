"""What the compiled games are made of: kernels, records, chance, and the loop over a batch."""
