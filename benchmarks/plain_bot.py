"""The function bot of `docs/bots.md`, and one that shows what a long game costs."""

from uno_env import Table


def choose(table: Table) -> str:
    def worth(move: str) -> int:
        words = move.split()
        if words[0] not in ("play", "color"):
            return -10 if move == "challenge" else -5
        color = next(word for word in words if word in table.colors)
        return sum(face.startswith(color) for face in table.hand) - 4 * ("wild" in move)

    return max(table.legal_moves, key=worth)


def stall(table: Table) -> str:
    """It never goes out, and reads its hand and the latest events."""
    table.memory["latest"] = table.history[-3:]
    plays = [move for move in table.legal_moves if move.startswith("play")]
    others = [move for move in table.legal_moves if move not in plays]
    return (plays if plays and len(table.hand) > 5 else others or plays)[0]
