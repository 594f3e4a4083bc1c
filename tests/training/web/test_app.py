"""What the server accepts, and what it gives away."""

import json
import random
import sys

import pytest

import uno_env
from agents.pretrained import files_of
from tests.commands import assert_refused, run
from tests.tables import GAMES, HOUSE_RULES
from tests.training.web.visiting import Page
from training.web.chronicle import Moment
from training.web.frames import frame
from training.web.lobby import Lobby


@pytest.mark.parametrize("game", GAMES)
def test_a_whole_game_shows_only_the_seats_view_and_ends_in_a_true_record(game):
    options = {"rounds": 1} if game == "your_call" else HOUSE_RULES | {"hand_size": 3}
    page, rng = Page(game, ["heuristic", "random"], seat=1, **options), random.Random(0)
    while page.state["mode"] != "over":
        assert page.get("shelves/0/0/file").status_code == 400 and "seed" not in json.dumps(page.state)
        if page.state["mode"] == "choosing":
            twin = page.visit.playing.view().resample(1)
            chronicle = page.visit.playing._chronicle
            assert page.state["art"] == frame(chronicle, Moment(twin.state[0], 0, 0), 1)["art"]
            assert page.state["question"] == chronicle.story.question(twin.state[0])._asdict()
        page.move(rng.choice([move for move in page.moves if move != "take back"][:2]))
    record = page.finish()
    assert record["agents"] == ["heuristic", "you", "random"]
    assert uno_env.replay(record).infos["player_1"]["won"] == (1 in page.state["marked"])


def test_keeping_a_drawn_card_or_not_jumping_in_leaves_no_trace(tmp_path):
    (tmp_path / "bot.py").write_text(
        "def choose(t):\n    return 'pass' if 'pass' in t.legal_moves else 'draw'"
    )

    def sent(hand, drawn):
        page = Page(names=[f"bot={tmp_path / 'bot.py'}"], jump_in=True)
        page.at({"hands": [["red 1", "blue 5"], hand], "discard_pile": ["red 3"], "draw_pile": [drawn]})
        states = []
        for move in ("play red 1", "go on"):
            page.state = page.post("move", move=move).json
            states.append(page.state | {"moment": None})
        return states

    assert sent(["green 7"], "green 8") == sent(["green 7"], "red 8") == sent(["red 1"], "green 8")


def test_a_move_sent_twice_is_played_once():
    page = Page()
    before, after = page.state, page.move("draw")
    page.state = before
    assert [page.post("move", move="draw").status_code, page.new().status_code] == [409, 409]
    assert page.refresh()["log"] == after["log"]


def test_without_a_seed_a_record_does_not_give_the_next_deal_away():
    page = Page("casual", seed=None)
    first = page.finish()
    page.new()
    assert page.finish()["seed"] != first["seed"]


def test_a_failing_bot_does_not_show_its_cards(tmp_path, capsys):
    (tmp_path / "bot.py").write_text("def choose(table):\n    raise KeyError(table.hand)")
    page = Page(names=[f"{tmp_path / 'bot.py'}:choose"])
    page.at({"hands": [["red 1", "red 2"], ["red 9", "green 7"]], "discard_pile": ["red 3"]})
    page.visit.playing.record = lambda: {"game": "classic", "seed": 0, "moves": []}  # a position has none
    state = page.move("play red 1")
    assert "has failed" in state["question"]["text"] and state["mode"] == "over"
    assert "green 7" not in json.dumps(state) and "green 7" in capsys.readouterr().err


def test_the_page_needs_no_rlcard(monkeypatch):
    monkeypatch.setitem(sys.modules, "rlcard.models.uno_rule_models", None)
    assert "rlcard" not in dict(Page().form()["agents"]).values()


def test_the_page_chooses_the_game_the_rules_and_the_opponents():
    page = Page(names=["mine=random"])
    numbers = {name: number for number, name in page.get("form").json["agents"]}
    assert list(numbers)[:2] == ["mine", "pretrained"]
    opponents = [0, numbers["heuristic"], 0]
    assert page.new(game="flip", options={"stacking": True}, opponents=opponents).status_code == 200
    assert [seat["name"] for seat in page.state["seats"]] == ["You", "mine 1", "heuristic", "mine 2"]
    assert page.visit.playing.game == uno_env.load_game("flip", players=4, stacking=True)
    assert any("stack a card" in paragraph for paragraph in page.state["rules"])


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("seats", [2, 10])
def test_whatever_the_form_offers_can_be_dealt(game, seats):
    page = Page(names=["rlcard"])
    wanted = {"deck": "tiny", "hand_size": 40, "teams": True, "wild_draw": "free"}
    form = page.form(game=game, options=wanted, opponents=[0] * (seats - 1))
    choice = form["choice"]
    assert (
        form["wanted"]["options"] == wanted and len(choice["opponents"]) == min(seats, form["most_seats"]) - 1
    )
    assert set(choice["opponents"]) <= dict(form["agents"]).keys()
    assert page.new(**choice).status_code == 200
    for key, field in form["fields"].items():
        values = [word for word, _ in field.get("words", ())] or [field.get("max", not field["value"])]
        for value in values:
            changed = page.form(**choice | {"options": choice["options"] | {key: value}})["choice"]
            assert changed["options"][key] == value
            uno_env.load_game(game, players=len(changed["opponents"]) + 1, **changed["options"])


def test_a_new_game_can_be_dealt_while_the_agents_move_on():
    page = Page(names=["random"] * 4)
    page.state = page.post("move", move="draw").json
    while page.state["mode"] != "waiting":
        page.state = page.post("move", move=page.moves[0]).json
    assert page.post("move", move="go on").status_code == 200
    assert page.new().status_code == 200


@pytest.mark.parametrize(
    ("choice", "words"),
    [
        ({"options": {"teams": True}}, "“Partners sit opposite”: needs 4, 6, 8 or 10"),
        ({"game": "your_call", "opponents": [0] * 7}, "“Seats”"),
        ({"options": {"deck": "deck.yaml"}}, "must be a list here"),
        ({"options": {"max_moves": 1}}, "cannot be set"),
        ({"opponents": ["bot.py:choose"]}, "opponents"),
        ({"opponents": [99]}, "number"),
        ({"game": "os:system"}, "unknown game"),
    ],
)
def test_a_refused_choice_says_why_and_keeps_the_game(choice, words):
    page = Page()
    before, response = page.state, page.new(**choice)
    assert response.status_code == 400 and words in response.json["error"] and page.state == before


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "localhost.example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://localhost:9"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_hosts_and_pages_are_refused(headers):
    page = Page()
    body = {"moment": page.state["moment"], "move": "draw"}
    assert page.client.get("/api/state", headers=headers).status_code == 403
    assert page.client.post("/api/move", json=body, headers=headers).status_code == 403
    assert page.client.post("/api/move", json=body, headers={"Origin": "http://localhost"}).status_code == 200


@pytest.mark.parametrize(
    ("route", "request_", "status"),
    [
        ("move", {"data": "move=draw"}, 415),
        ("move", {"data": "{", "content_type": "application/json"}, 400),
        ("move", {"data": "[" * 100_000, "content_type": "application/json"}, 400),
        ("move", {"json": [1]}, 400),
        ("shelves", {"data": "records.jsonl"}, 400),
        ("shelves", {"data": ""}, 400),
        (
            "shelves",
            {"data": '{"game": "your_call", "options": {"deck": "a.yaml"}, "seed": 0, "moves": []}'},
            400,
        ),
    ],
    ids=range(7),
)
def test_malformed_requests_get_a_reason(route, request_, status):
    response = Page().client.post(f"/api/{route}", **request_)
    assert response.status_code == status and response.json["error"]


def test_only_the_pages_own_files_are_served():
    statuses = [
        Page().client.get(path).status_code for path in ("/", "/page.js", "/app.py", "/static/page.js")
    ]
    assert statuses == [200, 200, 404, 404]


def test_the_agents_decide_what_is_left_open():
    def game(names, preset, **options):
        lobby = Lobby(names, preset, options)
        return lobby.start(lobby.choice).game

    assert repr(game([str(files_of("pretrained-v0")["flip_4p"])], None)) == "flip-v0(players=4)"
    assert game(["random"] * 3, "flip").players == 4
    with pytest.raises(ValueError, match="4 players need one agent or 3"):
        game(["random"] * 2, "flip", players=4)


@pytest.mark.parametrize(
    ("words", "message"), [(["--seat", "2"], "--seat"), (["--records", "."], "--records")]
)
def test_the_command_names_a_mistake(words, message, tmp_path):
    assert_refused(run("play", "random", *words, cwd=tmp_path), message)
