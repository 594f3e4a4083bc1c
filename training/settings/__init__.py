"""Where settings come from, and the types that configs and tournament files share."""
