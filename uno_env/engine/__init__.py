"""Games in progress: the batch, what a seat may know of it, and the loop that asks agents."""
