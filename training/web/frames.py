"""A moment as data for the page, which arranges it for its own screen."""

from typing import Any

from training.web.chronicle import Chronicle, Moment
from uno_env.pictures import svg
from uno_env.pictures.scene import Card, Row


def frame(chronicle: Chronicle, moment: Moment, seat: int | None, newcomers: int = 0) -> dict[str, Any]:
    """As `seat` sees it, or with all hands open. The last `newcomers` of the seat's cards stand out."""
    story, art = chronicle.story, {}
    scene = story.scene(moment.state, seat)

    def card_data(card: Card) -> dict[str, Any]:
        key, name = svg.art_id(card.art), story.plain(card.name)
        art[key] = svg.card_svg(card._replace(name=name))
        is_new = card.age is not None and card.age < newcomers
        return {"name": name, "art": key, "moves": card.moves, "blank": card.blank, "new": is_new}

    def rows_data(rows: list[Row]) -> list[dict[str, Any]]:
        return [{"label": row.label, "cards": list(map(card_data, row.cards))} for row in rows]

    seats = [
        {"name": story.subject(other), "note": place.note, "rows": rows_data(place.rows)}
        for other, place in enumerate(scene.seats)
    ]
    return {
        "title": story.game.title,
        "rules": story.rules(),
        "seats": seats,
        "viewer": story.person or 0,
        "middle": rows_data(scene.middle),
        "notes": scene.notes,
        "art": art,
        "scores": moment.scores,
        "log": chronicle.lines[: moment.told],
        "marked": story.winners(moment.state) if moment.result else [story.in_focus(moment.state)],
    }
