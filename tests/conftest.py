import os

from hypothesis import HealthCheck, settings

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")
os.environ["MPLBACKEND"] = "agg"  # or the `human` render mode would open windows
os.environ.setdefault("OMP_NUM_THREADS", "1")
