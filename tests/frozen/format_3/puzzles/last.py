def choose(table):
    table.note(tokens=2)
    return table.legal_moves[-1]
