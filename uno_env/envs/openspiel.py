"""Any of our games as a `pyspiel.Game`."""

import json
from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple, Self
from urllib.parse import quote, unquote

import numpy as np

from uno_env.core import loop
from uno_env.core.structs import POINTS_PER_REWARD, new_states
from uno_env.engine import arguments, kernel_calls
from uno_env.envs.recall import RecalledGame
from uno_env.games.base import Game, load_stored_game
from uno_env.inputs.checks import InputError, seed_key, whole_number

try:
    import pyspiel
except ImportError as error:
    raise InputError(f'OpenSpiel is an extra: pip install ".[openspiel]" ({error})') from None

MOST_POINTS = 2**16
CHANCE, TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)
DEFAULTS: dict[str, Any] = {"game": "classic", "options": quote("{}"), "skip_forced": False, "seed": 0}
"""OpenSpiel rebuilds a game from such parameters, whose text must hold no comma or bracket."""


def _game_type(chance: str) -> Any:
    kinds = pyspiel.GameType
    return kinds(
        short_name="uno_lab",
        long_name="uno-lab",
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=getattr(kinds.ChanceMode, chance),
        information=kinds.Information.IMPERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=10,
        min_num_players=2,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=DEFAULTS,
    )


class SpielSetup(NamedTuple):
    game: Game
    skip_forced: bool

    def __deepcopy__(self, memo: Any) -> Self:
        """OpenSpiel copies a state's attributes for every child."""
        return self


class SpielGame(pyspiel.Game):
    def __init__(self, parameters: dict[str, Any] | None = None) -> None:
        parameters = DEFAULTS | (parameters or {})
        game = load_stored_game(parameters["game"], json.loads(unquote(parameters["options"])))
        deal = game.deal
        most = (game.players - 1) * (
            1 if game.options["reward"] == "win" else MOST_POINTS / POINTS_PER_REWARD
        )
        info = pyspiel.GameInfo(
            num_distinct_actions=game.action_count,
            max_chance_outcomes=deal.outcomes if deal else 1,
            num_players=game.players,
            min_utility=-most,
            max_utility=most,
            utility_sum=0,
            max_game_length=max(game.longest, deal.length if deal else 0),
        )
        chance = (
            "SAMPLED_STOCHASTIC" if not deal else "EXPLICIT_STOCHASTIC" if deal.length else "DETERMINISTIC"
        )
        super().__init__(_game_type(chance), info, parameters)
        self.setup = SpielSetup(game, parameters["skip_forced"])
        self._seed, self._deals = seed_key(parameters["seed"]), count()
        self._opening = None if not deal or deal.length else self.dealt(())

    @classmethod
    def of(cls, game: Game, skip_forced: bool, seed: int) -> Self:
        options = quote(json.dumps(game.changed_options), safe="")
        skips, seed = arguments.switch("skip_forced", skip_forced), whole_number("seed", seed, 0, 2**31 - 1)
        return cls({"game": game.id, "options": options, "skip_forced": skips, "seed": seed})

    def new_initial_state(self) -> "SpielState":
        return SpielState(self, self._opening)

    def make_py_observer(self, kind: Any = None, parameters: Any = None) -> "Observer":
        if parameters or (
            kind and not (kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER)
        ):
            raise InputError("the only observers are a seat's own, with and without perfect recall")
        return Observer(self.setup.game, bool(kind and kind.perfect_recall))

    def dealt(self, drawn: tuple[int, ...]) -> RecalledGame:
        """The game after these outcomes, or if it shuffles inside itself, the seed's next deal."""
        game, skip_forced = self.setup
        states = new_states(game.dtype, 1)
        if game.deal:
            task = game.deal.arrange(states, np.array([drawn]))
        else:
            task, states["seed"], states["deal"] = loop.DEAL, self._seed, next(self._deals)
        return RecalledGame.of(
            game, states, kernel_calls.step_all(game, states, task, 0, skip_forced).reward[0]
        )


class SpielState(pyspiel.State):
    def __init__(self, game: SpielGame, moment: RecalledGame | None) -> None:
        """Without a `moment`, the cards are still to be dealt."""
        super().__init__(game)
        self.setup, self.moment = game.setup, moment

    def current_player(self) -> int:
        return CHANCE if self.moment is None else self.moment.player if self.moment.legal else TERMINAL

    def is_terminal(self) -> bool:
        return self.moment is not None and not self.moment.legal

    def returns(self) -> list[float]:
        if self.moment is None or self.moment.legal:
            return [0.0] * self.setup.game.players
        return (self.moment.returns - self.moment.returns.mean()).tolist()  # rounding aside, the mean is 0

    def chance_outcomes(self) -> list[tuple[int, float]]:
        deal = self.setup.game.deal
        return list(deal.chances(self.history()).items()) if deal else [(0, 1.0)]

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SpielState":
        if self.moment is None or player != self.current_player():
            raise InputError("only a seat that is to move can resample its game")
        return SpielState(self.get_game(), self.moment.resampled(int(sampler() * 2**53)))

    def _legal_actions(self, player: int) -> list[int]:
        return self.moment.legal if self.moment else []

    def _apply_action(self, action: int) -> None:
        game, skip_forced = self.setup
        if self.moment is None:
            if action not in dict(self.chance_outcomes()):
                raise InputError(f"{action} is no outcome of this chance node")
            drawn = (*self.history(), action)
            if not game.deal or len(drawn) == game.deal.length:
                self.moment = self.get_game().dealt(drawn)
        elif action in self.moment.legal:
            self.moment = self.moment.after(action, skip_forced)
        else:
            raise kernel_calls.refusal(game, self.moment.states[0], action)

    def _action_to_string(self, player: int, action: int) -> str:
        game = self.setup.game
        if player == CHANCE:
            return game.deal.name(len(self.history()), action) if game.deal else "shuffle"
        return (
            game.namings[game.naming(self.moment.states[0]), action]
            if self.moment
            else game.action_names[action]
        )

    def __str__(self) -> str:
        return (
            self.setup.game.render_text(self.moment.states[0]) if self.moment else f"dealing {self.history()}"
        )


class Observer:
    """The tensor is the observation times `layout.scale`. With perfect recall there is only a string."""

    def __init__(self, game: Game, perfect_recall: bool) -> None:
        self.game, self.perfect_recall = game, perfect_recall
        self.tensor = None if perfect_recall else np.zeros(game.layout.size, np.float32)
        self.dict = {} if perfect_recall else {"observation": self.tensor}

    def set_from(self, state: SpielState, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = state.moment.observation(player) * self.game.layout.scale if state.moment else 0

    def string_from(self, state: SpielState, player: int) -> str:
        if state.moment is None:
            return f"seat {player} waits for the deal"
        if self.perfect_recall:
            return state.moment.information(player)
        return self.game.describe(self.game.facts(state.moment.states[0], player))


pyspiel.register_game(_game_type("EXPLICIT_STOCHASTIC"), SpielGame)
