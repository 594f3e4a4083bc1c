"""The `lines` network, for Your Call at any table."""
