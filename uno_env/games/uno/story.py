"""UNO in a person's words."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from uno_env.core.structs import RUNNING
from uno_env.games.story import Answer, Event, Question, Story, listed
from uno_env.games.uno.moves import NAME_COLOR
from uno_env.games.uno.play import CAUGHT_CARDS, FAILED_CHALLENGE_CARDS
from uno_env.games.uno.scene import LOOKS
from uno_env.pictures.scene import Row, Scene, counted

SAID = {
    "wild_draw_two": "wild +2",
    "wild_draw_four": "wild +4",
    "wild_draw_color": "wild draw colour",
    "draw_one": "+1",
    "draw_two": "+2",
    "draw_five": "+5",
    "skip_everyone": "skip everyone",
}
PASSES = {
    "turn": "can neither play nor draw",
    "uno": "did not call UNO",
    "catch": "let the missed call go",
}
BEFORE_THE_EFFECT = ("uno", "catch", "jump_in")
"""The questions that come between a card and its effect."""


class UnoStory(Story):
    hidden_questions = ("drawn", "jump_in")

    def plain(self, text: str) -> str:
        return re.sub("|".join(SAID), lambda name: SAID[name[0]], text)

    def tell(self, before: Any, events: list[Event], after: Any) -> Iterator[str]:
        facts, kinds = self.facts(before), [event["kind"] for event in events]
        drawn = sum(event["count"] for event in events if event["kind"] == "penalty")
        if "deal" in kinds and facts.get("side") == "dark":  # the first card was a flip
            events = [*events[:-1], events[-1] | {"flipped": True}]
        for event in events:
            # A challenge, a catch or an acceptance is told together with its penalty.
            if event["kind"] != "penalty" or not {"challenge", "catch", "accept"} & set(kinds):
                yield self._sentence(event, facts, kinds, counted(drawn, "card"))
        if after["status"] != RUNNING or self.facts(after)["asked"] in BEFORE_THE_EFFECT:
            return
        if "play" in kinds:
            played = events[kinds.index("play")]
            yield from self._effect(played["seat"], played["face"], facts["direction"])
        elif facts["asked"] in BEFORE_THE_EFFECT:
            yield from self._effect(facts["last_player"], facts["top"], facts["direction"])

    def _sentence(self, event: Event, facts: dict[str, Any], kinds: list[str], penalty: str) -> str:
        seat, other, face = event["seat"], event.get("target", 0), self.plain(event.get("face", ""))
        match event["kind"]:
            case "deal":
                number = f" round {facts['round'] + 1}" if self.options.target_score else ""
                return f"{self.does(seat, 'deal')}{number}."
            case "show":
                is_dealt = "deal" in kinds and not event.get("flipped")
                return f"{'The' if is_dealt else 'All cards flip, and the'} top card is {face}."
            case "play" if facts["asked"] == "jump_in":
                cancels = f", which cancels {self.whose(facts['last_player'])} first one"
                return f"{self.does(seat, 'jump')} in with {face}{cancels * self._has_an_effect(face)}."
            case "play":
                names = f", and {self.verb(seat, 'name')} {event['color']}" * face.startswith("wild")
                return f"{self.does(seat, 'play')} {face}{names * ('out' not in kinds)}."
            case "draw":
                return f"{self.does(seat, 'draw')} {counted(event['count'], 'card')}."
            case "penalty":
                return f"{self.subject(seat)} must draw {counted(event['count'], 'card')}."
            case "accept":
                return f"{self.does(seat, 'accept')} the penalty, and {self.verb(seat, 'draw')} {penalty}."
            case "challenge":
                verdict, loser = ("a bluff", other) if event["guilty"] else ("fair", seat)
                card = self.plain(facts["top"]).removeprefix("wild ")
                challenges = f"{self.does(seat, 'challenge')} {self.name(other)}."
                draws = f"{self.name(loser)} {self.verb(loser, 'draw')} {penalty}"
                return f"{challenges} The {card} was {verdict}, so {draws}."
            case "catch":
                catches = f"{self.does(seat, 'catch')} {self.whose(other)} missed call."
                return f"{catches} {self.does(other, 'draw')} {penalty}."
            case "pass":
                return f"{self.subject(seat)} {PASSES[facts['asked']]}."
            case "color":
                return f"{self.does(seat, 'name')} {event['color']}."
            case "swap":
                return f"{self.does(seat, 'swap')} hands with {self.name(other)}."
            case "uno":
                return f"{self.does(seat, 'call')} UNO."
            case "out":
                return f"{self.does(seat, 'go')} out with {self.plain(facts['hand'][0])}."
            case "blocked":
                return "Nobody can play or draw, so the fewest points in hand win."
        return f"{event['text'].capitalize()}."

    def _has_an_effect(self, face: str) -> bool:
        rank = face.split()[-1]
        return not rank.isdigit() or (self.options.seven_zero and rank in ("0", "7"))

    def _effect(self, seat: int, face: str, direction: int) -> Iterator[str]:
        """Those of the other cards are events of their own."""
        rank = face.split()[-1]
        if rank == "skip_everyone" or (rank == "reverse" and self.game.players == 2):
            yield f"{self.does(seat, 'go')} again."
        elif rank == "skip":
            yield f"{self.does((seat + direction) % self.game.players, 'lose')} a turn."
        elif rank == "reverse":
            yield "The direction changes."

    def question(self, state: Any) -> Question:
        facts = self.facts(state)
        top, player = self.plain(facts["top"]), self.subject(facts["last_player"] or 0)
        playable = self._playable(state, facts)
        match facts["asked"]:
            case "drawn":
                return Question(f"You drew {self.plain(facts['drawn'])}. Play it, or keep it?")
            case "color":
                return Question("The top card is a wild. Name its colour.")
            case "answer":
                bluff = f"It is a bluff if {player} held a {facts['color_before']} card."
                ways = [bluff] * bool(facts["color_before"] and self.options.wild_draw == "challenge")
                ways += self._stacking(facts, playable) if self.options.stacking else []
                return Question(
                    f"{player} played {top}, so you are to {self._penalty(facts)}.", " ".join(ways)
                )
            case "swap":
                return Question("You played a 7. Whose hand do you take for yours?")
            case "uno":
                return Question("You have one card left. Do you call UNO?")
            case "catch":
                return Question(f"{player} has one card left, and did not call UNO.")
            case "jump_in":
                cancel = ", and cancel the first" * self._has_an_effect(top)
                return Question(f"{player} played {top}, and you hold the other one. Do you jump in{cancel}?")
        return Question(
            "Your turn.", " ".join([self._what_fits(facts, playable), *self._barred(facts, playable)])
        )

    def _playable(self, state: Any, facts: dict[str, Any]) -> list[str]:
        """The faces in the hand that a legal move plays."""
        names, legal = self.game.namings[self.game.naming(state)], int(state["legal"][0])
        plays = [f"{names[action]} " for action in range(NAME_COLOR) if legal >> action & 1]
        return [face for face in facts["hand"] if any(play.startswith(f"play {face} ") for play in plays)]

    def _what_fits(self, facts: dict[str, Any], playable: list[str]) -> str:
        def way(face: str) -> str:
            color, _, rank = face.rpartition(" ")
            return "a wild" if not color else color if color == facts["color"] else f"any {self.plain(rank)}"

        ways = sorted(set(map(way, playable)), key=lambda way: (way != facts["color"], way == "a wild"))
        return f"You may play {listed(ways, 'or')}." if ways else "You have no card to play."

    def _barred(self, facts: dict[str, Any], playable: list[str]) -> list[str]:
        """Why a wild in the hand cannot be played."""
        barred = [face for face in facts["hand"] if face.startswith("wild") and face not in playable]
        if barred and len(facts["hand"]) == 1:
            return ["A wild may not be your last card."]
        reason = f"is barred while you hold a card that is {facts['color']}."
        return [f"Your {self.plain(face)} {reason}" for face in barred[:1]]

    def _stacking(self, facts: dict[str, Any], playable: list[str]) -> list[str]:
        rank = facts["top"].split()[-1]
        if rank == "wild_draw_color":
            return ["Nothing can be stacked on it."]
        wild_draws = [
            face for face in facts["hand"] if face.startswith("wild_draw") and face != "wild_draw_color"
        ]
        could_stack = rank.startswith("wild") or self.options.mixed_stacking
        barred = self._barred(facts, [*playable, "wild"]) if wild_draws and could_stack else []
        return [
            "A raised card passes the sum on." if playable else "You have no card to stack on it.",
            *barred,
        ]

    def _penalty(self, facts: dict[str, Any], more: int = 0) -> str:
        if facts["top"] == "wild_draw_color":
            return f"draw until {facts['color']} comes{f', and {more} more' * bool(more)}"
        return f"draw {facts['penalty'] + more}"

    def answers(self, state: Any, moves: Iterable[str]) -> dict[str, Answer]:
        facts = self.facts(state)
        return {move: self._answer(move, facts) for move in moves}

    def _answer(self, move: str, facts: dict[str, Any]) -> Answer:
        player = self.name(facts["last_player"] or 0)
        match move.split():
            case ["play", wild, color] if wild.startswith("wild"):
                return Answer(f"Play {self.plain(wild)} as {color}", paint=LOOKS[color][:2])
            case ["color", color]:
                return Answer(f"Name {color}", paint=LOOKS[color][:2])
            case ["draw"]:
                return Answer("Draw until a card fits" if self.options.draw_until_playable else "Draw a card")
            case ["accept"]:
                return Answer("Accept", f"you {self._penalty(facts)}, and lose your turn")
            case ["challenge"]:
                fair = self._penalty(facts, FAILED_CHALLENGE_CARDS)
                return Answer(
                    "Challenge", f"after a bluff {player} draws instead; if it was fair, you {fair}"
                )
            case ["swap", seat]:
                return Answer(
                    f"Swap with {self.name(int(seat))}", counted(facts["hand_sizes"][int(seat)], "card")
                )
            case ["uno"]:
                return Answer("Call UNO", "nobody can catch you")
            case ["catch"]:
                return Answer(f"Catch {player}", f"{player} draws {CAUGHT_CARDS}")
            case ["pass"]:
                return {
                    "turn": Answer("Pass", "nothing fits, and nothing is left to draw"),
                    "drawn": Answer("Keep the card", "your turn ends"),
                    "uno": Answer("Stay silent", f"if you are caught, you draw {CAUGHT_CARDS}"),
                    "catch": Answer("Let it go"),
                    "jump_in": Answer("Stay out", "play goes on"),
                }[facts["asked"]]
        return Answer(self.plain(move).capitalize())

    def scene(self, state: Any, seat: int | None) -> Scene:
        scene, facts = self.game.scene(state, seat), self.game.facts(state, seat or 0)
        target = self.options.target_score
        labels = [f"draw ({len(facts['draw_pile'])})", "top card", "colour"]
        notes = [f"Round {facts['round'] + 1}, to {target} points"] if target else []
        notes += [f"{facts['side'].capitalize()} side"] if "side" in facts else []
        if self.game.players > 2:
            notes.append("Play runs left to right" if facts["direction"] == 1 else "Play runs right to left")
        seats = []
        for other, place in enumerate(scene.seats):
            note = [counted(facts["hand_sizes"][other], "card")]
            note += [counted(facts["scores"][other], "point")] if target else []
            note += [
                f"with {self.name((other + self.game.players // 2) % self.game.players)}"
            ] * self.game.teams
            rows = [row._replace(label=self._label(row, facts, other == seat)) for row in place.rows]
            seats.append(place._replace(note=", ".join(note), rows=rows))
        middle = [row._replace(label=label) for row, label in zip(scene.middle, labels, strict=True)]
        return Scene(seats, middle, notes, None)

    def _label(self, row: Row, facts: dict[str, Any], is_own: bool) -> str:
        """Only Flip's cards need explaining."""
        if is_own and "side" in facts:
            return "A strip at a card's foot shows its other side, once you know that."
        return "only their backs show" * (row.label == "backs")

    def newcomers(self, earlier: Any, state: Any, seat: int) -> int:
        old, new = (set(one["hand"][seat, : one["hand_size"][seat]].tolist()) for one in (earlier, state))
        return len(new - old) if earlier["round"] == state["round"] else 0

    def as_last_round(self, state: Any) -> dict[str, Any]:
        return {"target_score": 0}

    def round_result(self, before: Any, ended: Any) -> str:
        gained, winners = ended["score"] - before["score"], self.winners(ended)
        if not self.options.target_score:
            return ""
        points = int(gained[winners].max(initial=0))
        won = f"{self.winning(winners)} round {before['round'] + 1}, and {counted(points, 'point')}"
        return f"{won if points else 'Nobody scores'}."
