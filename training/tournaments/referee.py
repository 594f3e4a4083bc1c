"""Plays one batch of a pairing's games, from the deal to what is kept of them, and rules on bots' faults."""

import json
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any, NamedTuple

import numpy as np

import uno_env
from agents.bots import Bot
from agents.bots.replies import WHOLE_VIEW, BotError, Fault, Remark, Reply
from training.evaluation.duplicate import seat_games
from training.jobs.pools import Waiting
from training.tournaments.journal import MoveCounts, Part, row_type, with_forfeits_lost
from training.tournaments.settings import Settings
from uno_env import Agent, View
from uno_env.core.structs import Array
from uno_env.engine.notes import is_number
from uno_env.inputs.checks import InputError
from uno_env.replays.records import new_record, new_result


class Ruling(NamedTuple):
    """On one move about which there is something to say."""

    place: int
    """The agent's place in the pairing."""
    remark: Remark
    fallback: bool


class Offence(NamedTuple):
    place: int
    row: int
    seat: int
    fault: Fault


class HaltError(Exception):
    """The games under way cannot go on."""


class Referee:
    """With `forfeit`, a fault becomes an illegal move, for the engine to punish. Otherwise it halts play."""

    def __init__(
        self, settings: Settings, pairing: int, numbers: Array, agents: list[Agent], fallback: Agent | None
    ) -> None:
        self.settings, self.pairing, self.numbers = settings, pairing, numbers
        self.labels, self.agents, self.fallback = settings.pairings[pairing], agents, fallback
        keep_moves = settings.records or any(isinstance(agent, Bot) for agent in agents)
        self.game, playings = settings.played_game, settings.playings[pairing]
        self.seating = seat_games(self.game, agents, settings.seed, numbers, playings, keep_moves)
        self._game_ids = self.seating.batch.view().game_id
        self._seconds, self._decisions = [0.0, 0.0], [0, 0]
        self._rulings: dict[int, dict[int, Ruling]] = defaultdict(dict)
        """By row, and by the count of moves before this one."""
        self._offences: list[Offence] = []

    def play(self) -> Waiting[Part]:
        """It waits only on `async` bots."""
        try:
            while turns := list(self.seating.turns()):
                self.seating.move((yield from self._moves(turns)))
        except BotError as error:  # in a bot's `finish`
            row = self._game_ids.tolist().index(error.game_id)
            place = int(self.seating.plan[row, error.seat])
            self._offences.append(Offence(place, row, error.seat, error.fault))
        except HaltError:
            pass
        return self._part()

    def _moves(self, turns: list[tuple[int, Array]]) -> Waiting[list[tuple[Array, Any]]]:
        """All bots are asked first, so that those in other processes think while the rest do."""
        views = {place: self.seating.batch.view(rows) for place, rows in turns}
        asked = {
            place: bot.ask(views[place]) for place in views if isinstance(bot := self.agents[place], Bot)
        }
        moves = []
        for place, rows in sorted(turns, key=lambda turn: turn[0] in asked):
            agent = self.agents[place]
            while isinstance(agent, Bot) and agent.host.traits.is_async and not asked[place].done():
                yield agent.host.wait
            self._decisions[place] += len(rows)
            moves.append((rows, self._actions(place, rows, views[place], asked.get(place))))
        return moves

    def _reply(self, agent: Agent, view: View, asked: Future[Reply] | None) -> Reply:
        if isinstance(agent, Bot):
            return agent.reply(asked or agent.ask(view))
        started = time.perf_counter()
        try:
            return Reply(agent.act(view), seconds=time.perf_counter() - started)
        except BotError as error:  # as when search has a bot for its base
            return Reply.failing(len(view), WHOLE_VIEW, error.fault)

    def _actions(self, place: int, rows: Array, view: View, asked: Future[Reply] | None = None) -> Any:
        reply = self._reply(self.agents[place], view, asked)
        self._seconds[place] += reply.seconds
        if WHOLE_VIEW in reply.remarks:
            return self._one_by_one(place, rows, view, reply)
        for i, remark in reply.remarks.items():
            reply.actions[i] = self._rule(place, int(rows[i]), view, i, remark, reply.actions[i])
        return reply.actions

    def _one_by_one(self, place: int, rows: Array, view: View, reply: Reply) -> list[int]:
        """Find the games at fault. Failing that the first is blamed, unless so many took too long."""
        before = sum(map(len, self._rulings.values()))
        actions = [self._actions(place, rows[[i]], view.select([i]))[0] for i in range(len(view))]
        if not reply.timed_out and sum(map(len, self._rulings.values())) == before:
            actions[0] = self._rule(place, int(rows[0]), view, 0, reply.remarks[WHOLE_VIEW], actions[0])
        return actions

    def _rule(self, place: int, row: int, view: View, i: int, remark: Remark, action: int) -> int:
        """The action to make in game `i` of the view: the bot's, the fallback's, or an illegal one."""
        fault = remark.fault
        fallback = self.fallback if fault and fault.rejection else None
        self._rulings[row][int(view.transcript(i)[1]["move_count"])] = Ruling(place, remark, bool(fallback))
        if not fault:
            return action
        if fallback:
            try:
                return int(fallback.act(view.select([i]))[0])
            except BotError as error:  # which is no fault of this entrant's
                raise InputError(f"the fallback {error}\n{error.details}".rstrip()) from error
        self._offences.append(Offence(place, row, int(view.seat[i]), fault))
        if not self.settings.forfeit:
            raise HaltError
        return int(view.action_mask[i].argmin())

    def _part(self) -> Part:
        outcome = self.seating.decided_outcome()
        timings = list(zip(self._seconds, self._decisions, strict=True))
        part = Part(self.pairing, self._rows(outcome), timings=timings, remarks=list(self._move_counts()))
        each_agents_first = {offence.place: offence for offence in reversed(self._offences)}
        part.faults = list(map(self._fault_record, each_agents_first.values()))
        part = part.only(outcome.ended)
        for row in np.flatnonzero(outcome.ended).tolist() if self.settings.records else ():
            won = outcome.winners[row] & ~outcome.truncated[row]  # a record states what the env reports
            result = new_result(won, outcome.scores[row], outcome.truncated[row])
            part.records.append(json.dumps(self._record(row) | {"result": result}))
        return part

    def _rows(self, outcome: uno_env.Outcome) -> Array:
        rows = np.zeros(len(self.numbers), row_type(self.game.players))
        rows["number"], rows["truncated"], rows["forfeit"] = self.numbers, outcome.truncated, -1
        rows["winners"], rows["scores"] = outcome.winners, outcome.scores
        rows["moves"], rows["habits"] = self.seating.batch.statistics()
        rows["game_id"], rows["decisions"] = self._game_ids, self.seating.batch.decisions()
        for offence in self._offences if self.settings.forfeit else ():
            rows["forfeit"][offence.row] = offence.seat
        return with_forfeits_lost(self.game, rows)

    def _move_counts(self) -> Iterator[MoveCounts]:
        for row, rulings in self._rulings.items():
            for place, remark, fallback in rulings.values():
                noted = {name: value for name, value in (remark.note or {}).items() if is_number(value)}
                yield MoveCounts(
                    int(self.numbers[row]), self.labels[place], bool(remark.rejected), fallback, noted
                )

    def _record(self, row: int) -> dict[str, Any]:
        settings, batch = self.settings, self.seating.batch
        deal, rotation = divmod(int(self.numbers[row]), settings.rotations)
        rulings = self._rulings.get(row, {}).items()
        more = {
            "agents": [self.labels[place] for place in self.seating.plan[row]],
            "notes": {move: one.remark.note for move, one in rulings if one.remark.note},
            "rejected": {move: one.remark.rejected for move, one in rulings if one.remark.rejected},
            "fallbacks": [move for move, one in rulings if one.fallback],
        }
        moves, playing = [name for _, _, name in batch.moves(row)], settings.playings[self.pairing][rotation]
        record = new_record(self.game, settings.seed, deal, playing, moves, game_id=int(self._game_ids[row]))
        return record | {key: value for key, value in more.items() if value}

    def _fault_record(self, offence: Offence) -> dict[str, Any]:
        record, label = self._record(offence.row), self.labels[offence.place]
        if self.settings.forfeit:
            record["moves"].pop()
        record["fault"] = {
            "bot": label,
            "game_id": record["game_id"],
            "seat": offence.seat,
            "problem": offence.fault.problem,
            "traceback": offence.fault.details,
            "name": self.settings.entrants[label].name,
        }
        return record
