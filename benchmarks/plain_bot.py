"""The function bot of `docs/bots.md`."""

from uno_env import Table


def choose(table: Table) -> str:
    def worth(move: str) -> int:
        words = move.split()
        if words[0] not in ("play", "color"):
            return -10 if move == "challenge" else -5
        color = next(word for word in words if word in table.colors)
        return sum(face.startswith(color) for face in table.hand) - 4 * ("wild" in move)

    return max(table.legal_moves, key=worth)
