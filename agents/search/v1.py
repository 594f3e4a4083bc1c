"""`search-v1`: it judges a roll-out early, weighs its worlds by the other seats' moves, and mixes its own."""

from functools import partial
from typing import Any

import numpy as np

import uno_env
from agents.base import normalised
from agents.built_in import FIRST
from agents.loading import load_player
from agents.search.outlook import has_outlook, outlook
from agents.search.v0 import HORIZON, UNLIKELY, Evidence, Search, checked_amount
from agents.search.worlds import likely_worlds
from uno_env.core.structs import Array
from uno_env.inputs.checks import whole_number

HORIZON_OF_OUTLOOK = 12
LONGEST_RECALL = 16
COLDEST = 1e-6


class MixingSearch(Search):
    """A move's odds against the base's own move are the base's odds times exp((z - caution) / temperature).

    There z is the move's gain in standard errors.
    """

    versions = FIRST | {"pretrained": "pretrained-v1"}

    def __init__(
        self,
        seed: int = 0,
        base: Any = "heuristic",
        worlds: int = 512,
        caution: float = 0.5,
        horizon: int | None = None,
        opponent: Any = None,
        recall: int = 0,
        temperature: float = 0.15,
    ) -> None:
        super().__init__(seed, base, worlds, caution, HORIZON if horizon is None else horizon)
        if horizon is None and not self.base.traits.assess:
            self.horizon = HORIZON_OF_OUTLOOK
        self.opponent = None if opponent is None else load_player(opponent, seed, self.versions)
        self.recall = whole_number("recall", recall, 0, LONGEST_RECALL)
        self.temperature = checked_amount("temperature", temperature)

    def check(self, game: uno_env.Game) -> None:
        super().check(game)
        if self.opponent:
            self.opponent.traits.check(game)

    def play_out_settings(self, game: uno_env.Game) -> dict[str, Any]:
        settings = super().play_out_settings(game) | {"opponent": self.opponent}
        if has_outlook(game):
            settings["horizon"] = self.horizon
        if self.recall:
            settings["sample"] = partial(likely_worlds, self.opponent or self.base, self.recall)
        return settings

    def value(self, batch: uno_env.Batch, rows: Array) -> Array:
        return super().value(batch, rows) if self.base.traits.assess else outlook(batch, rows)

    def decide(self, evidence: Evidence) -> Array:
        usual = np.arange(evidence.alive.shape[1]) == evidence.usual[:, None]
        lead = np.where(usual, 0, evidence.gain / evidence.error - self.caution)
        logits = np.log(np.maximum(evidence.prior, UNLIKELY)) + lead / max(self.temperature, COLDEST)
        logits = np.where(evidence.alive | usual, logits, -np.inf)
        return normalised(np.exp(logits - logits.max(axis=1, keepdims=True)))
