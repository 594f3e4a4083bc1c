"""RLCard's own rule agent, `uno-rule-v1`, as an outside yardstick."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from uno_env import Agent, Game, View
from uno_env.core.structs import Array
from uno_env.games.uno import moves
from uno_env.games.uno.cards import COLORS, FACES, WILD
from uno_env.games.uno.decks import CLASSIC_DECK
from uno_env.inputs.checks import InputError

_TRAITS = (*map(str, range(10)), "skip", "reverse", "draw_2", "flip")
_COLORED = [f"{color}-{trait}" for color in "rygb" for trait in _TRAITS]
_PLAYS = [*_COLORED, *(f"{color}-{wild}" for wild in ("wild", "wild_draw_4") for color in "rygb")]
_ACTIONS = {name: action for action, name in enumerate(_PLAYS)}


@contextmanager
def _own_generator() -> Iterator[np.random.PCG64]:
    """RLCard draws from numpy's global generator, so lend it another and put the caller's back."""
    shared: Any = np.random
    callers, state = shared.get_bit_generator(), shared.get_state(legacy=False)
    own = np.random.PCG64(0)
    shared.set_bit_generator(own)
    try:
        yield own
    finally:
        shared.set_bit_generator(callers)
        shared.set_state(state)


class RLCardRule(Agent):
    """Where RLCard has no such choice, it never bluffs or challenges, and plays whatever it can."""

    reads_events = False
    batch_invariant = True

    def __init__(self, seed: int = 0) -> None:
        super().__init__(seed)
        try:
            from rlcard.models.uno_rule_models import UNORuleAgentV1
        except ImportError as error:
            raise InputError(f'agent rlcard needs an extra: pip install ".[rlcard]" ({error})') from None
        self._rule = UNORuleAgentV1()

    def check(self, game: Game) -> None:
        if getattr(game, "deck", None) != CLASSIC_DECK:
            raise InputError(f"agent rlcard knows only the classic deck, not {game!r}")

    def act(self, view: View) -> Array:
        self.check(view.game)
        start = view.game.layout["hand"].start
        hands, actions = view.observation[:, start : start + FACES].tolist(), np.zeros(len(view), np.int64)
        with _own_generator() as generator:
            state = generator.state
            for i, key in enumerate(view.random_keys(self.seed).tolist()):
                if legal := np.flatnonzero(view.action_mask[i]).tolist():
                    generator.state = {**state, "state": {**state["state"], "state": key}}
                    in_force = view.game.layout["color"].read(view.observation[i]).argmax()
                    actions[i] = self._choose(hands[i], legal, int(in_force))
        return actions

    def _choose(self, counts: list[int], legal: list[int], in_force: int) -> int:
        faces = [face for face, count in enumerate(counts) for _ in range(count)]
        # RLCard gives a wild in the hand a colour by chance.
        wilds = [
            _PLAYS[moves.PLAY_WILD + COLORS * (face - WILD) + np.random.randint(COLORS)]  # noqa: NPY002
            for face in faces
            if face >= WILD
        ]
        hand = [_COLORED[face] for face in faces if face < WILD]
        plays = [_PLAYS[a] for a in legal if a < moves.PLAY_WILD for _ in range(counts[a])]
        plays += [_PLAYS[a] for a in legal if moves.PLAY_WILD <= a < moves.PLAY_WILD_DRAW]
        would_bluff = any(card[0] == "rygb"[in_force] for card in hand)
        if not plays and not (would_bluff and legal[-1] >= moves.DRAW):
            plays = [_PLAYS[a] for a in legal if moves.PLAY_WILD_DRAW <= a < moves.NAME_COLOR]
        if plays:
            return _ACTIONS[
                str(self._rule.step({"raw_legal_actions": plays, "raw_obs": {"hand": hand + wilds}}))
            ]
        for action in (moves.UNO, moves.CATCH, moves.ACCEPT, moves.DRAW, moves.PASS):
            if action in legal:
                return action
        if legal[0] == moves.NAME_COLOR:
            held = self._rule.count_colors(self._rule.filter_wild(hand + wilds))
            return moves.NAME_COLOR + "rygb".index(max(held, key=held.get))
        return legal[np.random.randint(len(legal))]  # noqa: NPY002
