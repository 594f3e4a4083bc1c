"""What a belief reads of a hidden hand of UNO: how its seat has played, and what that says of each face.

All of it is public. The clues of a face name neither its colour nor its number, so all are treated alike.
"""

import numpy as np

from uno_env import Field, Game, Layout, View
from uno_env.core import bits
from uno_env.core.kernels import entry_point, kernel
from uno_env.core.structs import HISTORY, Array
from uno_env.games.layout import starts_of
from uno_env.games.uno import moves
from uno_env.games.uno.cards import COLOR_OF, COLORS, FACES, NO_COLOR, RANK_OF, RANKS, SKIP, WILD, WILD_DRAW
from uno_env.games.uno.deductions import OF_COLOR, WILD_FACES, playable_on
from uno_env.games.uno.options import CHALLENGEABLE, RESTRICTED, UnoRules

SIGNS = {
    "drew": "It could have been played when the seat drew.",
    "kept": "It could have been played, had it been the card that the seat drew and kept.",
    "wild_instead": "It could have been played when the seat spent a wild.",
    "left_color": "It had the colour that the seat played away from.",
    "passed_over": "It could have been played when the seat played a coloured card.",
    "chose_color": "It has the colour that the seat named or changed to.",
    "played_color": "It has the colour of a card that the seat played.",
}
"""Each has three clues: how lately it happened, how few cards have come since, and how often it did."""
HABITS = (
    *("turns", "draws", "draws_by_choice", "drawn_plays", "color_changes", "action_cards", "wilds"),
    *("early_wilds", "early_wild_draws", "challenges", "accepts", "guilty", "innocent"),
)
SMALL_HANDS, KINDS = 4, RANKS + 3 - SKIP

FACE = Layout(
    [
        Field("kind", (KINDS,), "Marks a number, or its kind of action card or wild."),
        Field("number", (2,), "Its number, and a mark for a 7 or a 0 that trades hands."),
        Field("in_force", (1,), "It has the colour in force."),
        Field("top_rank", (1,), "It has the top card's rank."),
        Field("proves_bluff", (1,), "It would make the seat's waiting wild draw a bluff."),
        Field("named", (1,), "The seat last named its colour."),
        Field("drew_on", (2,), "How lately the seat drew on its colour, and how few cards have come since."),
        Field("cards_since_draw", (3,), "Marks one, two or three cards since the last `drew`."),
        *(Field(name, (3,), meaning) for name, meaning in SIGNS.items()),
    ]
)
HAND = Layout(
    [
        Field("size", (SMALL_HANDS + 1,), "Marks a small hand's size, and then has its logarithm."),
        Field("nearly_out", (2,), "One over the size of the next seat's hand, and of the smallest other."),
        Field("played_last", (1,), "The seat played the top card."),
        Field("wild_draw_waits", (1,), "That is a wild draw, and is not yet settled."),
        Field("dark", (1,), "The dark side is in play."),
        Field("seats", (2,), "A mark for two, and their number."),
        Field("options", (10,), "Those that change how seats play."),
        Field("events", (2,), "A mark for a position without a history, and that history's length."),
        Field("last_move", (3,), "Marks a draw, the play of a drawn card, or a penalty."),
        *(Field(name, (2,), "The root of its count, and its share of the turns.") for name in HABITS),
        Field("bias", (1,), "1."),
    ]
)
IN_FACE, IN_HAND = starts_of(FACE), starts_of(HAND)

SEAT, KIND, VALUE, DETAIL = range(4)
TOP, COLOR, SIZE = range(3)
"""The rows of `before`, which has the table before each event."""
NO_FACE = -1
FADING, RECALLED_TURNS, EARLY = 0.8, 10, 5


def layouts(game: Game) -> tuple[Layout, Layout]:
    return FACE, HAND


def clues(view: View) -> tuple[Array, Array]:
    """(games, other seats, faces, FACE.size) and (games, other seats, HAND.size)."""
    hands = (len(view), view.game.players - 1)
    of_faces = np.zeros((*hands, FACES, FACE.size), np.float32)
    of_hands = np.zeros((*hands, HAND.size), np.float32)
    events, before = view.history.astype(np.int64), np.empty((3, HISTORY), np.int64)
    _write_clues(view.game.rules, view.observation, events, view.seat, before, of_faces, of_hands)
    return of_faces, of_hands


@entry_point
def _write_clues(
    tables: Array, seen: Array, events: Array, seats: Array, before: Array, of_faces: Array, of_hands: Array
) -> None:
    rules = tables[0]
    for i in range(len(seats)):
        _follow_table(events[i], before)
        direction = -1 if seen[i, rules.at.reversed] else 1
        for row in range(1, rules.players):
            seat = (seats[i] + row * direction) % rules.players
            _describe_faces(rules, seen[i], row, of_faces[i, row - 1])
            _describe_hand(rules, seen[i], row, of_hands[i, row - 1])
            _note_signs(events[i], before, seat, of_faces[i, row - 1])
            _follow_size(events[i], before, seat, seen[i, rules.at.hand_sizes + row])
            _note_habits(events[i], before, seat, of_hands[i, row - 1])


@kernel
def _follow_table(events: Array, before: Array) -> None:
    top, color = NO_FACE, NO_COLOR
    for e in range(HISTORY):
        kind = events[e, KIND]
        before[TOP, e], before[COLOR, e] = top, color
        if kind in (moves.PLAYED, moves.SHOWN):
            top = events[e, VALUE] % FACES
            color = COLOR_OF[top]
        if kind in (moves.PLAYED, moves.NAMED):
            color = events[e, DETAIL] % COLORS


@kernel
def _follow_size(events: Array, before: Array, seat: int, size: int) -> None:
    """It is 0 before a deal or a trade of hands, where it cannot be told."""
    for e in range(HISTORY - 1, -1, -1):
        kind = events[e, KIND]
        if kind in (moves.DEALT, moves.SWAPPED, moves.ROTATED):
            size = 0
        elif size > 0 and events[e, SEAT] == seat:
            size += (kind == moves.PLAYED) - events[e, VALUE] * (kind in (moves.DREW, moves.PENALISED))
        before[SIZE, e] = size


@kernel
def _describe_faces(rules: UnoRules, seen: Array, row: int, out: Array) -> None:
    at = rules.at
    for face in range(FACES):
        rank, color, own = RANK_OF[face], COLOR_OF[face], out[face]
        own[IN_FACE.kind + max(rank + 1 - SKIP, 0)] = 1
        own[IN_FACE.number] = rank / SKIP * (rank < SKIP)
        own[IN_FACE.number + 1] = rules.seven_zero and rank in (0, 7)
        own[IN_FACE.top_rank] = seen[at.top_rank + rank]
        if face < WILD:
            of_seat = row * COLORS + color
            own[IN_FACE.in_force], own[IN_FACE.named] = seen[at.color + color], seen[at.named + of_seat]
            own[IN_FACE.proves_bluff] = seen[at.color_before + color] * seen[at.last_player + row]
            if seen[at.drew_on + of_seat]:
                own[IN_FACE.drew_on] = 1 / seen[at.drew_ago + of_seat]
                own[IN_FACE.drew_on + 1] = 1 / (1 + seen[at.drawn_since + of_seat])


@kernel
def _describe_hand(rules: UnoRules, seen: Array, row: int, out: Array) -> None:
    at, smallest = rules.at, 255
    size = max(seen[at.hand_sizes + row] + 0, 1)
    out[IN_HAND.size + min(size - 1, SMALL_HANDS)] = 1
    out[IN_HAND.size + SMALL_HANDS] = np.log(size) / 2
    for other in range(rules.players):
        if other != row:
            smallest = min(smallest, seen[at.hand_sizes + other] + 0)
    out[IN_HAND.nearly_out] = 1 / max(seen[at.hand_sizes + (row + 1) % rules.players], 1)
    out[IN_HAND.nearly_out + 1] = 1 / max(smallest, 1)
    out[IN_HAND.played_last] = seen[at.last_player + row]
    for color in range(COLORS):
        out[IN_HAND.wild_draw_waits] += seen[at.color_before + color] * seen[at.last_player + row]
    out[IN_HAND.dark] = rules.two_sided and seen[at.dark] > 0
    out[IN_HAND.seats], out[IN_HAND.seats + 1] = rules.players == 2, rules.players / 8
    options = (
        rules.must_play,
        rules.draw_until_playable,
        rules.wild_draw == CHALLENGEABLE,
        rules.wild_draw == RESTRICTED,
        rules.stacking,
        rules.seven_zero,
        rules.teams,
        rules.two_sided,
        rules.shows_backs,
        rules.cards < FACES,
    )
    for place, option in enumerate(options):
        out[IN_HAND.options + place] = option
    out[IN_HAND.bias] = 1


@kernel
def _follows_draw(events: Array, e: int) -> bool:
    return e > 0 and events[e - 1, KIND] == moves.DREW and events[e - 1, SEAT] == events[e, SEAT]


@kernel
def _note_signs(events: Array, before: Array, seat: int, out: Array) -> None:
    """From the newest event back to the last deal, flip or trade of hands."""
    turns = gained = 0
    played_drawn = False
    for e in range(HISTORY - 1, -1, -1):
        kind, value = events[e, KIND], events[e, VALUE]
        if (
            kind in (moves.SHOWN, moves.SWAPPED, moves.ROTATED)
            or before[TOP, e] == NO_FACE
            or turns > RECALLED_TURNS
        ):
            break
        if events[e, SEAT] != seat:
            continue
        playable, chosen = playable_on(before[TOP, e], before[COLOR, e]), events[e, DETAIL] % COLORS
        if kind == moves.PENALISED:
            gained += value
        elif kind == moves.NAMED:
            _note(out, IN_FACE.chose_color, OF_COLOR[chosen], turns, gained)
        elif kind == moves.DREW:
            if not played_drawn:
                _note(out, IN_FACE.kept, playable, turns, gained)
            gained += value - played_drawn
            for face in range(FACES):
                if bits.has(playable, face) and not out[face, IN_FACE.drew] and 0 < gained <= 3:
                    out[face, IN_FACE.cards_since_draw + gained - 1] = 1
            _note(out, IN_FACE.drew, playable, turns, gained)
            turns, played_drawn = turns + 1, False
        elif kind == moves.PLAYED:
            is_wild, played_drawn = value % FACES >= WILD, _follows_draw(events, e)
            if is_wild or (chosen != before[COLOR, e] and not played_drawn):
                _note(out, IN_FACE.chose_color, OF_COLOR[chosen], turns, gained)
            if played_drawn:
                continue
            if chosen != before[COLOR, e] or value % FACES == WILD_DRAW:
                _note(out, IN_FACE.left_color, OF_COLOR[before[COLOR, e]], turns, gained)
            if is_wild:
                _note(out, IN_FACE.wild_instead, playable & ~WILD_FACES, turns, gained)
            else:
                _note(out, IN_FACE.passed_over, playable, turns, gained)
                _note(out, IN_FACE.played_color, OF_COLOR[chosen], turns, gained)
            turns += 1


@kernel
def _note(out: Array, sign: int, faces: int, turns: int, gained: int) -> None:
    lately = FADING**turns
    while faces:
        own = out[bits.lowest(faces)]
        faces &= faces - 1
        if not own[sign]:
            own[sign], own[sign + 1] = lately, 1 / (1 + gained)
        own[sign + 2] += lately / 2


@kernel
def _note_habits(events: Array, before: Array, seat: int, out: Array) -> None:
    """Over all the events. A seat drew by choice if it then played more of those faces than it had gained."""
    lacked = gained = 0
    for e in range(HISTORY):
        kind, value = events[e, KIND], events[e, VALUE]
        out[IN_HAND.events + 1] += (kind > 0) / HISTORY
        if kind in (moves.SHOWN, moves.SWAPPED, moves.ROTATED):
            lacked = 0
        elif kind == moves.CHALLENGED and events[e, DETAIL] == seat:
            out[IN_HAND.guilty if value else IN_HAND.innocent] += 1
        if events[e, SEAT] != seat:
            continue
        is_drawn = kind == moves.PLAYED and _follows_draw(events, e)
        out[IN_HAND.last_move], out[IN_HAND.last_move + 1] = kind == moves.DREW, is_drawn
        out[IN_HAND.last_move + 2] = kind == moves.PENALISED
        out[IN_HAND.turns] += kind in (moves.DREW, moves.PLAYED) and not is_drawn
        out[IN_HAND.draws] += kind == moves.DREW
        out[IN_HAND.drawn_plays] += is_drawn
        out[IN_HAND.challenges] += kind == moves.CHALLENGED
        out[IN_HAND.accepts] += kind == moves.ACCEPTED
        if kind == moves.DREW and before[TOP, e] != NO_FACE:
            lacked, gained = playable_on(before[TOP, e], before[COLOR, e]), value
        elif kind == moves.PENALISED:
            gained += value
        elif kind == moves.PLAYED:
            face, is_early = value % FACES, before[SIZE, e] >= EARLY
            gained -= bits.has(lacked, face)
            out[IN_HAND.draws_by_choice] += gained < 0
            gained = max(gained, 0)
            out[IN_HAND.color_changes] += face < WILD and COLOR_OF[face] != before[COLOR, e]
            out[IN_HAND.action_cards] += face < WILD and RANK_OF[face] >= SKIP
            out[IN_HAND.wilds] += face >= WILD
            out[IN_HAND.early_wilds] += face == WILD and is_early
            out[IN_HAND.early_wild_draws] += face == WILD_DRAW and is_early
    out[IN_HAND.events] = out[IN_HAND.events + 1] == 0
    turns = out[IN_HAND.turns] + 2
    for habit in range(IN_HAND.turns, IN_HAND.bias, 2):
        out[habit], out[habit + 1] = np.sqrt(out[habit]) / 2, out[habit] / turns
