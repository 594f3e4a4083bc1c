"""A game as plain text: one seat's knowledge, the whole table, and the rules in force."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from uno_env.games.uno.cards import DRAW_CARD, FLIP, RANK_OF, REVERSE, SIDES, SKIP, Deck, Side
from uno_env.games.uno.cards import WILD_DRAW_RANK as WILD_DRAW
from uno_env.games.uno.cards import WILD_RANK as WILD
from uno_env.games.uno.options import UnoOptions

QUESTION_WORDS = {
    "turn": "take a turn",
    "drawn": "play the drawn card or keep it",
    "color": "name a colour",
    "answer": "answer the penalty",
    "swap": "choose a hand to swap with",
    "uno": "call uno",
    "catch": "catch a missed call",
    "jump_in": "jump in",
}


def _cards(faces: Sequence[str | None], backs: Sequence[str | None] | None = None) -> str:
    """Known cards by name, and each run of unknown ones by its length."""
    if backs is not None:
        faces = [
            f"{face or '?'} (back: {back or '?'})" if face or back else None
            for face, back in zip(faces, backs, strict=True)
        ]
    parts: list[str] = []
    for unknown, run in groupby(faces, key=lambda name: name is None):
        names = list(map(str, run))
        parts += [f"{len(names)} unknown"] if unknown else names
    return ", ".join(parts) or "empty"


def _standing(top: str, known: Mapping[str, Any]) -> list[str]:
    notes = [f"colour {known['color'] or 'not named'}"]
    notes += ["clockwise" if known["direction"] == 1 else "anticlockwise"]
    notes += [f"{known['side']} side"] if "side" in known else []
    notes += [f"{known['penalty']} to draw"] if known["penalty"] else []
    notes += [f"played on {known['color_before']}"] if known["color_before"] else []
    return [
        f"Round {known['round']}, dealt by seat {known['dealer']}",
        f"Top card: {top} ({', '.join(notes)})",
    ]


def _pile(facts: Mapping[str, Any], name: str, shown: int | None) -> str:
    faces, backs = facts[f"{name}_pile"], facts.get(f"{name}_backs")
    size = "" if shown is None else f" ({len(faces)} cards)"
    more = ", ..." * (len(faces[:shown]) < len(faces))
    return f"{name.title()} pile{size}, top first: {_cards(faces[:shown], backs and backs[:shown])}{more}"


def describe(facts: Mapping[str, Any], whole_piles: bool) -> str:
    partner = "" if facts["partner"] is None else f", and your partner is seat {facts['partner']}"
    lines = [f"You are seat {facts['seat']} of {facts['players']}{partner}.", *_standing(facts["top"], facts)]
    for seat, hand in enumerate(facts["hands"]):
        owner = "Your hand" if seat == facts["seat"] else f"Seat {seat}"
        cards = _cards(hand, facts["backs"][seat] if "backs" in facts else None)
        lines.append(f"{owner} ({len(hand)} cards, score {facts['scores'][seat]}): {cards}")
    lines += [_pile(facts, name, None if whole_piles else 1) for name in ("discard", "draw")]
    if facts["drawn"]:
        lines.append(f"You drew {facts['drawn']}.")
    if facts["asked"]:
        lines.append(f"You are asked to {QUESTION_WORDS[facts['asked']]}.")
    return "\n".join(lines)


def render_text(position: Mapping[str, Any]) -> str:
    lines = _standing(position["discard_pile"][0], position)
    lines.append(f"Draw pile: {len(position['draw_pile'])}, discard pile: {len(position['discard_pile'])}")
    for seat, hand in enumerate(position["hands"]):
        marker = ">" if seat == position["turn"] and not position["over"] else " "
        lines.append(
            f"{marker} seat {seat} ({len(hand)} cards, score {position['scores'][seat]}): {_cards(hand)}"
        )
    asked = f"Seat {position['turn']} is asked to {QUESTION_WORDS[position['asked']]}."
    return "\n".join([*lines, "The game is over." if position["over"] else asked])


def paragraphs(deck: Deck, options: UnoOptions) -> Iterator[str]:
    ranks = [{int(RANK_OF[face]) for face in faces} for faces in zip(*deck.faces, strict=True)]
    yield " ".join(_goal(deck, options))
    yield " ".join(_turn(options))
    for number, side in enumerate(deck.sides):
        yield " ".join([_side_of_deck(deck, number, options), *_effects(side, ranks[number], options)])
    yield from _sides(options) if deck.two_sided else ()
    yield from _draw_cards(deck, set[int]().union(*ranks), options)
    yield from _house_rules(options)


def _goal(deck: Deck, options: UnoOptions) -> Iterator[str]:
    title = "UNO Flip" if deck.two_sided else "UNO"
    yield f"This is {title} for {options.players} seats, which are dealt {options.hand_size} cards each."
    if options.teams:
        yield "Seats that sit opposite are partners, and win together."
    if options.target_score:
        yield "The first to play its last card wins the round, and scores the cards that its opponents hold."
        yield f"The first to reach {options.target_score} points wins the game."
    else:
        yield "The first to play its last card wins."
    if options.first_card == "act":
        yield "One card is turned up to begin with, and takes effect."
    if options.reshuffle:
        yield "When the draw pile runs out, the discards are shuffled into a new one."
    else:
        yield "The discards never come back. If nobody can play or draw, the fewest points in hand win."


def _turn(options: UnoOptions) -> Iterator[str]:
    yield (
        "On your turn, `play` a card that has the colour in force, or the top card's number or symbol. "
        "A wild fits on anything, and you name the next colour with it."
    )
    if not options.wild_finish:
        yield "No wild may be your last card."
    amount = "until you get a card that fits" if options.draw_until_playable else "one card"
    yield f"Only if no card fits, `draw` {amount}." if options.must_play else f"Or else `draw` {amount}."
    yield "If the drawn card fits, you may play it at once, or `pass` and keep it."


def _side_of_deck(deck: Deck, number: int, options: UnoOptions) -> str:
    owner = f"The {SIDES[number]} side" if deck.two_sided else "The deck"
    if options.deck == "printed":
        return f"{owner} has {len(deck.faces)} cards, in the colours {', '.join(deck.color_names(number))}."
    copies = Counter(deck.face_names[number]).items()
    return f"{owner} has: {', '.join(face + f' ×{count}' * (count > 1) for face, count in copies)}."


def _effects(side: Side, ranks: set[int], options: UnoOptions) -> Iterator[str]:
    again, skipped = "lets you go again", "makes the next seat lose its turn"
    amount = side.wild_draw_count or "until it gets the named colour,"
    cards = {
        SKIP: (side.skip, again if side.skip == "skip_everyone" else skipped),
        REVERSE: ("reverse", again if options.players == 2 else "changes the direction of play"),
        DRAW_CARD: (side.draw_card, f"makes the next seat draw {side.draw_count} and lose its turn"),
        FLIP: ("flip", "turns every card and both piles over"),
        WILD: ("wild", "only names a colour"),
        WILD_DRAW: (side.wild_draw, f"makes the next seat draw {amount} and lose its turn"),
    }
    scored = options.target_score or not options.reshuffle
    if scored:
        yield "A number counts as many points as it shows."
    for (rank, (name, effect)), points in zip(cards.items(), side.special_points, strict=True):
        if rank in ranks:
            yield f"`{name}`{f' ({points} points)' if scored else ''} {effect}."


def _sides(options: UnoOptions) -> Iterator[str]:
    backs = "Nobody sees" if options.hide_backs else "You see"
    yield (
        f"Each card has a light face and a dark one, and play starts on the light side. {backs} the backs of "
        "the other seats' cards and of the draw pile. If a flip turns up a wild, its player names a `color`."
    )


def _draw_cards(deck: Deck, ranks: set[int], options: UnoOptions) -> Iterator[str]:
    if WILD_DRAW in ranks and options.wild_draw == "restricted":
        yield "You may play a wild draw card only if you hold no card of the colour in force."
    if WILD_DRAW in ranks and options.wild_draw == "challenge":
        yield (
            "A wild draw card is a bluff if its player held a card of the colour in force. The next seat may "
            "`accept` the penalty, or `challenge` and see that hand. If it was a bluff, its player draws "
            "instead. If not, the challenger draws 2 more."
        )
    if options.stacking:
        mixed = " A wild draw card may also be stacked on a coloured one." * options.mixed_stacking
        yield (
            "A seat that faces a draw card may `accept` the sum, or stack a card of the same kind, in any "
            f"colour, and pass the sum on.{mixed}{' `wild_draw_color` never stacks.' * deck.two_sided}"
        )


def _house_rules(options: UnoOptions) -> Iterator[str]:
    if options.seven_zero:
        yield "Whoever plays a 7 must `swap` hands with another seat. A 0 moves every hand one seat on."
    if options.jump_in:
        yield (
            "If you hold the other copy of the coloured card that was just played, you may jump in and "
            "`play` it out of turn, which cancels the first, or `pass`."
        )
    if options.uno_call == "manual":
        yield "With one card left, call `uno`. If you `pass`, an opponent may `catch` you, and you draw 2."
    if options.on_illegal == "penalty":
        yield "An illegal move costs 2 cards."
