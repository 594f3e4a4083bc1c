"""The rules in force, in plain words, for a person or a language model."""

from collections import Counter
from collections.abc import Iterator

from uno_env.games.uno.cards import DRAW_CARD, FLIP, RANK_OF, REVERSE, SIDES, SKIP, Deck, Side
from uno_env.games.uno.cards import WILD_DRAW_RANK as WILD_DRAW
from uno_env.games.uno.cards import WILD_RANK as WILD
from uno_env.games.uno.options import UnoOptions


def paragraphs(deck: Deck, options: UnoOptions) -> Iterator[str]:
    ranks = [{int(RANK_OF[face]) for face in faces} for faces in zip(*deck.faces, strict=True)]
    yield " ".join(_goal(deck, options))
    yield " ".join(_turn(options))
    for number, side in enumerate(deck.sides):
        yield " ".join([_cards(deck, number, options), *_effects(side, ranks[number], options)])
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


def _cards(deck: Deck, number: int, options: UnoOptions) -> str:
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
