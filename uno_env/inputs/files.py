"""The name of a run's weights, and writing a file so that a crash or a full disk leaves the old one whole."""

import os
from pathlib import Path

POLICY_FILE = "policy.safetensors"
PARTIAL = ".partial"


def write_atomically(path: Path, data: bytes | str) -> None:
    partial = path.with_name(path.name + PARTIAL)
    try:
        with partial.open("wb") as file:
            file.write(data.encode() if isinstance(data, str) else data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except BaseException as error:
        partial.unlink(missing_ok=True)
        if isinstance(error, OSError):
            error.filename = str(path)
        raise
