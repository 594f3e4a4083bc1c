import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")
os.environ["MPLBACKEND"] = "agg"  # or the `human` render mode would open windows
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture
def beside_flip_start(tmp_path, monkeypatch):
    """`pretrained_v2_flip` starts from another config's run. Weights of the same shape stand in for that."""
    shutil.copy(Path(__file__).parents[1] / "agents/pretrained/v2/flip.safetensors", tmp_path / "flip_start")
    monkeypatch.chdir(tmp_path)
