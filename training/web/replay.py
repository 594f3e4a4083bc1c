"""A recorded game with all hands open, and what a review makes of its moves."""

import functools
import json
import time
from itertools import pairwise
from typing import Any

import numpy as np

import agents
from agents.pretrained import strongest_for
from agents.search.values import believed_values
from training.evaluation.advice import own_estimate
from training.evaluation.intervals import standard_error
from training.evaluation.reviews import horizon_of, losses_of, moves_made
from training.web.advice import advised_moves, mix
from training.web.chronicle import Chronicle, state_of
from training.web.frames import frame
from training.web.shelves import names_in, person_in
from uno_env.engine.transcript import ILLEGAL
from uno_env.replays.records import decisions

COST_WORLDS, CHART_WORLDS = 256, 256
CHART_SECONDS = 5
"""No further point of a chart is played out after this long."""
COSTLY = 0.03
"""A move is marked if it loses this much of the chance of winning, and more than its margin."""


class Replay:
    """Its steps are the moments of its chronicle."""

    def __init__(self, line: str) -> None:
        self._record = record = json.loads(line)
        moves = decisions(record)
        env, action = next(moves)
        names = names_in(record, env.game.players)
        self._chronicle = Chronicle(env.game, names, person_in(names), state_of(env.view()))
        for env, following in moves:
            assert action is not None
            self._chronicle.note(action, state_of(env.view()))
            action = following
        self._story, self._moments = self._chronicle.story, self._chronicle.moments
        choices = {choice.move_number: choice for choice in moves_made(0, record, None)}
        self._choices = {
            step: choices[moment.moves]
            for step, moment in enumerate(self._moments)
            if moment.moves in choices and not moment.result
        }
        self._names = names
        self._adviser, self._judge = (agents.load(strongest_for(env.game)) for _ in range(2))
        """The second serves `cost` and `chart`, which may run in another thread."""

    def shown(self, step: int) -> dict[str, Any]:
        """A step beyond the last shows the last."""
        step = min(step, len(self._moments) - 1)
        moment, moves = self._moments[step], self._record["moves"]
        shown = frame(self._chronicle, moment, None)
        if choice := self._choices.get(step):
            advice = advised_moves(self._story, moment.state, choice.view, mix(self._adviser, choice.view))
            shown["advice"] = {"adviser": self._adviser.name, "moves": advice}
        return shown | {
            "players": self._names,
            "step": step,
            "steps": len(self._moments) - 1,
            "recent": shown["log"][
                self._moments[step - 1].told * bool(step) : moment.told - bool(moment.result)
            ],
            "question": {
                "text": self._headline(step),
                "help": f"{moment.moves} of {len(moves)} moves are made.",
            },
        }

    def cost(self, step: int) -> dict[str, Any] | None:
        """Of the move that follows this step, in shares of a win. None if it was no choice of the agent's."""
        if (choice := self._choices.get(step)) is None:
            return None
        horizon = horizon_of(self._judge, choice.view.game)
        losses = losses_of(self._judge, choice.view, np.array([choice.action]), COST_WORLDS, 0, horizon)
        better = choice.view.move_names()[losses.better[0]]
        loss, margin = float(losses.loss[0]), 2 * standard_error(losses.gains[0])
        return {
            "better": None if losses.better[0] == choice.action else self._label(step, better),
            "loss": loss,
            "margin": margin,
            "costly": loss > max(margin, COSTLY),
            "source": f"{self._judge.name} tried each move in {COST_WORLDS} deals of the unseen cards",
        }

    @functools.cached_property
    def chart(self) -> dict[str, Any]:
        """By seat: its own choices, and its chance of winning at them, from what it could see."""
        lines: list[list[tuple[int, float]]] = [[] for _ in self._story.names]
        for step, chance in sorted(self._chances().items()):
            lines[self._choices[step].view.seat[0]].append((step, chance))
        if winners := self._story.winners(self._moments[-1].state):
            for seat, line in enumerate(lines):
                line.append((len(self._moments) - 1, float(seat in winners)))
        choices = [self._by_fall(seat, line) for seat, line in enumerate(lines)]
        return {"names": self._story.names, "lines": lines, "choices": choices, "judge": self._judge.name}

    def _by_fall(self, seat: int, line: list[tuple[int, float]]) -> list[int]:
        """The steps of a seat's choices. Those after which its line falls most come first."""
        changes = {step: later - chance for (step, chance), (_, later) in pairwise(line)}
        own = [step for step, choice in self._choices.items() if choice.view.seat[0] == seat]
        return sorted(own, key=lambda step: changes.get(step, 0))

    def _chances(self) -> dict[int, float]:
        """By step. Play-outs take the choices from coarse to fine, for as long as there is time."""
        steps, views = list(self._choices), [choice.view for choice in self._choices.values()]
        if views and (values := own_estimate(self._judge, views[0].joined(views[1:]))) is not None:
            return dict(zip(steps, values.tolist(), strict=True))
        started, chances = time.monotonic(), {}
        for place in sorted(range(len(steps)), key=lambda place: f"{place:032b}"[::-1]):
            if time.monotonic() - started < CHART_SECONDS:
                games, moves = np.array([0]), np.array([self._choices[steps[place]].action])
                shares = believed_values(self._judge, views[place], games, moves, CHART_WORLDS, 0)
                chances[steps[place]] = float(shares.mean())
        return chances

    def _label(self, step: int, move: str) -> str:
        return self._story.answers(self._moments[step].state, [move])[move].label

    def _headline(self, step: int) -> str:
        moment, moves = self._moments[step], self._record["moves"]
        problem = (self._record.get("fault") or {}).get("problem")
        why = f" The fault: {problem}" if problem and step == len(self._moments) - 1 else ""
        if moment.result or moment.moves == len(moves):
            return (moment.result or "The record ends here, before the game did.") + why
        move = moves[moment.moves]
        label = "an illegal move or a fault" if move == ILLEGAL else self._label(step, move)
        by_fallback = ", by the fallback" * (moment.moves in (self._record.get("fallbacks") or []))
        return f"Next, {self._story.name(int(moment.state['turn']))}: {label}{by_fallback}."
