"""A recorded game, to step through in a notebook."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any, overload

from uno_env.engine.picture import Picture
from uno_env.inputs.checks import whole_number
from uno_env.pictures import svg
from uno_env.replays.records import decisions

# Handlers in attributes work in a trusted notebook and in exported pages, with no extension or kernel.
_SHOW = "[...this.parentNode.nextElementSibling.children].forEach((step,i)=>step.hidden=i!=this.value)"
_NUDGE = "const s=this.parentNode.querySelector('input');s.stepUp({});s.oninput()"


class Steps(Sequence[Picture]):
    """The picture before each move, and one at the end. A notebook shows them under a slider."""

    def __init__(self, pictures: list[Picture], captions: list[str]) -> None:
        self._pictures, self._captions = pictures, captions

    def __len__(self) -> int:
        return len(self._pictures)

    @overload
    def __getitem__(self, place: int) -> Picture: ...
    @overload
    def __getitem__(self, place: slice) -> "Steps": ...
    def __getitem__(self, place: int | slice) -> "Picture | Steps":
        if isinstance(place, slice):
            return Steps(self._pictures[place], self._captions[place])
        return self._pictures[place]

    def __repr__(self) -> str:
        return f"Steps({len(self)} pictures)"

    def _repr_html_(self) -> str:
        drawings = [picture.drawing() for picture in self._pictures]
        steps = "".join(
            f"<div{' hidden' * (place > 0)}><p>{escape(caption)}</p>"
            f"{svg.drawing_svg(drawing, caption, False)}</div>"
            for place, (drawing, caption) in enumerate(zip(drawings, self._captions, strict=True))
        )
        return (
            f'<div><svg width="0" height="0" style="position:absolute">{svg.definitions(drawings)}</svg><div>'
            f'<button onclick="{_NUDGE.format(-1)}">back</button> '
            f'<input type="range" aria-label="step" value="0" max="{len(self) - 1}" oninput="{_SHOW}"> '
            f'<button onclick="{_NUDGE.format(1)}">next</button></div><div>{steps}</div></div>'
        )


def seat_names(record: Mapping[str, Any], players: int) -> list[str] | None:
    names = record.get("agents")
    return names if names and len(names) == players else None


def step_through(record: Mapping[str, Any], seat: int | None = None) -> Steps:
    """A record's pictures, with all hands open or as one `seat` saw them."""
    pictures: list[Picture] = []
    captions, told = [], 0
    for env, action in decisions(record):
        players = env.game.players
        viewer = None if seat is None else f"player_{whole_number('seat', seat, 0, players - 1)}"
        view = env.view(viewer)
        events = [event["text"] for event in view.events()]
        caption = f"After {len(pictures)} moves: {'; '.join(events[told:]) or 'nothing that all can see'}."
        if action is not None and (names := view.move_names()):
            caption += f" Next: {names.get(action, 'an illegal move')}."
        pictures.append(env.picture(viewer, names=seat_names(record, players)))
        captions.append(caption)
        told = len(events)
    return Steps(pictures, captions)
