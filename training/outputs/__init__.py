"""What commands write: their folders and their plots."""
