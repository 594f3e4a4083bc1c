"""Weights files of older formats. No other module of this package knows them."""

from typing import Any

# Formats 1 and 2 did not name their inputs, which were these.
_UNNAMED_INPUTS = {
    "cards": {
        "card": "face color rank any_of_color any_of_rank kind dark_kind legal top_rank number",
        "color": "numbers actions marks dark bias",
        "table": """marked_kinds of_top_rank of_flipped_rank nearly_out dark wilds asked penalty pile_sizes
            standings teams hide_backs must_play draw_until_playable stacking mixed_stacking seven_zero
            jump_in no_reshuffle no_wild_finish restricted_wild_draw free_wild_draw manual_uno_call
            number_first dealer_after_reverse match target_score hand_size two_seats further_seats two_sided
            deck_size deck_colors bias""",
        "move": "kind swapped_with",
    },
    "lines": {
        "body.0.weight": """hand asked played rounds_left last_round best_lead seats_active seats_ahead seats
            active hand_sizes line_points lead spare_strikes last_number best_turning all_turnings""",
    },
}


def upgraded(metadata: dict[str, Any]) -> dict[str, Any]:
    if metadata.get("format") not in (1, 2) or not isinstance(architecture := metadata["architecture"], dict):
        return metadata
    metadata.pop("observation_version", None)  # of format 1; the game's name implies it
    inputs = _UNNAMED_INPUTS.get(str(architecture.get("kind")), {})
    return metadata | {"inputs": {matrix: names.split() for matrix, names in inputs.items()}}
