"""Recorded games for the page, with all hands open."""

import json
from typing import Any

import uno_env
from training.web.frames import frames_data, log_of
from uno_env.inputs.checks import InputError
from uno_env.replays.records import decisions, parse_record, records_file
from uno_env.replays.slider import seat_names


def load_records(path: str) -> list[str]:
    """A file's records as JSON text, which a browser passes on without rounding their seeds."""
    file = records_file(path)
    records = [json.dumps(record) for record in uno_env.read_records(file)]
    if not records:
        raise InputError(f"{file} holds no record")
    return records


def replayed(text: str, step: int) -> dict[str, Any]:
    """The game after `step` moves. All of the record is checked, whatever the step."""
    record = parse_record(text.strip())
    shown: dict[str, Any] = {}
    for count, (env, action) in enumerate(decisions(record)):
        if count == step or (action is None and not shown):
            log, picture = log_of(env.view()), env.picture(names=seat_names(record, env.game.players))
            shown = frames_data([(picture, len(log))]) | {"game": repr(env.game), "log": log, "step": count}
            shown["next"] = None if action is None else record["moves"][count]
    return shown | {"steps": len(record["moves"])}
