"""The features of `backs.py` in plain torch, for every move."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot, pad

from agents.networks.cards.backs import (
    BACKS,
    COLOR_MARKS,
    COUNT_SCALE,
    FACE_OF_MOVE,
    FRONTS,
    KINDS,
    SIDE,
    UNSEEN,
)
from agents.networks.cards.inputs import CHANNELS, DRAW_BACK, DRAW_HINT, FIRST_COPY, NUMBERS, OWN_BACKS
from uno_env import Layout
from uno_env.games.uno.cards import COLOR_OF, COLORS, FACES, RANK_OF, RANKS
from uno_env.games.uno.moves import ACTIONS, DRAW, PASS


class Sides(nn.Module):
    """It has no weights. Each of its buffers marks the first part of its name, by the second."""

    color_of_face: Tensor
    rank_of_face: Tensor
    kind_of_rank: Tensor
    face_of_copy: Tensor
    face_of_move: Tensor
    passing_of_move: Tensor
    drawing_of_move: Tensor

    def __init__(self) -> None:
        super().__init__()
        kinds = np.maximum(np.arange(RANKS + 2) + 1 - NUMBERS, 0)
        marks = {
            "color_of_face": COLOR_OF[:FACES, None] == np.arange(COLORS),
            "rank_of_face": np.eye(RANKS + 2)[RANK_OF[:FACES]],
            "kind_of_rank": np.eye(KINDS + 2)[kinds],
            "face_of_copy": np.eye(FACES).repeat(np.diff(FIRST_COPY), axis=0),
            "face_of_move": FACE_OF_MOVE[:, None] == np.arange(FACES),
            "passing_of_move": np.eye(ACTIONS)[:, [PASS]],
            "drawing_of_move": np.eye(ACTIONS)[:, [DRAW]],
        }
        for name, marked in marks.items():
            self.register_buffer(name, torch.tensor(marked, dtype=torch.float32), persistent=False)

    def forward(self, x: dict[str, Tensor], pairing: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        """The fronts and the backs, each (B, actions, features)."""
        copies = copies_of_faces(x)
        kept = (action_mask.to(copies.dtype) @ self.face_of_move).clamp(max=1)
        held = self.face_of_move + self.passing_of_move * kept[:, None]
        fronts = held + self.drawing_of_move * copies[:, None, :, DRAW_HINT]

        other = torch.where(x["dark"] > 0, pairing[:, 1], pairing[:, 0])
        weight = pad(copies[..., OWN_BACKS] + UNSEEN, (1, 0)).gather(1, other)
        back_of_face = self.face_of_copy.T @ (weight[..., None] * one_hot(other, FACES + 1)[..., 1:])
        back_of_face = back_of_face / back_of_face.sum(2, keepdim=True).clamp(min=UNSEEN)
        has_color = x["colors"][..., DRAW_BACK] @ self.color_of_face.T + 1 - self.color_of_face.sum(1)
        drawn_back = has_color * (x["ranks"][..., DRAW_BACK] @ self.rank_of_face.T)
        backs = held @ back_of_face + self.drawing_of_move * drawn_back[:, None]
        return fronts @ self._of_faces(x, FRONTS), backs @ self._of_faces(x, BACKS)

    def _of_faces(self, x: dict[str, Tensor], channels: tuple[int, int]) -> Tensor:
        """(B, faces, features)."""
        hands = torch.stack([x["faces"][..., channel] for channel in channels], 3)
        by_kind = hands.transpose(2, 3) @ self.kind_of_rank[:RANKS, :KINDS]
        of_rank = self.rank_of_face[:, :RANKS] @ hands.sum(1)
        named = {
            "kind": self.rank_of_face @ self.kind_of_rank,
            "color": self.color_of_face @ by_kind.flatten(2) * COUNT_SCALE,
            "rank": of_rank * COUNT_SCALE,
            "any_of_color": self.color_of_face @ hands.sum(2).clamp(max=1),
            "any_of_rank": of_rank.clamp(max=1),
            "color_marks": self.color_of_face @ x["colors"][..., :COLOR_MARKS],
            "rank_marks": self.rank_of_face @ x["ranks"],
        }
        return joined(SIDE, named, like=of_rank)


def copies_of_faces(x: dict[str, Tensor]) -> Tensor:
    """(B, faces, channels), with the wilds."""
    return torch.cat([x["faces"].flatten(1, 2), x["wilds"].unflatten(1, (CHANNELS, 2)).transpose(1, 2)], 1)


def joined(layout: Layout, named: dict[str, Tensor], like: Tensor) -> Tensor:
    """The named features along the last axis, each broadcast over the other axes of `like`."""
    return torch.cat(
        [named[name].expand(*like.shape[:-1], field.size) for name, field in layout.items()], dim=-1
    )
