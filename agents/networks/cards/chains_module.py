"""The features of `chains.py` in plain torch."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from agents.networks.cards.backs_module import copies_of_faces, joined
from agents.networks.cards.chains import CHAIN, HANDS, LENGTH_SCALE, LIKELY, PENALTY_SCALE, ROUNDS
from agents.networks.cards.inputs import FLIPPED, FLIPPED_COLOR, IN_FORCE, ONE_CARD, TOP
from uno_env.games.uno.cards import COLORED_FACES, COLORS, DRAW_CARD, FLIP, RANKS, SKIP


def chain_features(x: dict[str, Tensor], face_of_move: Tensor, color_of_move: Tensor) -> list[Tensor]:
    """Those of the colours, of the table, and of every move."""
    hands = copies_of_faces(x).transpose(1, 2)[:, list(HANDS)]
    sizes = x["seats"][:, [0, 1, 0, 1], :1] / ONE_CARD
    tops = x["colors"][..., [IN_FORCE, IN_FORCE, FLIPPED_COLOR, FLIPPED_COLOR]].transpose(1, 2)
    ranks = x["ranks"][..., [TOP, TOP, FLIPPED, FLIPPED]].transpose(1, 2)
    of_tops, each_color = _chains(hands, sizes, tops, ranks), color_of_move[:COLORED_FACES:RANKS, None]
    of_colors = _chains(hands[:, None], sizes[:, None], each_color, hands.new_zeros(RANKS))

    played = pad(face_of_move[:, None], (0, 0, 0, 1))  # the next seat plays none
    rank_of_move = face_of_move[:, None, :COLORED_FACES].unflatten(2, (COLORS, RANKS)).sum(2)
    after = hands[:, None, :2] - played, sizes[:, None, :2] - played.sum(2, keepdim=True)
    of_moves = _chains(*after, color_of_move[:, None], rank_of_move)
    of_moves = torch.where(color_of_move.sum(1)[:, None, None] > 0, of_moves, of_tops[:, None, :2])
    of_moves = torch.where(rank_of_move[..., FLIP, None] > 0, of_tops[:, None, 2:], of_moves)
    return [part.flatten(-2) for part in (of_colors, of_tops, of_moves)]


def _chains(hands: Tensor, sizes: Tensor, colors: Tensor, ranks: Tensor) -> Tensor:
    """(..., faces), (..., 1), and marks of the top card's colour and rank -> (..., features)."""
    faces = hands[..., :COLORED_FACES].unflatten(-1, (COLORS, RANKS))
    wilds, wild_draws = hands[..., COLORED_FACES:].split(1, -1)
    links, kinds = faces[..., SKIP:FLIP], ranks[..., SKIP:FLIP]
    held = (links > LIKELY).to(faces.dtype)
    for _ in range(ROUNDS):
        colors = torch.maximum(colors, (held * kinds[..., None, :]).amax(-1))
        kinds = torch.maximum(kinds, (held * colors[..., None]).amax(-2))

    def total(by_color: Tensor) -> Tensor:
        return by_color.sum(-1, keepdim=True)

    length, of_rank = total(colors * links.sum(-1)), (faces * ranks[..., None, :RANKS]).sum(-1)
    ends = total(colors * faces.sum(-1) + (1 - colors) * of_rank) - length
    shed = length + wild_draws.clamp(max=1) * (total(links.sum(-1)) - length) + wild_draws
    left = (sizes - shed - (ends + wilds + wild_draws).clamp(max=1)).relu()
    named = {
        "length": length * LENGTH_SCALE,
        "penalties": total(colors * faces[..., DRAW_CARD]) * PENALTY_SCALE,
        "ends": ends.clamp(max=1),
        "near": 1 / (1 + left),
        "out": (1 - left).relu(),
    }
    return joined(CHAIN, named, like=left)
