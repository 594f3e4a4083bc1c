"""All that the server holds: the person's game, and the lists of records."""

import secrets
from typing import Any

from training.web.advice import advised_moves, chance_at, mix
from training.web.chronicle import state_of
from training.web.human_game import HumanGame, report
from training.web.lobby import Choice, Lobby
from training.web.shelves import Shelf
from uno_env.inputs.checks import InputError, whole_number


class Stale(InputError):
    """The request was made for an earlier moment, as after a double click or in an old tab."""


class Visit:
    def __init__(self, lobby: Lobby, given: list[Shelf]) -> None:
        self.lobby, self.shelves = lobby, [Shelf("Your games"), *given]
        self.playing: HumanGame | None = None
        self._moment = secrets.token_hex(8)

    def state(self) -> dict[str, Any]:
        state: dict[str, Any] = {"moment": self._moment, "mode": "none"}
        state["shelves"] = [{"name": shelf.name, "games": len(shelf)} for shelf in self.shelves]
        if self.playing:
            places = self.lobby.advisers(self.playing.game)
            state["advisers"] = [(place, self.lobby.guest(place).double.name) for place in places]
            state |= self.playing.state()
        return state

    def require(self, moment: str) -> None:
        if moment != self._moment:
            raise Stale("The game had moved on, so nothing was done. This is how it stands now.")

    def start(self, choice: Choice) -> None:
        """A game that is given up is kept too."""
        given_up, self.playing = self.playing, self.lobby.start(choice)
        if given_up and given_up.has_begun and not given_up.is_over:
            self.shelves[0].add(given_up.record())
        self._moment = secrets.token_hex(8)

    def move(self, move: str) -> None:
        playing = self._playing()
        playing.move(move)
        if playing.is_over:
            self.shelves[0].add(playing.record())
        self._moment = secrets.token_hex(8)

    def advice(self, place: int) -> dict[str, Any]:
        playing, adviser = self._playing(), self.lobby.guest(place).double
        if playing.mode != "choosing":
            raise InputError("you have no move to make")
        adviser.check(playing.game)
        view, seated = playing.view(), [self.lobby.guest(one).double for one in self.lobby.choice.opponents]
        seated.insert(playing.seat, adviser)
        try:
            shares = mix(adviser, view)
            chance = chance_at(seated, view, int(shares.argmax()))
        except Exception as error:
            raise InputError(report(error, "An agent has failed, so there is no advice.")) from error
        moves = advised_moves(playing.story, state_of(view), view, shares)
        return {"adviser": adviser.name, "moves": moves, **chance}

    def shelf(self, place: int) -> Shelf:
        return self.shelves[whole_number("the list's number", place, 0, len(self.shelves) - 1)]

    def _playing(self) -> HumanGame:
        if self.playing is None:
            raise InputError("no game has been started")
        return self.playing
