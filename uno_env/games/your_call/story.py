"""Your Call in a person's words."""

from collections.abc import Iterable, Iterator
from typing import Any

from uno_env.core.structs import RUNNING
from uno_env.games.story import Answer, Event, Question, Story
from uno_env.games.your_call.cards import WAYS
from uno_env.games.your_call.scene import card_art
from uno_env.pictures.scene import Row, Scene, counted

MEANINGS = {
    "strike": "A cross is a strike, and {strikes} put you out.",
    "double": "“double” scores the card before it again.",
    "switch_own": "“switch own” turns a card in your line over.",
    "switch_commander": "“switch comm.” turns one in the line of your commander, the caller.",
}


class YourCallStory(Story):
    secret_series = ("pick",)

    def plain(self, text: str) -> str:
        return text.replace("switch_own", "switch own").replace("switch_commander", "switch commander")

    def _outcome(self, card: str, way: str, turned: bool = False) -> str:
        outcome = card.split("/")[WAYS.index(way) ^ turned]
        return "a strike" if outcome == "strike" else self.plain(outcome)

    def _turning(self, facts: dict[str, Any], owner: int, place: int) -> str:
        card, way = facts["lines"][owner][place]
        return f"{self.plain(card)} from {self._outcome(card, way)} to {self._outcome(card, way, True)}"

    def tell(self, before: Any, events: list[Event], after: Any) -> Iterator[str]:
        facts = self.facts(before)
        for event in events:
            seat = event["seat"]
            match event["kind"]:
                case "round":
                    yield f"Round {event['round'] + 1} of {self.options.rounds} begins."
                case "play":
                    yield f"{self.does(seat, 'lay')} a card face down."
                case "show":
                    card, way = event["card"], event["way"]
                    called, outcome = self.does(facts["commander"], "call"), self._outcome(card, way)
                    yield f"{called} {way}, so {self.whose(seat)} {self.plain(card)} shows {outcome}."
                case "switch":
                    owner = event["target"]
                    yield (
                        f"{self.does(seat, 'turn')} {self.whose(owner)} "
                        f"{self._turning(facts, owner, event['place'])}."
                    )
                case "out":
                    yield f"{self.does(seat, 'go')} out with {counted(self.options.strikes, 'strike')}."

    def question(self, state: Any) -> Question:
        facts, options = self.facts(state), self.options
        player, commander = self.name(facts["player"]), self.name(facts["commander"])
        match facts["asked"]:
            case "pick":
                outcomes = {outcome for card in options.cards for outcome in card.split("/")}
                help = ["The highest score wins. One half of each card will count, as another seat calls it."]
                help += [
                    text.format(strikes=options.strikes) for key, text in MEANINGS.items() if key in outcomes
                ]
                count = f"{len(facts['hand'])} of {options.hand_size} picked"
                return Question(f"Pick your secret hand for this round: {count}.", " ".join(help))
            case "play":
                help = [
                    f"Without seeing it, {commander} calls up or side, and that half of it counts for you."
                ]
                return Question("Lay a card face down.", *help)
            case "call":
                help = [f"The half that you call counts for {player}, so try to call the worse one."]
                return Question(f"{player} has laid a card face down. Call up or side.", *help)
        owner = "your own" if facts["asked"] == "switch_own" else f"{commander}'s"
        return Question(
            f"Your card shows a switch. Turn a card of {owner} line.", "Its other half will count."
        )

    def answers(self, state: Any, moves: Iterable[str]) -> dict[str, Answer]:
        facts = self.facts(state)
        return {move: self._answer(move, facts) for move in moves}

    def _answer(self, move: str, facts: dict[str, Any]) -> Answer:
        match move.split():
            case ["call", way]:
                return Answer(f"Call {way}", f"the {'upper' if way == 'up' else 'lower'} half counts")
            case ["switch", place]:
                owner = facts["player" if facts["asked"] == "switch_own" else "commander"]
                return Answer(f"Turn {self._turning(facts, owner, int(place))}")
        return Answer(self.plain(move).capitalize(), repeats=facts["asked"] in self.secret_series)

    def scene(self, state: Any, seat: int | None) -> Scene:
        scene, facts, seats = self.game.scene(state, seat), self.game.facts(state, seat or 0), []
        for other, place in enumerate(scene.seats):
            note = counted(facts["scores"][other], "point")
            if not facts["active"][other]:
                note += ", out"
            else:
                note += f" + {state['points'][other]} in line" * bool(state["status"] == RUNNING)
                note += f", {facts['strikes'][other]} of {self.options.strikes} strikes"
            rows = [
                _unnumbered(row, facts["lines"][other]) if row.label == "line" else row for row in place.rows
            ]
            seats.append(place._replace(note=note, rows=rows))
        return Scene(seats, scene.middle, [f"Round {facts['round'] + 1} of {self.options.rounds}"], None)

    def in_focus(self, state: Any) -> int:
        return int(state["player"])

    def as_last_round(self, state: Any) -> dict[str, Any]:
        return {"rounds": int(state["round"]) + 1}

    def round_result(self, before: Any, ended: Any) -> str:
        return f"Round {before['round'] + 1} is over."


def _unnumbered(row: Row, line: list[list[str]]) -> Row:
    """A person points at a card, and needs no number for its place."""
    return row._replace(
        cards=[card._replace(art=card_art(*its)) for card, its in zip(row.cards, line, strict=True)]
    )
