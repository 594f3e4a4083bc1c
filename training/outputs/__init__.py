"""What commands write: their folders, plots and version lists."""
