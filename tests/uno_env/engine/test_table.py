import copy
import json
import pickle

import pytest

import uno_env
from tests.tables import HOUSE_RULES


def under_way(name, moves, games=8, **options):
    batch = uno_env.batch(name, games, autoreset=False, **options)
    batch.keep_moves()
    batch.reset()
    for _ in range(moves):
        batch.step(batch.random_actions())
    return batch


@pytest.mark.parametrize(
    ("name", "options"), [("flip", {"players": 4, "target_score": 500, **HOUSE_RULES}), ("your_call", {})]
)
def test_a_table_that_is_read_later_shows_its_own_moment(name, options):
    batch, kept = under_way(name, 0, **options), []
    for _ in range(150):
        view = batch.view()
        kept.append((view.table(3), view.facts(3), view.legal_moves(3), int(view.history_count[3])))
        batch.step(batch.random_actions())
    events = batch.view().events(3)
    for table, facts, legal, count in reversed(kept):
        assert {name: getattr(table, name) for name in facts} == facts
        assert table.legal_moves == list(legal) and table.history == events[:count]


def test_a_bot_may_change_its_table_without_touching_another():
    view = under_way("flip", 9).view()
    before, table = str(view.table()), view.table()
    for part in (table.hand, table.colors, table.legal_moves, table.history[0], table.options):
        part.clear()
    assert table.hand == [] and str(view.table()) == before and view.table().options


@pytest.mark.parametrize("name", ["flip", "your_call"])
def test_what_goes_to_a_bots_process_holds_nothing_hidden(name):
    worlds = under_way(name, 13).view([0]).resample(6).view()
    assert len({pickle.dumps(worlds.tables(0, [i])[0]._replace(keys=[], game_ids=[])) for i in range(6)}) == 1


def test_a_copy_of_a_table_keeps_its_facts_but_not_the_game():
    table = under_way("classic", 9).view().table()
    assert b"Transcript" not in pickle.dumps(table) and str(copy.deepcopy(table)) == str(table)


def test_a_long_history_is_a_plain_list_of_the_whole_game():
    view = under_way("classic", 600, target_score=5000).view()
    history = view.table().history
    assert type(history) is list and len(history) == view.history_count[0] > 300
    assert json.loads(json.dumps(history)) == view.events()
