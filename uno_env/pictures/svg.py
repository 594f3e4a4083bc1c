"""A drawing as SVG text."""

import functools
import hashlib
from collections.abc import Iterable
from html import escape

from uno_env.pictures.arranging import Drawing, Placed
from uno_env.pictures.scene import CARD_HEIGHT, CARD_WIDTH, Box, Card, Polygon, Shape


def _element(part: Shape | Placed) -> str:
    if isinstance(part, Placed):
        name = f"<title>{escape(part.card.name)}</title>"
        return f'<use href="#{art_id(part.card.art)}" x="{part.x:.0f}" y="{part.y:.0f}">{name}</use>'
    if isinstance(part, Polygon):
        return (
            f'<polygon points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in part.points)}" fill="{part.fill}"/>'
        )
    if isinstance(part, Box):
        inset = part.line / 2 if part.outline else 0
        outline = f' stroke="{part.outline}" stroke-width="{part.line:g}"' if part.outline else ""
        size = f'width="{part.width - 2 * inset:g}" height="{part.height - 2 * inset:g}"'
        place = f'x="{part.x + inset:g}" y="{part.y + inset:g}"'
        return f'<rect {place} {size} rx="{part.radius:g}" fill="{part.fill or "none"}"{outline}/>'
    style = f'font-size="{part.size:g}" fill="{part.fill}"' + ' font-weight="bold"' * part.bold
    style += ' text-anchor="middle"' * (part.anchor == "middle")
    return f'<text x="{part.x:g}" y="{part.y:g}" {style}>{escape(part.text)}</text>'


@functools.lru_cache(maxsize=4096)
def _art(art: tuple[Shape, ...]) -> str:
    return "".join(map(_element, art))


def art_id(art: tuple[Shape, ...]) -> str:
    """It follows from the art, so pictures on one page can share their ids."""
    return "c" + hashlib.blake2s(_art(art).encode(), digest_size=5).hexdigest()


def _document(width: float, height: float, label: str, body: str) -> str:
    size = f'width="{width:.0f}" height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}"'
    font = 'font-family="Helvetica, Arial, sans-serif"'
    meaning = f'role="img" aria-label="{escape(label)}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font} {meaning}>{body}</svg>'


def definitions(drawings: Iterable[Drawing]) -> str:
    """The art of all their cards, once each."""
    arts = {part.card.art: None for drawing in drawings for part in drawing.parts if isinstance(part, Placed)}
    return "<defs>" + "".join(f'<g id="{art_id(art)}">{_art(art)}</g>' for art in arts) + "</defs>"


def drawing_svg(drawing: Drawing, label: str, with_art: bool = True) -> str:
    """Without art, the page must hold the `definitions`."""
    body = (definitions([drawing]) if with_art else "") + "".join(map(_element, drawing.parts))
    return _document(drawing.width, drawing.height, label, body)


def card_svg(card: Card) -> str:
    return _document(CARD_WIDTH, CARD_HEIGHT, card.name, _art(card.art))
