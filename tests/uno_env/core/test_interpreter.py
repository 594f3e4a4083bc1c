"""With NUMBA_DISABLE_JIT=1, kernels run as Python, and a debugger can step through a rule."""

import subprocess
import sys
import zlib

import numpy as np

import uno_env
from tests.commands import ENVIRONMENT
from tests.tables import HOUSE_RULES


def checksums():
    """Full tables, where a set of seats or actions no longer fits in the field that it is made from."""
    deck = [f"{number}/strike" for number in range(32)]
    found = []
    for name, options in [
        ("flip", {"players": 10, "teams": True, "hand_size": 2, "reward": "points", **HOUSE_RULES}),
        ("classic", {"players": 9, "hand_size": 2, "target_score": 300, **HOUSE_RULES}),
        ("your_call", {"players": 6, "deck": deck, "hand_size": 2, "reward": "points"}),
    ]:
        batch = uno_env.batch(name, games=2, **options)
        batch.reset()
        arrays = [array for _ in range(80) for array in batch.step(batch.random_actions())]
        arrays += [batch.full_state(), batch.view().resample(1).full_state()]
        arrays += [np.frombuffer(str(batch.view().facts()).encode(), np.uint8)]
        found.append(zlib.crc32(np.concatenate([array.view(np.uint8).ravel() for array in arrays])))
    return found


def test_full_tables_play_and_resample_as_when_compiled():
    code = f"from tests.uno_env.core.test_interpreter import checksums; assert checksums() == {checksums()}"
    subprocess.run([sys.executable, "-c", code], env=ENVIRONMENT | {"NUMBA_DISABLE_JIT": "1"}, check=True)
