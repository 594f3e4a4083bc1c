import os
import subprocess
import sys

import pytest

from uno_env.core.kernels import NOTICE

ENTRY = """
import numpy as np
from uno_env.core.kernels import entry_point
from sample.callee import look

@entry_point
def entry(values, place):
    return look(values, place)

def call(place):
    return entry(np.arange(10)[2:5], place)
"""
CALLEE = """
from uno_env.core.kernels import kernel

@kernel
def look(values, place):
    return values[place] + {}
"""


@pytest.fixture
def call(tmp_path):
    (tmp_path / "sample").mkdir()
    (tmp_path / "sample/entry.py").write_text(ENTRY)

    def call(addend, place=0, before="", **environment):
        (tmp_path / "sample/callee.py").write_text(CALLEE.format(addend))
        path = os.pathsep.join([str(tmp_path), *sys.path])
        environment = {**os.environ, "PYTHONPATH": path, "NUMBA_BOUNDSCHECK": "0", **environment}
        code = f"{before}\nfrom sample.entry import call; print(call({place}))"
        return subprocess.run(
            [sys.executable, "-B", "-c", code], env=environment, capture_output=True, text=True
        )

    return call


def test_the_cache_serves_later_starts_but_never_stale_code(call):
    first, second, edited = call(10), call(10), call(20)
    assert [run.stdout for run in (first, second, edited)] == ["12\n", "12\n", "22\n"]
    assert [NOTICE in run.stderr for run in (first, second, edited)] == [True, False, True]
    for place in (3, -1):
        assert "IndexError" in call(20, place, NUMBA_BOUNDSCHECK="1").stderr


def test_with_nowhere_to_write_it_compiles_without_a_cache(call):
    # Permissions do not stop root, so make numba's own test of each folder fail.
    before = """
from numba.core import caching
def refuse(self): raise OSError
caching._CacheLocator.ensure_cache_path = refuse
"""
    run = call(10, before=before)
    assert run.stdout == "12\n" and "NUMBA_CACHE_DIR" in run.stderr
