"""Game records, and stepping through one."""
