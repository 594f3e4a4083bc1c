"""One person's game against agents. Until a round is over, only that seat's view leaves here."""

import sys
from typing import Any

import numpy as np

import agents
import uno_env
from training.web.chronicle import PERSON, Chronicle, state_of
from training.web.frames import frame
from uno_env.games.story import Answer, Question
from uno_env.inputs.checks import InputError, brief, printable
from uno_env.replays.records import new_record, result_of

GO_ON, TAKE_BACK, READY = "go on", "take back", "ready"
"""The page's own moves. The first shows the next round, or lets the next agent move."""


class HumanGame:
    def __init__(
        self, game: uno_env.Game, opponents: list[agents.Agent], seat: int, seed: int, deal: int
    ) -> None:
        """The opponents take the other seats in order."""
        self.game, self.seat, self._seed, self._deal = game, seat, seed, deal
        self._batch = uno_env.batch(game, games=1, autoreset=False)
        self._batch.keep_moves()
        distinct = list(dict.fromkeys(opponents))
        self._seating, plan = uno_env.Seating(self._batch, distinct), list(map(distinct.index, opponents))
        plan.insert(seat, uno_env.CALLER)
        self._names = [PERSON if place == uno_env.CALLER else distinct[place].name for place in plan]
        self._seating.reset(plan, seed=seed, deals=[deal], playings=[0])
        self._chronicle = Chronicle(self.game, self._names, self.seat, state_of(self._batch.view()))
        self.story, self._moments = self._chronicle.story, self._chronicle.moments
        self._shown = 0
        """The place of the moment that is on the page."""
        self._last_asked = self._moments[0]._replace(told=0)
        self._draft: list[str] = []
        """The answers to a secret series, which count only once the person is ready."""
        self._fault = ""

    @property
    def is_over(self) -> bool:
        return bool(self._fault) or (self._is_caught_up and not self._batch.running[0])

    @property
    def has_begun(self) -> bool:
        return any(seat == self.seat for seat, _, _ in self._batch.moves(0))

    def view(self) -> uno_env.View:
        """The person's, with the drafted answers made."""
        return self._drafted().view(seats=self.seat)

    def state(self) -> dict[str, Any]:
        moment, earlier = self._moments[self._shown], self._last_asked
        if moment.result:
            shown = frame(self._chronicle, moment, None)
        else:
            drafted = moment._replace(state=state_of(self.view()))
            newcomers = self.story.newcomers(earlier.state, moment.state, self.seat)
            shown = frame(self._chronicle, drafted, self.seat, newcomers)
            # A fault may have come at a hidden question, and a draft may have passed the turn on.
            shown["marked"] = [] if self._fault else [self.story.in_focus(moment.state)]
        question, answers = self._asked()
        return shown | {
            "recent": shown["log"][earlier.told : moment.told - bool(moment.result)],
            "question": question._asdict(),
            "answers": [{"move": move, **answer._asdict()} for move, answer in answers.items()],
            "mode": self.mode,
        }

    def move(self, move: str) -> None:
        is_waiting = self.mode == "waiting"
        if move not in ([GO_ON] if is_waiting else self._asked()[1]):
            raise InputError(f"{brief(move)} is no legal move now")
        if is_waiting:
            self._advance(None)
        elif move == GO_ON:
            self._last_asked, self._shown = self._moments[self._shown], self._shown + 1
        elif move == TAKE_BACK:
            self._draft.pop()
        elif move == READY:
            while self._draft:
                self._advance(self._draft.pop(0))
        elif self._question in self.story.secret_series:
            self._draft.append(move)
        else:
            self._advance(move)

    def record(self) -> dict[str, Any]:
        """Its seed gives every card away, so this is for a game that is over or given up."""
        moves = [name for _, _, name in self._batch.moves(0)]
        record = new_record(self.game, self._seed, self._deal, 0, moves, agents=self._names)
        result = result_of(uno_env.replay(record))
        return record | {"result": result} if result else record

    @property
    def _is_caught_up(self) -> bool:
        return self._shown == len(self._moments) - 1

    @property
    def _question(self) -> str:
        return str(self._batch.view().facts()["asked"])

    @property
    def mode(self) -> str:
        """`choosing` a move, `waiting` for an agent's, `paused` until the person goes on, or `over`."""
        if self.is_over:
            return "over"
        if self._is_caught_up and not len(self._seating.waiting()):
            return "waiting"
        return "choosing" if self._is_caught_up and not self._is_drafted() else "paused"

    def _drafted(self) -> uno_env.Batch:
        batch = self._batch.copies(np.arange(1)) if self._draft else self._batch
        for move in self._draft:
            batch.step([batch.legal_moves(0)[move]])
        return batch

    def _is_drafted(self) -> bool:
        return bool(self._draft) and self.view().facts()["asked"] != self._question

    def _asked(self) -> tuple[Question, dict[str, Answer]]:
        moment, story = self._moments[self._shown], self.story
        if self.is_over:
            return Question(self._fault or moment.result), {}
        if moment.result:
            return Question(moment.result), {GO_ON: Answer("Next round")}
        if self.mode == "waiting":
            return Question(f"{story.subject(int(moment.state['turn']))} is thinking…"), {}
        back = {TAKE_BACK: Answer("Take back the last", repeats=True)} if self._draft else {}
        if self._is_drafted():
            return Question("Your hand is complete."), {READY: Answer("Play with this hand"), **back}
        state = state_of(self.view())
        return story.question(state), story.answers(state, self.view().legal_moves()) | back

    def _advance(self, move: str | None) -> None:
        """The person's move, or an agent's. A stop at a hidden question would give it away."""
        if move:
            self._last_asked = self._moments[self._shown]
        try:
            self._step([self._batch.legal_moves(0)[move]] if move else None)
            while self.mode == "waiting" and self._question in self.story.hidden_questions:
                self._step(None)
        except Exception as error:
            self._fault = report(error, "An agent has failed, so this game cannot go on.")

    def _step(self, actions: list[int] | None) -> None:
        self._seating.step(actions)
        self._chronicle.note(self._batch.moves(0)[-1][1], state_of(self._batch.view()))
        self._shown += 1


def report(error: Exception, summary: str) -> str:
    """A failure goes to the terminal, since it may give cards away. Returns what the page may say."""
    print(printable(f"error: {error}\n{getattr(error, 'details', '')}"), file=sys.stderr, flush=True)
    return f"{summary} The terminal has the details."
