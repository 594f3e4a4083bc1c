"""All that the server holds: the person's game, and the lists of records."""

import secrets
from pathlib import Path
from typing import Any

from training.web.advice import advised_moves, chance_at, mix
from training.web.chronicle import state_of, told_apart
from training.web.human_game import HumanGame, report
from training.web.lobby import Choice, Lobby
from training.web.shelves import OwnShelf, Shelf
from uno_env.inputs.checks import InputError


class Stale(InputError):
    """The request was made for an earlier moment, as after a double click or in an old tab."""


class Visit:
    def __init__(self, lobby: Lobby, folder: Path, given: list[Shelf]) -> None:
        """The person's games are kept in `folder`."""
        self.lobby, self.own = lobby, OwnShelf(folder)
        self.shelves = [self.own, *given]
        self.playing: HumanGame | None = None
        self._moments = [secrets.token_hex(8)]
        """The names of those since the person last did something. The last is the present one."""
        self._problem = ""

    def state(self) -> dict[str, Any]:
        state: dict[str, Any] = {"moment": self._moments[-1], "mode": "none", "problem": self._problem}
        names = told_apart([shelf.name for shelf in self.shelves])
        state["shelves"] = [
            {"name": name, "games": len(shelf)} for name, shelf in zip(names, self.shelves, strict=True)
        ]
        if self.playing:
            places = self.lobby.advisers(self.playing.game)
            state["advisers"] = [(place, self.lobby.guest(place).double.name) for place in places]
            state |= self.playing.state()
        return state

    def require(self, moment: str, exactly: bool = True) -> None:
        """If not `exactly`, agents may have moved since."""
        if moment not in (self._moments[-1:] if exactly else self._moments):
            raise Stale("The game had moved on, so nothing was done. This is how it stands now.")

    def start(self, choice: Choice) -> None:
        """A game that is given up is kept too."""
        given_up, self.playing, self._problem = self.playing, self.lobby.start(choice), ""
        if given_up and given_up.has_begun and not given_up.is_over:
            self._keep(given_up)
        self._moments = [secrets.token_hex(8)]

    def move(self, move: str) -> None:
        playing = self._playing()
        earlier = self._moments if playing.mode == "waiting" else []
        playing.move(move)
        self._moments, self._problem = [*earlier, secrets.token_hex(8)], ""
        if playing.is_over:
            self._keep(playing)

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
        if place >= len(self.shelves):
            gone = "That list of records is gone, since a file stays open only until the command stops."
            raise InputError(f"{gone} Open it again here, with “Open a file”.")
        return self.shelves[place]

    def _keep(self, played: HumanGame) -> None:
        try:
            self.own.add(played.record())
        except (OSError, InputError) as error:
            self._problem = (
                f"Your last game is under Records only until the command stops, so save it. {error}"
            )

    def _playing(self) -> HumanGame:
        if self.playing is None:
            raise InputError("no game has been started")
        return self.playing
