"""Rank the legal moves of a position, by the chance of winning after each.

  python -m training.advise position.yaml
  python -m training.advise position.yaml --agent heuristic --set stacking=true
  python -m training.advise league/records.jsonl --record 3 --move 12

A position may be as a player at a real table knows it. `?` is a face that is not known, as in `?`,
`?/pink 2` or `red 5/?`, and a number stands for that many unknown cards:

  hands: [[red 5, blue 5, wild], 4]
  discard_pile: [red 3]
"""

import os
import sys
from collections.abc import Mapping
from typing import Any

import agents
import uno_env
from agents.names import load_player
from agents.pretrained import strongest_for
from training.console import commands
from training.console.progress import print_table, say
from training.evaluation.advice import RankedMove, rank_moves
from uno_env.engine.partial_view import game_of_position, is_referees, view_of_position
from uno_env.games.story import listed
from uno_env.inputs.checks import InputError, brief, checked, whole_number
from uno_env.inputs.documents import Document, read_document
from uno_env.replays.records import Record, records_file

__all__ = ["advise"]

WORLDS, MOST_WORLDS = 2000, 200_000
REFEREES = "The position is the referee's, so the seat sees only what it would at the table."
PLAYERS = "The position does not name every card, so the seat knows all that it names."
Position = str | os.PathLike[str] | Mapping[str, Any] | uno_env.View | uno_env.Env


def advise(
    position: Position,
    agent: Any = None,
    game: str | uno_env.Game | None = None,
    *,
    worlds: int = WORLDS,
    seed: int = 0,
    move: int | None = None,
    record: int | None = None,
    **options: Any,
) -> list[RankedMove]:
    """The moves of the seat to move, the best first. `position` is data or a file, and may hold `?`.

    It may also be an env, a view of one game, or a record with `move=`, the count of moves to go back to.
    Among a file's records, `record=` is the place, from 0.

    Each move is tried in the same `worlds` deals of the unknown cards, and `agent` plays them out for all
    seats. It is `pretrained` where that has a network, and otherwise `heuristic`.
    """
    worlds = _worlds(worlds)
    view, player, _ = _prepare(_replayed(position, move, record), agent, game, seed, options)
    return rank_moves(view, player, worlds, seed, show=False)


def _worlds(worlds: int) -> int:
    return whole_number("worlds", worlds, 2, MOST_WORLDS)


def _prepare(
    position: Position, agent: Any, game: str | uno_env.Game | None, seed: int, options: dict[str, Any]
) -> tuple[uno_env.View, agents.Agent, str | None]:
    """The last says how a position was read. A game that is under way needs no reading."""
    reading = None
    player = None if agent is None else load_player(agent, seed)
    if (view := _view_in_play(position)) is None:
        view, reading = _view_of_document(position, player, game, options)
    elif game is not None or options:
        raise InputError(
            f"a game that is under way brings its own rules: leave out {', '.join(options) or 'game'}"
        )
    player = player or agents.load(strongest_for(view.game), seed)
    player.check(view.game)
    return view, player, reading


def _view_in_play(position: Any) -> uno_env.View | None:
    """None for a position."""
    if hasattr(env := getattr(position, "unwrapped", position), "view"):
        position = env.view()
    if not isinstance(position, uno_env.View):
        return None
    if len(position) != 1:
        raise InputError(f"advice is for one game, not {len(position)}: take one with view.select([i])")
    if not position.action_mask.any():
        raise InputError("this seat has no move to make: the game is over, or it is another's turn")
    return position


def _replayed(record: Any, move: int | None, place: int | None) -> Any:
    """An env for a record, and anything else as it is."""
    if (
        move is None
        and place is None
        and not (isinstance(record, Mapping) and isinstance(record.get("moves"), list))
    ):
        return record
    if isinstance(record, str | os.PathLike):
        records = list(uno_env.read_records(records_file(record)))
        if not records:
            raise InputError(f"{record} holds no record")
        record = records[whole_number("record", place or 0, 0, len(records) - 1)]
    moves = len(checked(Record, record).moves)
    if move is None:
        raise InputError(f"say at which of the record's {moves} moves, from 0: give move")
    return uno_env.replay(record, whole_number("move", move, 0, moves))


def _view_of_document(
    position: Any, player: agents.Agent | None, game: str | uno_env.Game | None, options: dict[str, Any]
) -> tuple[uno_env.View, str]:
    is_file = isinstance(position, str | os.PathLike)
    document = read_document(position) if is_file else Document("position", position)
    data = document.data
    if not isinstance(data, Mapping):
        raise InputError(f"{document.source}: expected keys and values, not {brief(data)}")
    preset = uno_env.load_game(game or (player and player.game) or game_of_position(data))
    if (
        isinstance(data.get("hands"), list)
        and "players" not in options
        and not isinstance(game, uno_env.Game)
    ):
        options = {**options, "players": len(data["hands"])}
        with document.blamed():
            try:
                uno_env.load_game(preset.id, players=options["players"])
            except InputError as error:
                raise InputError(f"the number of hands {error.problem}", ("hands",)) from None
    game = uno_env.load_game(preset, **options)
    with document.blamed():
        return view_of_position(game, data), REFEREES if is_referees(game, data) else PLAYERS


def _row(move: RankedMove, first: bool) -> list[str]:
    behind = "" if first else f"{100 * move.behind:.1f} ± {100 * move.behind_error:.1f}"
    return [move.move, f"{move.chance:.1%} ± {100 * move.error:.1f}", behind, f"{move.probability:.0%}"]


def main() -> None:
    parser = commands.Parser("advise", __doc__)
    parser.add_argument("position", help="a YAML or JSON file, or with --move a file of records")
    parser.add_count("--move", "how many of a record's moves have been made")
    parser.add_count("--record", "its place in the file, from 0 (default: 0)")
    parser.add_argument(
        "--agent",
        help="who plays the games out (default: pretrained, or heuristic for your own Your Call deck)",
    )
    parser.add_game("what the cards look like")
    parser.add_set("stacking=true: an option of the game; may be repeated")
    parser.add_count("--worlds", "deals to try", WORLDS)
    parser.add_count("--seed", "of those deals", 0)
    arguments = parser.parse_args()
    worlds, options = _worlds(arguments.worlds), commands.game_options(arguments.set)
    position = _replayed(arguments.position, arguments.move, arguments.record)
    view, agent, reading = _prepare(position, arguments.agent, arguments.game, arguments.seed, options)
    ranked = rank_moves(view, agent, worlds, arguments.seed, show=sys.stdout.isatty())

    say(f"Seat {view.seat[0]} is to move in {view.game!r}.")
    if reading:
        say(reading)
    columns = ["move", "chance of winning", "points behind", "the agent's own choice"]
    print_table(columns, [_row(move, move is ranked[0]) for move in ranked], text_columns=(0,))
    say(f"{agent.name} played out {worlds:,} deals of the unseen cards a move. ± is a standard error.")
    if close := [move.move for move in ranked[1:] if move.behind <= 2 * move.behind_error]:
        say(f"These play-outs are too few to show that the first is better than {listed(close, 'or')}.")


if __name__ == "__main__":
    commands.run(main)
