"""The Game interface, the table of games, and a folder for each family of games."""
