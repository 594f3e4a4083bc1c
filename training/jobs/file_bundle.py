"""The users' files that jobs need on a machine that shares no disk: bots, their modules, and weights."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from agents.files import RELOCATED, user_path
from agents.specs import Spec


def runtime_env(specs: Iterable[Spec], folder: Path) -> dict[str, Any]:
    """Copy the files into `folder`. The result has Ray send it to every node, and find them there."""
    places = {}
    for number, (typed, files) in enumerate(
        {k: v for spec in specs for k, v in spec.files().items()}.items()
    ):
        path = user_path(typed).absolute()
        places[typed] = f"{number}/{path.name}"
        for file in files:
            copy = folder / str(number) / file.absolute().relative_to(path.parent)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    return {"working_dir": str(folder), "env_vars": {RELOCATED: json.dumps(places)}} if places else {}
