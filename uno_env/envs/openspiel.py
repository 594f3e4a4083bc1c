"""Any of our games as a `pyspiel.Game`."""

import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self
from urllib.parse import quote, unquote

import numpy as np

from uno_env.core import loop
from uno_env.core.structs import POINTS_PER_REWARD, Array, new_states
from uno_env.engine import arguments, kernel_calls
from uno_env.envs.recall import RecalledGame
from uno_env.games.base import Deal, Game, load_stored_game
from uno_env.inputs.checks import InputError, seed_key, whole_number

try:
    import pyspiel
except ImportError as error:
    raise InputError(f'OpenSpiel is an extra: pip install ".[openspiel]" ({error})') from None

MOST_POINTS = 2**16
SPLITMIX_STEP = 0x9E3779B97F4A7C15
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


class DealNumber(Deal):
    """The chance of a game that shuffles during play: the bytes of a deal's number, the highest first.

    OpenSpiel takes a state to follow from its history, so no chance may lie outside the chance nodes.
    """

    length, outcomes = 8, 256

    def __init__(self, seed: int) -> None:
        self._seed = seed_key(seed)

    def chances(self, drawn: Sequence[int]) -> dict[int, float]:
        return dict.fromkeys(range(self.outcomes), 1 / self.outcomes)

    def name(self, place: int, outcome: int) -> str:
        return f"shuffle {outcome}"

    def arrange(self, states: Array, drawn: Array) -> int:
        states["seed"], states["deal"] = self._seed, drawn.astype(np.uint8).view(">i8")[:, 0]
        return loop.DEAL

    def drawn_for(self, opening: Any) -> tuple[int, ...]:
        """`chance.mix` reads only seed + deal * SPLITMIX_STEP, so any seed's deal is one of ours too."""
        shift = (int(opening["seed"]) - self._seed) * pow(SPLITMIX_STEP, -1, 2**64)
        return tuple(((int(opening["deal"]) + shift) % 2**64).to_bytes(self.length))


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
        deal = game.deal or DealNumber(parameters["seed"])
        most = (game.players - 1) * (
            1 if game.options["reward"] == "win" else MOST_POINTS / POINTS_PER_REWARD
        )
        info = pyspiel.GameInfo(
            num_distinct_actions=game.action_count,
            max_chance_outcomes=deal.outcomes,
            num_players=game.players,
            min_utility=-most,
            max_utility=most,
            utility_sum=0,
            max_game_length=game.longest,
        )
        super().__init__(
            _game_type("EXPLICIT_STOCHASTIC" if deal.length else "DETERMINISTIC"), info, parameters
        )
        self.setup, self.deal = SpielSetup(game, parameters["skip_forced"]), deal
        self._opening = None if deal.length else self.dealt(())

    def __reduce__(self) -> tuple[Any, ...]:
        """OpenSpiel's own pickling brings back the C++ half alone."""
        return type(self), (self.get_parameters(),)

    @classmethod
    def of(cls, game: Game, skip_forced: bool, seed: int) -> Self:
        options = quote(json.dumps(game.changed_options), safe="")
        skips, seed = arguments.switch("skip_forced", skip_forced), whole_number("seed", seed, 0, 2**31 - 1)
        return cls({"game": game.id, "options": options, "skip_forced": skips, "seed": seed})

    def new_initial_state(self) -> "SpielState":
        return SpielState(self, self._opening)

    def max_chance_nodes_in_history(self) -> int:
        return self.deal.length

    def make_py_observer(self, kind: Any = None, parameters: Any = None) -> "Observer | None":
        """A seat's own, with or without perfect recall. For any other kind OpenSpiel expects None."""
        if isinstance(kind, dict):  # C++ leaves the kind out to ask for the default one
            kind, parameters = None, kind
        if parameters:
            raise InputError(f"an observer takes no parameters, but got {parameters}")
        if kind and not (kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER):
            return None
        return Observer(self.setup.game, bool(kind and kind.perfect_recall))

    def dealt(self, drawn: Sequence[int]) -> RecalledGame:
        """The game after these outcomes."""
        game, skip_forced = self.setup
        states = new_states(game.dtype, 1)
        task = self.deal.arrange(states, np.array([drawn]))
        return RecalledGame.of(
            game, states, kernel_calls.step_all(game, states, task, 0, skip_forced).reward[0]
        )

    def state_at(self, opening: Array) -> "SpielState":
        """For an array of one state. It has a history if a deal begins so, which a position need not."""
        game, state = self.setup.game, self.new_initial_state()
        for outcome in self.deal.drawn_for(opening[0]):
            if outcome not in state.legal_actions():
                break
            state.apply_action(outcome)
        given = self.without_history(opening, [])
        if state.moment and given.moment:
            dealt, real = state.moment.states[0], given.moment.states[0]
            shuffles_alike = game.deal or dealt["stream"] == real["stream"]
            if shuffles_alike and game.write_position(dealt) == game.write_position(real):
                return state
        return given

    def without_history(self, opening: Array, actions: list[int]) -> "SpielState":
        """After these moves, which include the forced ones, and may be illegal if the game lets them be."""
        moment = RecalledGame.of(self.setup.game, opening)
        for action in actions:
            moment = moment.after(action)
        while self.setup.skip_forced and len(moment.legal) == 1:
            moment = moment.after(moment.legal[0])
        return SpielState(self, moment, has_history=False)


class SpielState(pyspiel.State):
    def __init__(self, game: SpielGame, moment: RecalledGame | None, has_history: bool = True) -> None:
        """Without a `moment`, the cards are still to be dealt."""
        super().__init__(game)
        self.setup, self.moment, self.has_history = game.setup, moment, has_history

    def history(self) -> list[int]:
        self._require_history()
        return super().history()

    def full_history(self) -> list[Any]:
        self._require_history()
        return super().full_history()

    def history_str(self) -> str:
        self._require_history()
        return super().history_str()

    def _require_history(self) -> None:
        if not self.has_history:
            raise InputError(
                "this state has no history: it was resampled, or its game began at a position, was under way "
                "before its moves were kept, or had an illegal move"
            )

    def current_player(self) -> int:
        return CHANCE if self.moment is None else self.moment.player if self.moment.legal else TERMINAL

    def is_terminal(self) -> bool:
        return self.moment is not None and not self.moment.legal

    def returns(self) -> list[float]:
        if self.moment is None or self.moment.legal:
            return [0.0] * self.setup.game.players
        return (self.moment.returns - self.moment.returns.mean()).tolist()  # rounding aside, the mean is 0

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [] if self.moment else list(self.get_game().deal.chances(self.history()).items())

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SpielState":
        if self.moment is None or player != self.current_player():
            raise InputError("only a seat that is to move can resample its game")
        return SpielState(self.get_game(), self.moment.resampled(int(sampler() * 2**53)), has_history=False)

    def _legal_actions(self, player: int) -> list[int]:
        return self.moment.legal if self.moment else []

    def _apply_action(self, action: int) -> None:
        game, skip_forced = self.setup
        if self.moment is None:
            if action not in dict(self.chance_outcomes()):
                raise InputError(f"{action} is no outcome of this chance node")
            if len(drawn := (*self.history(), action)) == self.get_game().deal.length:
                self.moment = self.get_game().dealt(drawn)
        elif action in self.moment.legal:
            self.moment = self.moment.after(action, skip_forced)
        else:
            raise kernel_calls.refusal(game, self.moment.states[0], action)

    def _action_to_string(self, player: int, action: int) -> str:
        game = self.setup.game
        if player == CHANCE:
            return self.get_game().deal.name(self.move_number(), action)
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
        if self.tensor is None:  # OpenSpiel would hand on an empty one, and its solvers would learn from that
            raise InputError(
                "there is no information_state_tensor, since no tensor of a fixed size holds all that a seat "
                "recalls; use information_state_string or observation_tensor"
            )
        self.tensor[:] = state.moment.observation(player) * self.game.layout.scale if state.moment else 0

    def string_from(self, state: SpielState, player: int) -> str:
        if state.moment is None:
            return f"seat {player} waits for the deal"
        if self.perfect_recall:
            return state.moment.information(player)
        return self.game.describe(self.game.facts(state.moment.states[0], player))


pyspiel.register_game(_game_type("EXPLICIT_STOCHASTIC"), SpielGame)
