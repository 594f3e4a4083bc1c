"""Make a set of puzzles. With no option but --game, it is the one that ships.

  python -m training.puzzles.make flip.json --game flip
  python -m training.puzzles.make stacking.json --set stacking=true --set players=4 --scored 200

To score agents on it: python -m training.puzzles AGENT --puzzles FILE
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, count, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import uno_env
from agents import names
from agents.pretrained import strongest_for
from agents.search import without_search
from training.console import commands
from training.console.progress import Progress, say
from training.evaluation.intervals import standard_error
from training.evaluation.reviews import chances_after, horizon_of
from training.puzzles.sets import Puzzle, PuzzleSet
from uno_env.inputs.checks import InputError, whole_number
from uno_env.inputs.files import write_atomically

PLAYERS = ("random", "heuristic", "pretrained-v1", "pretrained")
SCORED, PRACTICE, WORLDS, SEED = 500, 1000, 1024, 2**40
"""The seed lies far from those that people choose for games."""
CANDIDATES, FIRST_LOOK = 12, 16
"""So many positions are looked at for each puzzle, at first in one of so many of the worlds."""
PROMISING, CLEAR = 1.5, 3
"""The standard errors by which the best move must beat each other one: at the first look, and in the end."""
AT_ONCE, LATEST_MOVE = 64, 300


class Position(NamedTuple):
    deal: int
    moves: list[str]
    view: uno_env.View


class Judge:
    def __init__(self, name: str, game: uno_env.Game, seed: int) -> None:
        self._agent, self._seed = without_search(names.load_player(name, seed), game), seed
        self._agent.check(game)

    def puzzles(self, positions: list[Position], worlds: int) -> Iterator[tuple[Position, Puzzle]]:
        """Each count of worlds has worlds of its own, so those that chose a puzzle do not value it."""
        for start in range(0, len(positions), AT_ONCE):
            some = positions[start : start + AT_ONCE]
            view = some[0].view.joined(one.view for one in some[1:])
            games, actions = np.nonzero(view.action_mask)
            horizon = horizon_of(self._agent, view.game)
            chances = chances_after(self._agent, view, games, actions, worlds, self._seed + worlds, horizon)
            for place, position in enumerate(some):
                named = view.move_names(place)
                own = np.flatnonzero(games == place)
                own = own[np.argsort(-chances[own].mean(axis=1), kind="stable")]
                values = {
                    named[actions[row]]: (
                        round(chances[row].mean(), 4),
                        round(standard_error(chances[own[0]] - chances[row]), 4),
                    )
                    for row in own
                }
                kind = view.game.kind_of_choice(view.facts(place), *islice(values, 2))
                yield position, Puzzle(deal=position.deal, kind=kind, moves=position.moves, values=values)


def is_clear(puzzle: Puzzle, errors: float) -> bool:
    return all(
        puzzle.regret(move) > errors * error for move, (_, error) in islice(puzzle.values.items(), 1, None)
    )


def _positions(game: uno_env.Game, players: list[str], deals: range, seed: int) -> Iterator[Position]:
    """One unforced decision of each game, where every seat has an agent drawn at random."""
    rng, batch = np.random.default_rng([seed, deals.start]), uno_env.batch(game, len(deals), autoreset=False)
    batch.keep_moves()
    seating = uno_env.Seating(batch, [names.load_player(name, seed) for name in players])
    seating.reset(rng.integers(len(players), size=(len(deals), game.players)), seed=seed, deals=list(deals))
    seen, chosen = np.zeros(len(deals)), dict[int, tuple[int, uno_env.View]]()
    for made in range(LATEST_MOVE):
        view = batch.view()
        seen += (has_choice := view.action_mask.sum(axis=1) > 1)
        for row in np.flatnonzero(has_choice & (rng.random(len(deals)) * seen < 1)).tolist():
            chosen[row] = made, view.select([row])
        if not seating.step():
            break
    for row, (made, view) in sorted(chosen.items()):
        yield Position(deals[row], [name for _, _, name in batch.moves(row)[:made]], view)


def _chosen(judge: Judge, positions: list[Position], wanted: int, worlds: int, show: bool) -> list[Puzzle]:
    """The kinds take turns, for as long as each has positions left."""
    by_kind: dict[str, list[Position]] = defaultdict(list)
    with Progress("Looking for clear decisions", len(positions), "positions", show=show) as bar:
        for done, (position, puzzle) in zip(count(1), judge.puzzles(positions, worlds // FIRST_LOOK)):
            by_kind[puzzle.kind] += [position] * is_clear(puzzle, PROMISING)
            bar.update(done)
    in_turn, puzzles = [one for one in chain(*zip_longest(*by_kind.values())) if one], list[Puzzle]()
    with Progress("Valuing their moves", wanted, "puzzles", show=show) as bar:
        for puzzle in islice(
            (one for _, one in judge.puzzles(in_turn, worlds) if is_clear(one, CLEAR)), wanted
        ):
            puzzles.append(puzzle)
            bar.update(len(puzzles))
    return puzzles


def make_set(
    game: uno_env.Game,
    name: str,
    judge: str | None = None,
    scored: int = SCORED,
    practice: int = PRACTICE,
    worlds: int = WORLDS,
    seed: int = SEED,
    progress: bool = False,
) -> PuzzleSet:
    """It has fewer puzzles than were asked for if too few decisions are clear."""
    worlds, judge = whole_number("worlds", worlds, 4 * FIRST_LOOK, 2**16), judge or strongest_for(game)
    players = [name for name in PLAYERS if names.load(name).plays(game)]
    valuer, first, parts = Judge(judge, game, seed), 0, dict[str, Any]()
    for part, wanted in ("scored", whole_number("scored", scored, 1)), ("practice", practice):
        deals = range(first, first := first + CANDIDATES * wanted)
        positions = list(_positions(game, players, deals, seed)) if deals else []
        parts[part] = _chosen(valuer, positions, wanted, worlds, progress)
    if not parts["scored"]:
        raise InputError(f"no decision in {game!r} was clear; try more --worlds")
    in_full = [names.parse(one).version or one for one in (judge, *players)]
    section = {"name": game.id, **game.changed_options}
    return PuzzleSet(
        name=name, game=section, seed=seed, judge=in_full[0], players=in_full[1:], worlds=worlds, **parts
    )


def main() -> None:
    parser = commands.Parser("puzzles.make", __doc__)
    parser.add_argument("file", metavar="FILE", type=Path, help="a new file, whose stem names the set")
    parser.add_game("classic")
    parser.add_set("players=4: an option of the game; may be repeated")
    parser.add_argument("--judge", metavar="AGENT", help="who plays the moves out (default: pretrained)")
    parser.add_count("--scored", "puzzles to score agents on", SCORED)
    parser.add_count("--practice", "further puzzles, to train on", PRACTICE)
    parser.add_count("--worlds", "deals of the unseen cards for each move", WORLDS)
    parser.add_count("--seed", "of the games and those deals", SEED)
    settings = vars(parser.parse_args())
    game = uno_env.load_game(settings.pop("game") or "classic", **commands.game_options(settings.pop("set")))
    if (file := settings.pop("file").expanduser()).exists() or not file.parent.is_dir():
        raise InputError(f"{file} must be a new file in a folder that exists")
    made = make_set(game, file.stem, **settings, progress=True)
    write_atomically(file, made.text())
    say(f"{file} has {len(made.scored):,} puzzles to score, and {len(made.practice):,} to practise on.")


if __name__ == "__main__":
    commands.run(main)
