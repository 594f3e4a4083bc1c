"""The types that training configs and tournament files share."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

import uno_env
from agents.names import in_full
from uno_env.inputs.checks import InputError, Model, Real, Whole, brief, within

Positive = Annotated[Whole, Field(ge=1, le=10**15)]
Share = Annotated[Real, Field(ge=0, le=1)]
Weight = Annotated[Real, Field(ge=0, le=1e9)]


def _whole_game(section: Any) -> dict[str, Any]:
    section = {"name": section} if isinstance(section, str) else section
    if not isinstance(section, dict) or "name" not in section:
        raise InputError(f"needs a `name`, as in `game: {{name: flip}}`, not {brief(section)}")
    game = game_of(section)
    return {"name": game.id, **game.options}


def game_of(section: dict[str, Any]) -> uno_env.Game:
    with within("name"):
        uno_env.load_game(section["name"])
    return uno_env.load_game(section["name"], **{key: section[key] for key in section if key != "name"})


AgentName = Annotated[str, AfterValidator(in_full)]
GameSection = Annotated[dict[str, Any], BeforeValidator(_whole_game)]


class Section(Model):
    @model_validator(mode="before")
    @classmethod
    def _empty_means_defaults(cls, data: Any) -> Any:
        return {} if data is None else data
