"""The table of learners: a config's `algorithm` -> a subclass of `base.Learner`."""

from uno_env.inputs.checks import InputError, brief, suggestion

LEARNERS = {
    "ppo": "training.learning.ppo.learner:PPOLearner",
    "sb3": "training.learning.sb3.learner:SB3Learner",
}


def known_learner(name: str) -> str:
    if name not in LEARNERS:
        raise InputError(f"unknown algorithm {brief(name)}; {suggestion(name, LEARNERS)}")
    return name
