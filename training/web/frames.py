"""Pictures as data for the page, which arranges them for its own screen."""

from typing import Any

import uno_env
from uno_env.pictures import svg
from uno_env.pictures.scene import Row


def frames_data(pictures: list[tuple[uno_env.Picture, int]]) -> dict[str, Any]:
    """Each picture comes with how many lines of the log have been told by then."""
    art: dict[str, str] = {}

    def rows_data(rows: list[Row]) -> list[dict[str, Any]]:
        data = []
        for row in rows:
            keys = [svg.art_id(card.art) for card in row.cards]
            art.update(zip(keys, map(svg.card_svg, row.cards), strict=True))
            cards = [card._asdict() | {"art": key} for card, key in zip(row.cards, keys, strict=True)]
            data.append({"label": row.label, "cards": cards})
        return data

    frames = [
        {
            "headline": picture.headline,
            "question": picture.scene.question,
            "viewer": picture.viewer,
            "notes": picture.scene.notes,
            "middle": rows_data(picture.scene.middle),
            "seats": [
                {"title": title, "note": note, "marked": seat in picture.marked, "rows": rows_data(rows)}
                for seat, (title, (note, rows)) in enumerate(
                    zip(picture.titles, picture.scene.seats, strict=True)
                )
            ],
            "told": told,
        }
        for picture, told in pictures
    ]
    return {"frames": frames, "art": art}


def log_of(view: uno_env.View) -> list[str]:
    return [event["text"] for event in view.events()]
