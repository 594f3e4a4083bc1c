"""What all learners share: the config, the base class, checkpoints, and data-parallel workers."""
