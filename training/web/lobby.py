"""What can be chosen on the page, and the game that comes of a choice. A request picks agents by number."""

import secrets
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic import Field

import agents
import uno_env
from agents.names import NEWEST, load_player
from agents.pretrained import strongest_for
from training.web import house_rules
from training.web.human_game import HumanGame
from uno_env.core.structs import MAX_SEATS
from uno_env.games.base import GAMES
from uno_env.inputs.checks import InputError, Model, Whole, brief, whole_number


class Choice(Model):
    game: str
    options: dict[str, bool | int | str] = Field(default_factory=dict)
    opponents: list[Whole] = Field(min_length=1, max_length=MAX_SEATS - 1)
    """For the other seats in order: places in the lobby's `guests`."""


class Guest(NamedTuple):
    player: agents.Agent
    double: agents.Agent
    """A copy for advice, so that no play-out reaches the memory of the one at the table."""


def _guest(name: str, seed: int | None) -> Guest:
    return Guest(load_player(name, seed or 0), load_player(name, 0))


def _game(name: str | None, options: dict[str, Any], named: list[agents.Agent]) -> uno_env.Game:
    """A trained network knows its game and options, so they need no repeating."""
    trained = [agent.game for agent in named if agent.game]
    game = uno_env.load_game(name or (trained[0] if trained else "classic"))
    game = trained[0] if trained and trained[0].id == game.id else game
    return uno_env.load_game(game, **{"players": len(named) + 1} | options if len(named) > 1 else options)


class Lobby:
    """It starts with the choice that the command line made."""

    def __init__(
        self,
        names: list[str],
        preset: str | None,
        options: dict[str, Any],
        seat: int = 0,
        seed: int | None = None,
    ) -> None:
        guests = {name: _guest(name, seed) for name in names}
        for name in ("pretrained", "search", *sorted(NEWEST)):
            with suppress(InputError):  # `rlcard` needs an extra
                guests[name] = guests.get(name) or _guest(name, seed)
        known, self.guests = list(guests), list(guests.values())
        game = _game(preset, options, [guests[name].player for name in names])
        if len(names) not in (0, 1, game.players - 1):
            raise InputError(f"{game.players} players need one agent or {game.players - 1}, not {len(names)}")
        self._games = {name: uno_env.load_game(name) for name in GAMES} | {game.name: game}
        self._seat, self._fixed_seed, self._deals = whole_number("--seat", seat, 0, game.players - 1), seed, 0
        self._known, opponents = known, [known.index(name) for name in names or [strongest_for(game)]]
        opponents *= (game.players - 1) // len(opponents)
        self.choice = Choice(game=game.name, options=house_rules.own_choices(game), opponents=opponents)

    def form(self, wanted: Choice | None = None) -> dict[str, Any]:
        """The nearest choice to this one, or to the last, that can be dealt, and all that else could be."""
        wanted = wanted or self.choice
        game = house_rules.fitted(self._game(wanted), len(wanted.opponents) + 1, wanted.options)
        fields, able = house_rules.fields_of(game), self.advisers(game)
        opponents = [place if place in able else able[0] for place in wanted.opponents[: game.players - 1]]
        options = {key: field["value"] for key, field in fields.items()}
        return {
            "wanted": wanted.model_dump(),
            "choice": Choice(game=game.name, options=options, opponents=opponents).model_dump(),
            "games": [(name, one.title) for name, one in self._games.items()],
            "most_seats": house_rules.most_seats(game),
            "agents": [(place, self.guests[place].player.name) for place in sorted(able)],
            "labels": list(house_rules.LABELS.items()),
            "fields": fields,
        }

    def guest(self, place: int) -> Guest:
        return self.guests[whole_number("the agent's number", place, 0, len(self.guests) - 1)]

    def advisers(self, game: uno_env.Game) -> list[int]:
        """The guests that can play this game, with the strongest first."""
        first = self._known.index(strongest_for(game))
        return [
            first,
            *(i for i, guest in enumerate(self.guests) if i != first and guest.double.plays(game)),
        ]

    def start(self, choice: Choice) -> HumanGame:
        players = len(choice.opponents) + 1
        game = house_rules.with_house_rules(self._game(choice), players, choice.options)
        # A finished game's record shows its seed, which must not give the next deal away.
        seed = secrets.randbits(52) if self._fixed_seed is None else self._fixed_seed
        opponents = [self.guest(place).player for place in choice.opponents]
        started = HumanGame(game, opponents, min(self._seat, players - 1), seed, self._deals)
        self.choice = choice.model_copy(update={"options": house_rules.own_choices(game)})
        self._deals += 1
        return started

    def _game(self, choice: Choice) -> uno_env.Game:
        """It has the options of the command that the page does not offer."""
        if choice.game not in self._games:
            raise InputError(f"unknown game {brief(choice.game)}")
        return self._games[choice.game]
