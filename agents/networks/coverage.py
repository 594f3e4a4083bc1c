"""Which games a network was trained for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from uno_env import Game, load_game
from uno_env.inputs.checks import InputError, brief

Vary = Mapping[str, Sequence[Any]]
"""Option -> the values that training drew it from."""


@dataclass(frozen=True)
class Coverage:
    game: Game
    vary: Vary = field(default_factory=dict)

    def __contains__(self, asked: Game) -> bool:
        if asked.id != self.game.id:
            return False
        drawn = {key: asked.options[key] for key, values in self.vary.items() if asked.options[key] in values}
        try:
            return load_game(self.game, **drawn).options_of_play == asked.options_of_play
        except InputError:
            return False

    def require(self, name: str, asked: Game, advice: str = "") -> None:
        if asked not in self:
            seats = self.vary.get("players", [self.game.players])
            players = f" ({' or '.join(map(str, seats))} players, not {asked.players})"
            raise InputError(
                f"{name} was trained for {self}, and cannot play {asked!r}"
                f"{players * (asked.players not in seats)}{advice}"
            )

    def __str__(self) -> str:
        varied = [f"{key} in {brief(list(values))}" for key, values in self.vary.items()]
        return f"{self.game!r} with {', '.join(varied)}" if varied else repr(self.game)
