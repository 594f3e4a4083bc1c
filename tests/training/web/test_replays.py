import json

import pytest

import uno_env
from tests.training.web.visiting import Page, cards
from training.web.shelves import Shelf
from uno_env.replays.records import new_record, result_of


@pytest.fixture(scope="module")
def record():
    return Page("casual", seat=1, hand_size=3).finish()


def opened(*records):
    return Page(shelves=[Shelf.of_file("file", "\n".join(map(json.dumps, records)))])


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
    assert cost["better"].startswith("Play") and cost["costly"]
    assert page.get(f"shelves/1/1/{step}").json["advice"]["moves"][0]["label"].startswith("Play")
    assert step in page.get("shelves/1/1/chart").json["choices"][winner]
    lines = page.get("shelves/1/0/chart").json["lines"]
    assert [line[-1][1] for line in lines] == [seat == winner for seat in range(2)] and len(lines[winner]) > 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_sound_records_of_a_damaged_file_open(record, encoding):
    text = "\r\n".join(
        [json.dumps(record)[:50], json.dumps(record, indent=2), '{"game": 1}', json.dumps(record)]
    )
    page = Page()
    assert page.client.post("/api/shelves?name=mine", data=text.encode(encoding)).json == {"shelf": 1}
    games = page.get("shelves/1").json["games"]
    assert ["damage" in game for game in games] == [True, False, True, False]
    assert games[0]["damage"].startswith("line 1: not JSON")


def test_an_impossible_move_or_a_false_result_is_marked_and_the_numbers_stay(record):
    impossible = record | {"moves": ["challenge", *record["moves"]]}
    false = record | {"result": record["result"] | {"winners": [1 - record["result"]["winners"][0]]}}
    page = opened(impossible, false, record)
    first, second, sound = page.get("shelves/1").json["games"]
    assert "challenge" in first["damage"] and "result" in second["damage"] and "damage" not in sound
    assert page.get("shelves/1/1/0").json["error"].startswith("Game 2 is damaged, at line 2")
    assert json.loads(page.get("shelves/1/2/file").text) == record


def test_a_tie_and_a_forfeit_are_named():
    def finished(record):
        return record | {"agents": ["Ann", "Bob"], "result": result_of(uno_env.replay(record))}

    env = uno_env.env("your_call", rounds=1, hand_size=1, deck=["3/3"])
    env.reset(seed=0)
    moves = []
    while legal := env.legal_moves():
        moves.append(min(legal))
        env.step(legal[moves[-1]])
    forfeit = {"game": "classic", "options": {"on_illegal": "forfeit"}, "seed": 0, "moves": ["illegal"]}
    tie, forfeited = (
        opened(finished(new_record(env.game, 0, 0, 0, moves)), finished(forfeit))
        .get("shelves/1")
        .json["games"]
    )
    assert (tie["result"], tie["outcomes"]) == ("tied by Ann and Bob (3 : 3)", ["tied", "tied"])
    assert forfeited["result"].startswith("forfeited by") and forfeited["outcomes"] == ["forfeit", "forfeit"]


def test_an_old_address_is_told_what_is_gone():
    assert "has no game 8. Choose one" in Page().get("shelves/0/7/0").json["error"]
    assert "Open it again" in Page().get("shelves/3").json["error"]


def test_files_of_one_name_are_told_apart(record):
    page = opened(record)
    page.client.post("/api/shelves?name=file", data=json.dumps(record))
    assert [shelf["name"] for shelf in page.refresh()["shelves"]] == ["Your games", "file 1", "file 2"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_games_outlast_the_command_and_two_commands_share_their_file(tmp_path, encoding):
    pages = [Page("casual", seed=seed, out=tmp_path, hand_size=2) for seed in (1, 2)]
    first, file = pages[0].finish(), tmp_path / "records.jsonl"
    file.write_text(file.read_text().strip(), encoding=encoding)
    second = pages[1].finish()
    assert list(uno_env.read_records(file)) == [first, second]
    assert json.loads(Page(out=tmp_path).get("shelves/0/1/file").text) == second


def test_a_game_that_cannot_be_kept_can_still_be_saved(tmp_path):
    (tmp_path / "taken").touch()
    page = Page("casual", out=tmp_path / "taken", hand_size=2)
    assert page.finish()["result"] and "so save it" in page.state["problem"]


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
