"""What a sweep was asked for: its arms, crossed with its grid and its seeds."""

import copy
import re
from itertools import product
from typing import Annotated, Any

import pydantic
from pydantic import BeforeValidator, Field

from training.learning.config import Config
from training.settings.sources import apply_settings
from uno_env.inputs import formats
from uno_env.inputs.checks import InputError, Model, Seed, Whole, plain_word
from uno_env.inputs.documents import Document

ARM = "arm"
"""Among a cell's settings, it names the arm."""
REPLACED_WHOLE = ("opponents", "vary")
"""An arm's other sections are merged into the config's, key by key."""

Arm = Annotated[dict[str, Any], BeforeValidator(lambda settings: {} if settings is None else settings)]


class Sweep(Model):
    model_config = pydantic.ConfigDict(coerce_numbers_to_str=True)

    format: Annotated[Whole, formats.SWEEP] = formats.SWEEP.newest
    config: dict[str, Any]
    """As it was written, so that a grid over `game.name` gets each game's own defaults."""
    grid: dict[str, list[Any]]
    seeds: list[Seed] = Field(min_length=1)
    arms: dict[str, Arm] = Field(default_factory=dict)
    began_without_arms: bool = False
    """Then the first arm has those runs, whose folders name no arm."""

    def cells(self) -> list[dict[str, Any]]:
        """An arm's lie together, so those of a new arm come last."""
        axes = ({ARM: list(self.arms)} if self.arms else {}) | self.grid
        return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]

    def run_names(self) -> list[list[str]]:
        """By cell and seed."""
        names = []
        for number, cell in enumerate(self.cells()):
            arm = cell.pop(ARM, None)
            words = [f"{key.rpartition('.')[2]}-{value}" for key, value in cell.items()]
            if arm is not None and not (self.began_without_arms and arm == next(iter(self.arms))):
                words.insert(0, arm)
            text = "-".join(words)[:80]
            names.append([re.sub(r"[^\w.]+", "-", f"{number}-{text}-seed-{seed}") for seed in self.seeds])
        return names

    def with_arms_of(self, asked: "Sweep") -> "Sweep":
        """The stored arms keep their places, and so the first stays the one to beat."""
        if (self.config, self.grid, self.seeds) != (asked.config, asked.grid, asked.seeds):
            raise InputError("holds another sweep; choose a new folder")
        if changed := [name for name, arm in asked.arms.items() if self.arms.get(name, arm) != arm]:
            raise InputError(f"holds an arm {changed[0]!r} with other settings; give the new one a new name")
        is_first_arm = bool(asked.arms) and not self.arms
        if is_first_arm and next(iter(asked.arms.values())):
            raise InputError("holds a sweep without arms; to keep its runs, begin with `baseline: {}`")
        update = {
            "arms": self.arms | asked.arms,
            "began_without_arms": self.began_without_arms or is_first_arm,
        }
        return self.model_copy(update=update)

    def document_of(self, cell: dict[str, Any], written: Document) -> Document:
        """The config of a cell. `written` is the sweep's own, and knows the line of each setting."""
        document, name = copy.deepcopy(written), cell.get(ARM, "")
        own = _dotted(self.arms.get(name, {}))
        usual = written.data.get("algorithm")
        if usual and plain_word(own.get("algorithm", usual)) != plain_word(usual):
            document.data.pop("learner", None)  # those settings are the other algorithm's
        for key, value in own.items():
            where = written.where(("arms", name, *key.split(".")))
            if key == "seed" or key in self.grid:
                raise InputError(f"{where}: arm {name!r} sets {key}, which the sweep varies for every arm")
            apply_settings(document, {key: value}, where)
        apply_settings(document, {key: cell[key] for key in self.grid})
        return document


def _dotted(arm: dict[str, Any]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for key, value in arm.items():
        value = {"name": value} if key == "game" and isinstance(value, str) else value
        if isinstance(value, dict) and key in Config.model_fields and key not in REPLACED_WHOLE:
            settings |= {f"{key}.{inner}": its for inner, its in value.items()}
        else:
            settings[key] = value
    return settings
