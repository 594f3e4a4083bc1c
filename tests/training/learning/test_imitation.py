"""Imitation, from a teacher and from records."""

import numpy as np
import pytest
import torch

import agents
import uno_env
from tests.training.configs import config_of
from training.learning.checkpoints import pack, unpack
from training.learning.workers import start_learner
from training.rollouts.trajectories import Minibatch
from training.tournament import tournament
from training.train import train

SIZES = {"games": 32, "rollout": 512, "minibatch": 128}
BASE = {
    "game": "casual",
    "algorithm": "imitation",
    "steps": 15_000,
    "network": {"width": 32, "depth": 1, "belief": False},
    "evaluation": {"opponents": []},
}
TEACHERS = """
import numpy as np

def last(table):
    return table.legal_moves[-1]

class Valuing:
    def act(self, view):
        return view.action_mask.argmax(1)

    def move_values(self, view):
        return np.where(view.action_mask, 0.3 * view.game.play_actions * (np.arange(83) >= 56), np.nan)

class Forgetful:
    def act(self, view):
        return view.action_mask.argmax(1)

    def finish(self, view, rewards):
        raise RuntimeError(f"told of {len(view) == len(rewards)}")
"""


def new(**settings):
    return start_learner(config_of(**BASE | {"learner": SIZES | settings}))


def decisions(game="casual"):
    batch = uno_env.batch(game, 500, seed=3, skip_forced=True)
    batch.reset()
    for _ in range(8):
        batch.step(batch.random_actions())
    return batch.view()


@pytest.fixture
def teachers(tmp_path):
    (tmp_path / "teachers.py").write_text(TEACHERS)
    return tmp_path / "teachers.py"


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    folder = tmp_path_factory.mktemp("played")
    tournament(["heuristic", "uniform"], "casual", games=400, records=True, out=folder, progress=False)
    return str(folder / "records.jsonl")


def test_a_student_takes_up_its_teachers_moves(tmp_path):
    result = train(BASE | {"learner": {"teacher": "heuristic"}}, tmp_path, progress=False)
    view = decisions()
    chances = agents.load("heuristic").policy(view)[np.arange(len(view)), result.agent.act(view)]
    assert (chances > 0).mean() > 0.8 and result.config.learner["teacher"] == "heuristic=heuristic-v0"


def test_values_are_learnt_as_differences_of_the_logits(tmp_path, teachers):
    """To this teacher, a wild is worth 0.3 more than any other card."""
    learner = {"teacher": f"{teachers}:Valuing", "gap": 0.1}
    student, view = train(BASE | {"learner": learner}, tmp_path / "run", progress=False).agent, decisions()
    logits, mask = student.evaluate(student.inputs(view), view.action_mask)[0], view.action_mask
    both = mask[:, :56].any(1) & mask[:, 56]
    assert (logits[both, 56] - logits[both, :56].max(1)).mean() == pytest.approx(3, abs=0.3)


def test_the_loss_of_values_by_hand():
    """The errors are 0.1 and -0.1 about their mean, and the move without a value has a third of the chance."""
    labels, mask = torch.tensor([[0.5, 0.3, torch.nan, torch.nan]]), torch.tensor([[True, True, True, False]])
    loss = new(teacher="search", gap=0.05).value_loss(torch.zeros(1, 4), Minibatch(labels=labels, mask=mask))
    assert loss.item() == pytest.approx(2 * 0.1**2 / 2 / 0.05 - np.log(2 / 3))


def test_a_search_teaches_its_values_from_few_worlds_unless_it_is_given_more():
    learner = new(teacher="search")
    assert learner.settings.teacher == "search=search-v2(worlds=2, base=pretrained-v2)"
    assert "worlds=16" in new(teacher="search(worlds=16)").settings.teacher
    played = learner.rollouts.collect()
    has_value = ~np.isnan(played["labels"])
    assert has_value.any(1).all() and (has_value <= played["mask"]).all() and (played["labels"] < 0).any()


def test_a_function_can_teach_and_a_teacher_hears_of_ended_games(teachers):
    played = new(teacher=f"{teachers}:last").rollouts.collect()
    assert (played["labels"].argmax(1) == 82 - played["mask"][:, ::-1].argmax(1)).all()
    with pytest.raises(Exception, match="told of True"):
        new(teacher=f"{teachers}:Forgetful").advance()


def test_a_teacher_from_a_file_keeps_its_own_worlds_and_values(teachers):
    teachers.write_text(f"{TEACHERS}\nValuing.worlds = lambda self, view, count: 'its own'")
    teacher = agents.load(f"{teachers}:Valuing")
    assert teacher.worlds(None, 1) == "its own" and teacher.move_values(decisions()).shape == (500, 83)


def test_records_teach_the_moves_of_the_agents_that_are_named(tmp_path, records):
    found = {}
    for name in ("heuristic", "uniform"):
        learner = SIZES | {"records": records, "agents": [name]}
        rows = train(BASE | {"learner": learner}, tmp_path / name, progress=False).metrics[-8:]
        found[name] = np.mean([row["agreement/held_out"] for row in rows])
    assert found["heuristic"] > 0.65 and found["uniform"] < 0.5


@pytest.mark.parametrize("source", ["teacher", "records"])
def test_it_goes_on_from_its_state_as_if_left_alone(source, records):
    learner, other = (new(**{source: "heuristic" if source == "teacher" else records}) for _ in range(2))
    learner.advance()
    other.load_state_dict(unpack(pack(learner.state_dict()))[0])
    assert learner.advance() == other.advance()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "either a `teacher` or `records`"),
        ({"learner.teacher": "heuristic", "learner.records": "RECORDS"}, "either a `teacher` or `records`"),
        ({"learner.teacher": "heuristik"}, "learner.teacher: .*did you mean 'heuristic'"),
        ({"learner.teacher": "rlcard", "game": "flip"}, "learner.teacher"),
        ({"learner.records": "nowhere.jsonl"}, "learner.records: .*nowhere.jsonl"),
        ({"learner.records": "RECORDS", "game": "flip"}, "has games of casual"),
        ({"learner.records": "RECORDS", "learner.agents": ["unifrom"]}, "did you mean 'uniform'"),
    ],
)
def test_a_mistake_is_named_before_the_run_starts(tmp_path, records, settings, message):
    settings = {key: records if value == "RECORDS" else value for key, value in settings.items()}
    with pytest.raises(ValueError, match=message):
        train(BASE, tmp_path / "run", settings=settings)
    assert not (tmp_path / "run").exists()
