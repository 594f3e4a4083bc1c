"""One person's games against agents. Until a game is over, only that seat's view leaves here."""

import json
import secrets
import sys
from typing import Any

import agents
import uno_env
from training.evaluation.advice import assessment, win_shares
from training.web.frames import frames_data, log_of
from uno_env.inputs.checks import InputError, brief, printable
from uno_env.replays.records import new_record, result_of

PERSON = "you"
PLAY_OUTS = 1000


class Stale(InputError):
    """The request was made for an earlier moment, as after a double click or in an old tab."""


class HumanGame:
    def __init__(
        self,
        game: uno_env.Game,
        opponents: list[agents.Agent],
        advisers: list[agents.Agent],
        seat: int,
        seed: int | None,
    ) -> None:
        """The opponents take the other seats in order, or the only one takes them all."""
        self.game, self.advisers, self.seat, self._fixed_seed = game, advisers, seat, seed
        for adviser in advisers:
            adviser.traits.check(game)
        self._batch = uno_env.batch(game, games=1, autoreset=False)
        self._batch.keep_moves()
        self._seating = uno_env.Seating(self._batch, opponents)
        self._plan = [place % len(opponents) for place in range(game.players - 1)]
        self._plan.insert(seat, uno_env.CALLER)
        self._names = [PERSON if place == uno_env.CALLER else opponents[place].name for place in self._plan]
        self._deal = -1
        self._new_game()

    def state(self, animated: bool = False) -> dict[str, Any]:
        """If `animated`, with a frame for each public move since the person's own."""
        view = self._view()
        return frames_data(self._pictures if animated else self._pictures[-1:]) | {
            "game": repr(self.game),
            "moment": self._moment,
            "moves": list(view.legal_moves()),
            "log": log_of(view),
            "over": self._is_over(),
            "fault": self._fault,
            "advisers": [adviser.name for adviser in self.advisers],
        }

    def new_game(self, moment: str) -> dict[str, Any]:
        self._require(moment)
        self._new_game()
        return self.state(animated=True)

    def move(self, moment: str, move: str) -> dict[str, Any]:
        self._require(moment)
        if move not in (legal := self._view().legal_moves()):
            raise InputError(f"{brief(move)} is no legal move now")
        self._go_on([legal[move]])
        return self.state(animated=True)

    def advice(self, moment: str, place: int) -> dict[str, Any]:
        self._require(moment)
        view = self._view()
        if not (legal := view.legal_moves()) or place >= len(self.advisers):
            raise InputError("there is no such adviser" if legal else "you have no move to make")
        adviser = self.advisers[place]
        probabilities, estimates = assessment(adviser, view)
        if estimates is None:
            choice, player = probabilities.argmax(axis=1), agents.load("heuristic")
            chance = win_shares(view, choice, player, PLAY_OUTS, seed=0).mean()
            source = f"from {PLAY_OUTS:,} play-outs by heuristic"
        else:
            chance, source = estimates[0], "its own estimate"
        moves = [{"move": move, "probability": float(probabilities[0, legal[move]])} for move in legal]
        moves.sort(key=lambda entry: entry["probability"], reverse=True)  # type: ignore[arg-type,return-value]
        return {"adviser": adviser.name, "moves": moves, "chance": float(chance), "source": source}

    def record(self, moment: str) -> str:
        """A line of `records.jsonl`. Its seed gives every card away, so the game must be over."""
        self._require(moment)
        if not self._is_over():
            raise InputError("a game has a record only when it is over")
        moves = [name for _, _, name in self._batch.moves(0)]
        record = new_record(self.game, self._seed, self._deal, 0, moves, agents=self._names)
        return json.dumps(record | {"result": result_of(uno_env.replay(record))})

    def _new_game(self) -> None:
        # A finished game's record shows its seed, which must not give the next deal away.
        self._seed = secrets.randbits(52) if self._fixed_seed is None else self._fixed_seed
        self._deal += 1
        self._fault: str | None = None
        self._seating.reset(self._plan, seed=self._seed, deals=[self._deal], playings=[0])
        self._go_on(None)

    def _go_on(self, actions: list[int] | None) -> None:
        """Make the person's move, and then the agents', until the person is asked again."""
        self._moment = secrets.token_hex(8)
        try:
            if actions:
                self._seating.step(actions)
            self._pictures = [self._picture()]
            while self._seating.running[0] and not len(self._seating.waiting()):
                asked = self._batch.view().facts()["asked"]
                self._seating.step()
                # A frame of its own would tell that a seat kept a playable card, or declined to jump in.
                if self.game.is_secret(asked, self._batch.moves(0)[-1][2]):
                    self._pictures.pop()
                self._pictures.append(self._picture())
        except Exception as error:
            # The message may list the agent's legal moves, and so its cards.
            print(printable(f"error: {error}\n{getattr(error, 'details', '')}"), file=sys.stderr, flush=True)
            self._fault = "An agent has failed, so this game cannot go on. The terminal has the details."
            self._pictures = [self._picture()]

    def _view(self) -> uno_env.View:
        return self._batch.view(seats=self.seat)

    def _picture(self) -> tuple[uno_env.Picture, int]:
        return self._batch.picture(0, self.seat, names=self._names), int(self._view().history_count[0])

    def _is_over(self) -> bool:
        return not self._batch.running[0]

    def _require(self, moment: str) -> None:
        if moment != self._moment:
            raise Stale("The game had moved on, so nothing was done. This is how it stands now.")
