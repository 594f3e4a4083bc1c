"""How the shipped networks play, counted in their own games: `python -m benchmarks.habits`."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import agents
import training
import uno_env
from benchmarks.results import markdown_table, write_page
from uno_env.core.structs import Array
from uno_env.games.uno import moves
from uno_env.games.uno.cards import FLIP, RANKS

GAMES, FEWEST = 4000, 100
PAIRINGS = (("pretrained", "heuristic"), ("pretrained", "pretrained"), ("heuristic", "heuristic"))
Habits = dict[str, tuple[Array, Array]]
"""For each habit, the decisions that were a chance for it, and those at which it shows."""


def uno_habits(view: uno_env.View, action: Array) -> Habits:
    seen, mask = view.game.layout.split(view.observation), view.action_mask
    own, other = seen["hand_sizes"].T
    turn, drawn = seen["asked"][:, moves.ASK_TURN] == 1, seen["asked"][:, moves.ASK_DRAWN] == 1
    has_color = (seen["hand"].sum(axis=2) * seen["color"]).any(axis=1)
    can_play = mask[:, : moves.PLAY_WILD].any(axis=1)
    can_wild = mask[:, moves.PLAY_WILD : moves.NAME_COLOR].any(axis=1)
    wild = (action >= moves.PLAY_WILD) & (action < moves.NAME_COLOR)
    wild_draw, draws = wild & (action >= moves.PLAY_WILD_DRAW), action == moves.DRAW
    close, far = other <= 2, other >= 5

    def by_threat(name: str, chance: Array, taken: Array) -> Habits:
        return {
            f"{name}; the other has {size}": (chance & where, taken)
            for size, where in (("1 or 2", close), ("5 or more", far))
        }

    habits = {"of its wild draws, are bluffs": (wild_draw, has_color)}
    habits |= by_threat("bluffs when it could", mask[:, moves.PLAY_WILD_DRAW] & has_color, wild_draw)
    habits["challenges"] = (mask[:, moves.CHALLENGE], action == moves.CHALLENGE)
    habits |= by_threat("challenges", *habits["challenges"])
    habits["holds a wild when another card plays"] = (turn & can_wild & can_play, ~wild)
    habits |= by_threat("draws rather than spend a wild", turn & can_wild & ~can_play & (own > 1), draws)
    habits |= by_threat("draws though a coloured card plays", turn & can_play & (own > 1), draws)
    habits["keeps a playable card that it drew"] = (drawn, action == moves.PASS)
    if "dark" in seen:
        can_flip = turn & mask[:, FLIP : moves.PLAY_WILD : RANKS].any(axis=1)
        flips = (action < moves.PLAY_WILD) & (action % RANKS == FLIP)
        dark, backs = seen["dark"][:, 0] == 1, seen["backs_wilds"].any(axis=(1, 2))
        habits["flips when it can, to the dark side"] = (can_flip & ~dark, flips)
        habits["flips when it can, to the light side"] = (can_flip & dark, flips)
        habits["flips; a wild shows among the other's backs"] = (can_flip & backs, flips)
        habits["flips; none shows"] = (can_flip & ~backs, flips)
        habits["draws by choice; the pile's top back hints at a wild"] = (
            turn & can_play & seen["draw_hint_wilds"].any(axis=1),
            draws,
        )
        habits["draws by choice; it does not"] = (
            turn & can_play & ~seen["draw_hint_wilds"].any(axis=1),
            draws,
        )
    return habits


def your_call_habits(view: uno_env.View, action: Array) -> Habits:
    names, seen = np.array(view.game.action_names)[action], view.game.layout.split(view.observation)
    picks, calls = np.char.startswith(names, "pick"), np.char.startswith(names, "call")
    risky, spare = np.char.find(names, "strike") >= 0, view.game.options["strikes"] - seen["strikes"][:, 0]
    return {
        "calls up": (calls, names == "call up"),
        "of its picks, are switches": (picks, np.char.find(names, "switch") >= 0),
        "of its picks, have a strike; it has none yet": (picks & (seen["strikes"][:, 0] == 0), risky),
        "of its picks, have a strike; one more puts it out": (picks & (spare == 1), risky),
    }


class Watched(agents.Agent):
    reads_events = False

    def __init__(self, name: str, habits: Callable[[uno_env.View, Array], Habits]) -> None:
        self.agent, self.habits = agents.load(name), habits
        self.chances, self.taken, self.decisions = Counter[str](), Counter[str](), 0

    def act(self, view: uno_env.View) -> Array:
        action = self.agent.act(view)
        self.decisions += len(view)
        for habit, (chance, taken) in self.habits(view, action).items():
            self.chances[habit] += int(chance.sum())
            self.taken[habit] += int((chance & taken).sum())
        return action


def section(game: str) -> str:
    watched = [Watched(name, your_call_habits if game == "your_call" else uno_habits) for name, _ in PAIRINGS]
    for agent, (_, opponent) in zip(watched, PAIRINGS, strict=True):
        training.win_rate(agent, opponent, game, GAMES)
    rows = [
        [
            habit,
            *(
                f"{a.taken[habit] / a.chances[habit]:.0%}" if a.chances[habit] >= FEWEST else "–"
                for a in watched
            ),
        ]
        for habit in watched[0].chances
    ]
    rows.append(["its decisions in a game", *(f"{agent.decisions / GAMES:.0f}" for agent in watched)])
    columns = ["behaviour", *(f"`{name}` against `{opponent}`" for name, opponent in PAIRINGS)]
    return f"## `{game}`\n\n{markdown_table(columns, rows)}"


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        write_page(
            "habits",
            "How the agents play",
            f"Each column counts the first agent's unforced decisions in {GAMES:,} two-seat games. A cell is the share of the chances that it took; a dash has fewer than {FEWEST} chances. Sizes are of the other seat's hand. A bluff is a wild draw from a hand that holds the colour in force. The shares describe, and do not show causes: each agent meets other positions.",
            *pool.map(section, ("flip", "classic", "your_call")),
        )
