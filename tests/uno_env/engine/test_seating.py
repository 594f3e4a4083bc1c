import numpy as np
import pytest

import agents
import uno_env


class Recorder:
    reads_events = False

    def __init__(self):
        self.asked, self.finished = set(), {}

    def act(self, view):
        assert (view.action_mask.sum(axis=1) > 1).all()
        self.asked.update(view.seat.tolist())
        return view.action_mask.argmax(axis=1)

    def finish(self, view, rewards):
        for key, reward in zip(zip(view.game_id, view.seat, strict=True), rewards, strict=True):
            assert key not in self.finished
            self.finished[key] = reward


def seated(players, **options):
    batch = uno_env.batch("casual", games=50, players=3, autoreset=False, skip_forced=True, **options)
    return uno_env.Seating(batch, players)


def test_each_agent_gets_its_own_seats_and_hears_each_total_once():
    one, other = Recorder(), Recorder()
    seating = seated([one, other], target_score=100, reward="points")
    seating.reset([0, 1, 0])
    seating.play()
    assert (one.asked, other.asked, len(one.finished), len(other.finished)) == ({0, 2}, {1}, 100, 50)
    assert sum(other.finished.values()) == pytest.approx(seating.outcome().reward[:, 1].sum(), abs=1e-3)


def test_play_stops_at_the_callers_seats():
    seating = seated([agents.load("random")])
    seating.reset([0, uno_env.CALLER, 0])
    while seating.running.any():
        seating.play()
        rows = seating.waiting()
        assert rows.tolist() == np.flatnonzero(seating.running).tolist() and (seating.player[rows] == 1).all()
        seating.step(seating.batch.random_actions(rows))
    assert seating.outcome().ended.all() and not seating.outcome().ended.any()


@pytest.mark.parametrize("plan", [[0, 0], [0, 1, 0], [0.0, 0.0, 0.0]])
def test_a_wrong_plan_is_refused(plan):
    with pytest.raises(ValueError, match="plan must"):
        seated([Recorder()]).reset(plan)
