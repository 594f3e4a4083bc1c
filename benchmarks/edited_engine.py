"""A copy of the engine with some of its source changed, to measure what that change costs."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import psutil

ROOT = Path(__file__).resolve().parents[1]

Edit = tuple[str, str, Any]
"""A glob for files in `uno_env`, and the pattern and replacement for `re.sub`."""


class EditedEngine:
    def __init__(self, edits: Iterable[Edit] = ()) -> None:
        self._folder = tempfile.TemporaryDirectory()
        copy = Path(self._folder.name, "uno_env")
        shutil.copytree(ROOT / "uno_env", copy, ignore=shutil.ignore_patterns("__pycache__"))
        for files, pattern, replacement in edits:
            texts = {file: file.read_text(encoding="utf-8") for file in copy.glob(files)}
            if not any(re.search(pattern, text) for text in texts.values()):
                raise RuntimeError(f"{files} no longer holds {pattern}")
            for file, text in texts.items():
                file.write_text(re.sub(pattern, replacement, text), encoding="utf-8")
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "benchmarks.engine_process"],
            env=os.environ | {"PYTHONPATH": os.pathsep.join([self._folder.name, str(ROOT)])},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def rate(self, workload: str) -> float:
        """Do a little of it, and return the moves a second."""
        assert self._process.stdin and self._process.stdout
        print(workload, file=self._process.stdin, flush=True)
        return float(self._process.stdout.readline())

    def processor_seconds(self) -> float:
        return sum(psutil.Process(self._process.pid).cpu_times()[:2])
