import os
import shutil
import subprocess
import sys

import pytest

from tests.commands import ENVIRONMENT, ROOT
from uno_env.core.kernels import NOTICE
from uno_env.games.uno.entry_points import step_games

ENTRY = """
import numpy as np
from uno_env.core.kernels import entry_point
from sample.callee import look

@entry_point
def entry(values, table, place):
    return look(values, table, place)

def call(place):
    return entry(np.arange(10)[2:5], np.arange(10).reshape(2, 5), place)
"""
CALLEE = """
from uno_env.core.kernels import kernel
from sample.constants import FACTOR

@kernel
def look(values, table, place):
    return FACTOR * values[place] + table[place - place, -1] - 4 + {}
"""


@pytest.fixture
def call(tmp_path):
    (tmp_path / "sample").mkdir()
    (tmp_path / "sample/entry.py").write_text(ENTRY)

    def call(addend, place=0, before="", constants="FACTOR = 1", **environment):
        (tmp_path / "sample/constants.py").write_text(constants)
        (tmp_path / "sample/callee.py").write_text(CALLEE.format(addend))
        path = os.pathsep.join([str(tmp_path), *sys.path])
        environment = {**os.environ, "PYTHONPATH": path, "NUMBA_BOUNDSCHECK": "0", **environment}
        code = f"{before}\nfrom sample.entry import call; print(call({place}))"
        return subprocess.run(
            [sys.executable, "-B", "-c", code], env=environment, capture_output=True, text=True
        )

    return call


@pytest.mark.slow
def test_the_cache_serves_later_starts_but_never_stale_code(call):
    first, second, edited = call(10), call(10), call(20)
    assert [run.stdout for run in (first, second, edited)] == ["12\n", "12\n", "22\n"]
    assert [NOTICE in run.stderr for run in (first, second, edited)] == [True, False, True]
    reworded, changed = call(20, constants="FACTOR = 1  # no kernel here"), call(20, constants="FACTOR = 2")
    assert (reworded.stdout, reworded.stderr, changed.stdout) == ("22\n", "", "24\n")
    for place in (3, -1):
        assert "IndexError" in call(20, place, NUMBA_BOUNDSCHECK="1").stderr


def test_editing_a_picture_compiles_no_game_again_but_editing_a_rule_does(tmp_path):
    shutil.copytree(ROOT / "uno_env", tmp_path / "uno_env", ignore=shutil.ignore_patterns("__pycache__"))
    code = "from uno_env.games.uno.entry_points import step_games; print(step_games.py_func.__qualname__)"

    def stamp_after_editing(*files):
        for file in files:
            with (tmp_path / "uno_env" / file).open("a") as source:
                source.write("# edited\n")
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).strip()

    before = step_games.py_func.__qualname__
    assert stamp_after_editing("pictures/svg.py", "games/uno/scene.py", "games/your_call/play.py") == before
    assert stamp_after_editing("games/uno/piles.py") != before


def test_with_nowhere_to_write_it_compiles_without_a_cache(call):
    # Permissions do not stop root, so make numba's own test of each folder fail.
    before = """
from numba.core import caching
def refuse(self): raise OSError
caching._CacheLocator.ensure_cache_path = refuse
"""
    run = call(10, before=before)
    assert run.stdout == "12\n" and "NUMBA_CACHE_DIR" in run.stderr


@pytest.mark.slow
def test_a_damaged_cache_or_a_full_disk_costs_only_a_compilation(call, tmp_path):
    full_disk = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))"
    assert [call(10, before=before).stdout for before in (full_disk, "")] == ["12\n", "12\n"]
    for pattern, size in (("*.nbi", 0), ("*.nbc", 100)):
        (file,) = tmp_path.rglob(pattern)
        file.write_bytes(file.read_bytes()[:size])
        assert call(10).stdout == "12\n"
    assert call(10).stderr == ""


SYMBOLS = """
import sys, numba, uno_env
from numba.core.itanium_mangler import mangle_type
types = {name: numba.from_dtype(uno_env.load_game(name).dtype) for name in sys.argv[1:]}
print(*(mangle_type(types[name]) for name in sorted(types)))
"""


def test_a_games_symbols_do_not_depend_on_which_game_a_process_met_first():
    first, second = (
        subprocess.check_output([sys.executable, "-c", SYMBOLS, *order], env=ENVIRONMENT, text=True).split()
        for order in (["flip", "your_call"], ["your_call", "flip"])
    )
    assert first == second and len(set(first)) == 2
