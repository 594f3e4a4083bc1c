"""Ways to beat a fixed agent."""
