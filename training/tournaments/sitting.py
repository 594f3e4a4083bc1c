"""Some games of one pairing, from their deal to what is kept of them."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np

import uno_env
from agents.user_bots.functions import AsyncBot
from training.evaluation.duplicate import decided_outcome, seat_games
from training.tournaments.faults import Entrant, Fault, HaltError, Remark, is_users
from training.tournaments.parts import MoveCounts, Part, row_type
from training.tournaments.settings import Settings
from uno_env.core.structs import Array
from uno_env.engine.notes import is_number
from uno_env.replays.records import new_record, new_result


class Sitting:
    def __init__(
        self, settings: Settings, game: uno_env.Game, pairing: int, numbers: Array, entrants: list[Entrant]
    ) -> None:
        self.settings, self.game, self.pairing, self.numbers = settings, game, pairing, numbers
        self.entrants = entrants
        keep_moves = settings.records or any(is_users(entrant.agent) for entrant in entrants)
        playings = settings.playings[pairing]
        self.seating = seat_games(game, entrants, settings.seed, numbers, playings, keep_moves)
        self.game_ids = self.seating.batch.view().game_id
        self._started = False

    def play(self) -> None:
        with suppress(HaltError):
            self.seating.play()

    def play_until_waiting(self) -> AsyncBot | None:
        """Play its one game until an `async` bot has started on a move. Call this again when that is done."""
        seating = self.seating
        with suppress(HaltError):
            while seating.running[0]:
                mover = self.entrants[seating.plan[0, seating.player[0]]].agent
                self._started = isinstance(mover, AsyncBot) and not self._started
                if isinstance(mover, AsyncBot) and self._started:
                    mover.start(self.game, *mover.decisions(seating.batch.view()))
                    return mover
                seating.step()
        return None

    def part(self) -> Part:
        outcome = decided_outcome(self.seating)
        timings = [(one.seconds, one.decisions) for one in self.entrants]
        part = Part(self.pairing, self._rows(outcome), timings=timings, remarks=list(self._move_counts()))
        part.faults = [self._fault_record(fault) for one in self.entrants for fault in one.faults[:1]]
        part = part.only(outcome.ended)
        for row in np.flatnonzero(outcome.ended).tolist() if self.settings.records else ():
            won = outcome.winners[row] & ~outcome.truncated[row]  # a record states what the env reports
            result = new_result(won, outcome.scores[row], outcome.truncated[row])
            part.records.append(json.dumps(self._record(row) | {"result": result}))
        return part

    @cached_property
    def _row_of(self) -> dict[int, int]:
        return {game_id: row for row, game_id in enumerate(self.game_ids.tolist())}

    @cached_property
    def _remarks(self) -> dict[int, dict[int, Remark]]:
        """By row and move, once the games are played."""
        remarks: dict[int, dict[int, Remark]] = defaultdict(dict)
        for entrant in self.entrants:
            for (game_id, move), remark in entrant.remarks.items():
                remarks[self._row_of[game_id]][move] = remark
        return remarks

    def _rows(self, outcome: uno_env.Outcome) -> Array:
        rows = np.zeros(len(self.numbers), row_type(self.game.players))
        rows["number"], rows["truncated"], rows["forfeit"] = self.numbers, outcome.truncated, -1
        rows["winners"], rows["scores"] = outcome.winners, outcome.scores
        rows["moves"], rows["habits"] = self.seating.batch.statistics()
        rows["game_id"], rows["decisions"] = self.game_ids, self.seating.batch.decisions()
        for entrant in self.entrants if self.settings.forfeit else ():
            for fault in entrant.faults:
                rows["forfeit"][self._row_of[fault.game_id]] = fault.seat
        return rows

    def _move_counts(self) -> Iterator[MoveCounts]:
        for entrant in self.entrants:
            for (game_id, _), remark in entrant.remarks.items():
                noted = {name: value for name, value in (remark.note or {}).items() if is_number(value)}
                number = int(self.numbers[self._row_of[game_id]])
                yield MoveCounts(number, entrant.label, bool(remark.rejected), remark.fallback, noted)

    def _record(self, row: int) -> dict[str, Any]:
        settings, batch = self.settings, self.seating.batch
        deal, rotation = divmod(int(self.numbers[row]), settings.rotations)
        remarks = sorted(self._remarks.get(row, {}).items())
        more = {
            "agents": [self.entrants[place].label for place in self.seating.plan[row]],
            "notes": {move: remark.note for move, remark in remarks if remark.note},
            "rejected": {move: remark.rejected for move, remark in remarks if remark.rejected},
            "fallbacks": [move for move, remark in remarks if remark.fallback],
        }
        moves, playing = [name for _, _, name in batch.moves(row)], settings.playings[self.pairing][rotation]
        record = new_record(self.game, settings.seed, deal, playing, moves, game_id=int(self.game_ids[row]))
        return record | {key: value for key, value in more.items() if value}

    def _fault_record(self, fault: Fault) -> dict[str, Any]:
        record = self._record(self._row_of[fault.game_id])
        if self.settings.forfeit:
            record["moves"].pop()
        return {**record, "fault": {**asdict(fault), "name": self.settings.entrants[fault.bot].name}}
