"""The table of learners: a config's `algorithm` -> a subclass of `base.Learner`."""

from uno_env.inputs.checks import InputError, brief, plain_word, suggestion

LEARNERS = {
    "ppo": "training.learning.ppo.learner:PPOLearner",
    "sb3": "training.learning.sb3.learner:SB3Learner",
    "dmc": "training.learning.dmc:DeepMonteCarlo",
    "nfsp": "training.learning.nfsp:FictitiousSelfPlay",
}


def known_learner(name: str) -> str:
    """A user's `file.py:Class` passes. Reading a config runs none of their code."""
    if ":" in name:
        return name.strip()
    if plain_word(name) not in LEARNERS:
        raise InputError(f"unknown algorithm {brief(name)}; {suggestion(name, [*LEARNERS, 'file.py:Class'])}")
    return plain_word(name)
