import pytest

import agents
import training
import uno_env
from tests.training.web.visiting import Page
from training.web.advice import chance_at

NEARLY_WON = {"hands": [["red 1"], ["blue 2", "blue 3", "blue 4"]], "discard_pile": ["red 3"]}


@pytest.mark.parametrize("agent", ["heuristic", "search(worlds=16)", "pretrained"])
def test_the_winning_card_is_advised(agent):
    advice = Page(names=[agent]).at(NEARLY_WON).advice(agent)
    assert [move["label"] for move in advice["moves"] if move["advised"]] == ["Play red 1"]
    assert advice["chance"] > 0.85


def test_a_coin_toss_is_shown_as_one():
    page = Page("your_call", seat=1, hand_size=1).at({"hands": [["3/3"], ["4/2"]], "asked": "play"})
    assert [move["share"] for move in page.advice("heuristic")["moves"]] == pytest.approx([0.5, 0.5], abs=0.1)


@pytest.mark.parametrize("opponent", ["uniform", "heuristic"])
def test_the_chance_is_that_against_the_opponents_at_this_table(opponent, monkeypatch):
    monkeypatch.setattr("training.web.advice.ROUNDS_OF_WORLDS", (20,))
    batch, adviser, other = uno_env.batch("classic", 60), agents.load("heuristic"), agents.load(opponent)
    batch.reset()
    chances = []
    for view in (batch.view([row]) for row in range(len(batch))):
        table = [adviser if seat == view.seat[0] else other for seat in range(2)]
        chances.append(chance_at(table, view, adviser.act(view)[0])["chance"])
    assert sum(chances) / len(chances) == pytest.approx(training.win_rate(adviser, other).win_rate, abs=0.05)


def test_a_slow_bot_has_a_stand_in_and_the_one_at_the_table_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.setattr("training.web.advice.SLOW_DECISION", -1)
    (tmp_path / "bot.py").write_text(
        "class Bot:\n    asked = 0\n    def act(self, view):\n        self.asked += 1\n        return view.action_mask.argmax(1)"
    )
    page = Page(names=[f"slow={tmp_path / 'bot.py'}:Bot"]).at(NEARLY_WON)
    seated = page.visit.lobby.guest(0).player.host.bot
    before = seated.asked
    assert "heuristic in place of slow" in page.advice("heuristic")["source"] and seated.asked == before


def test_the_chance_in_a_match_goes_by_the_score():
    batch, player = uno_env.batch("classic", 1, target_score=100), agents.load("pretrained")
    batch.reset(
        positions={"hands": [["red 1", "blue 2"], ["blue 3"]], "discard_pile": ["red 3"], "scores": [0, 99]}
    )
    found = chance_at([player] * 2, batch.view(), player.act(batch.view())[0])
    assert "played out" in found["source"] and found["chance"] < 0.4
