"""The `cards` network, for the UNO family. `module.py` defines it, and the kernels compute the same."""
