def choose(table):
    table.note(tokens=3, said="hello")
    return table.rng.choice([*table.legal_moves, "nonsense"])
