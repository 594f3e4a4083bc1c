from training.learning.config import Config
from training.runs.preflight import resolved


def config_of(**settings):
    """As a run would have it, without the checks on its names."""
    return resolved(Config(**settings), fresh=True)
