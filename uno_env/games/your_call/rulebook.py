"""The rules in force, in plain words, for a person or a language model."""

from collections.abc import Iterator

from uno_env.games.your_call.options import YourCallOptions

ABILITIES = {
    "double": "`double` scores the number just before it in the line again.",
    "switch_own": "After `switch_own` you must `switch` a card of your own line to its other outcome.",
    "switch_commander": "After `switch_commander` you must `switch` a card of your commander's line.",
}


def paragraphs(options: YourCallOptions) -> Iterator[str]:
    outcomes = {outcome for card in options.cards for outcome in card.split("/")}
    rounds = f"{options.rounds} rounds" if options.rounds > 1 else "one round"
    yield (
        f"This is Your Call for {options.players} seats. The highest score after {rounds} wins. Every card "
        "has two outcomes, written UP/SIDE, and all seats have the same deck."
    )
    yield (
        f"At the start of a round, `pick` a secret hand of {options.hand_size} from your deck, one card at a "
        "time. On your turn, `play` one face down. Your commander, the next seat that is still in, must "
        "`call` up or side without seeing it. The card joins your line, and shows the outcome that was "
        "called. When all cards are played, each seat scores the numbers in its line. All cards go back."
    )
    if "strike" in outcomes:
        yield (
            f"A `strike` stays for the whole game. With {options.strikes} of them you are out: you score "
            "nothing in that round or later, but keep your earlier points and can still win."
        )
    abilities = [meaning for outcome, meaning in ABILITIES.items() if outcome in outcomes]
    if outcomes & {"switch_own", "switch_commander"}:
        abilities.append(
            "Places in a line count from 0, and a card with a switch on it cannot be turned. A strike that "
            "is turned up counts, and one that is turned away is taken back."
        )
    if abilities:
        yield " ".join(abilities)
