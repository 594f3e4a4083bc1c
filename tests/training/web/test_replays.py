import json

import pytest

import uno_env
from tests.training.web.visiting import Page, cards
from training.web.shelves import Shelf


@pytest.fixture(scope="module")
def record():
    return Page("casual", seat=1, hand_size=3).finish()


def opened(*records):
    return Page(shelves=[Shelf.of_text("file", "\n".join(map(json.dumps, records)))])


def test_a_record_is_replayed_with_hands_open_from_the_persons_seat(record):
    shown = opened(record).get("shelves/1/0/3").json
    hand = uno_env.replay(record, 3).position()["hands"][0]
    assert len(cards(shown)) == len(hand) and not any(card["blank"] for card in cards(shown))
    assert (shown["viewer"], shown["steps"]) == (1, len(record["moves"]))


def test_a_missed_win_costs_and_the_chart_ends_at_the_result(record):
    env = uno_env.replay(record, len(record["moves"]) - 1)
    winner = int(env.view().seat[0])
    # With a free choice to draw, the same deal has the same moves.
    free = record | {"options": record["options"] | {"must_play": False}}
    missed = free | {"moves": [*record["moves"][:-1], "draw"], "result": None}
    page, step = opened(free, missed), len(record["moves"]) - 1
    assert page.get(f"shelves/1/0/{step}/cost").json["cost"]["loss"] == 0
    cost = page.get(f"shelves/1/1/{step}/cost").json["cost"]
    assert cost["better"].startswith("Play") and cost["loss"] > cost["margin"]
    assert page.get(f"shelves/1/1/{step}").json["advice"]["moves"][0]["label"].startswith("Play")
    lines = page.get("shelves/1/0/chart").json["lines"]
    assert [line[-1][1] for line in lines] == [seat == winner for seat in range(2)] and len(lines[winner]) > 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_sound_records_of_a_damaged_file_open(record, encoding):
    text = "\r\n".join(
        [json.dumps(record)[:50], json.dumps(record, indent=2), '{"game": 1}', json.dumps(record)]
    )
    page = Page()
    assert page.client.post("/api/shelves?name=mine", data=text.encode(encoding)).json == {"shelf": 1}
    listing = page.get("shelves/1").json
    assert len(listing["games"]) == 2 and len(listing["problems"]) == 2
    assert listing["problems"][0].startswith("Line 1 is left out: not JSON")


def test_the_end_says_why(record):
    forfeit = {"game": "classic", "options": {"on_illegal": "forfeit"}, "seed": 0, "moves": ["illegal"]}
    page = opened(forfeit | {"agents": ["Ann", "Ann"]}, record | {"moves": [], "result": None})
    last = page.get("shelves/1/0/9").json
    assert "forfeits" in last["recent"][0] and last["question"]["text"] in ("Ann 1 wins.", "Ann 2 wins.")
    assert "before the game did" in page.get("shelves/1/1/0").json["question"]["text"]


def test_a_game_that_is_given_up_is_kept_under_a_telling_name():
    page = Page("flip")
    page.move()
    page.new()
    response = page.get("shelves/0/0/file")
    assert "uno_flip-you-v-heuristic-seed1-deal0.jsonl" in response.headers["Content-Disposition"]
    assert json.loads(response.text)["moves"] and "result" not in json.loads(response.text)
