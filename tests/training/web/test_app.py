"""The page's server, through Flask's test client."""

import json
import random

import pytest

import agents
import uno_env
from agents.pretrained import FOLDER
from tests.commands import assert_refused, run
from tests.tables import GAMES, HOUSE_RULES
from training.play import seat_people
from training.web.app import LARGEST_REQUEST, create
from training.web.frames import frames_data
from training.web.human_game import HumanGame
from uno_env.replays.records import decisions


class Page:
    def __init__(self, game="classic", names=("heuristic",), seat=0, seed=1, records=(), **options):
        self.human_game = seat_people(list(names), game, options, seat, seed)
        self.client = create(self.human_game, list(records)).test_client()
        self.state = self.client.get("/api/state").json

    def post(self, route, **body):
        return self.client.post(f"/api/{route}", json={"moment": self.state["moment"], **body})

    def move(self, move=None):
        self.state = self.post("move", move=move or self.state["moves"][0]).json
        return self.state

    def finish(self):
        while not self.state["over"]:
            self.move()
        return json.loads(self.post("record").json["record"])


def set_table(page, position):
    """Put the person's game into a position."""
    page.human_game._seating.reset(page.human_game._plan, seed=0, positions=position)
    page.human_game._go_on(None)
    page.state = page.human_game.state(animated=True)
    return page


@pytest.mark.parametrize("game", GAMES)
def test_a_whole_game_shows_only_the_seats_view_and_ends_in_a_true_record(game):
    options = {"rounds": 1} if game == "your_call" else HOUSE_RULES | {"hand_size": 3}
    page, sent, rng = Page(game, ["heuristic", "random"], seat=1, **options), [], random.Random(0)
    while not page.state["over"]:
        assert page.post("record").status_code == 400
        sent.append(page.state)
        page.move(rng.choice(page.state["moves"][:2]))
    record = page.finish()
    assert record["agents"] == ["heuristic", "you", "random"]

    asked = (
        env for env, action in decisions(record) if action is not None and env.agent_selection == "player_1"
    )
    for env, state in zip(asked, sent, strict=True):
        look_alike = env.view().resample(1).picture(0, 1, names=record["agents"])
        assert (
            state["frames"][-1]
            == json.loads(json.dumps(frames_data([(look_alike, len(state["log"]))])))["frames"][0]
        )
        assert "seed" not in json.dumps(state)


def test_keeping_a_drawn_card_or_not_jumping_in_leaves_no_trace():
    def keeps(table):
        return "pass" if "pass" in table.legal_moves else "draw"

    def sent(hand, drawn):
        page = Page()
        page.human_game = HumanGame(
            uno_env.load_game("classic", jump_in=True), [agents.load(keeps)], [], 0, 1
        )
        page.client = create(page.human_game, []).test_client()
        set_table(
            page, {"hands": [["red 1", "blue 5"], hand], "discard_pile": ["red 3"], "draw_pile": [drawn]}
        )
        return page.move("play red 1") | {"moment": None}

    assert sent(["green 7"], "green 8") == sent(["green 7"], "red 8") == sent(["red 1"], "green 8")


def test_a_move_sent_twice_is_played_once():
    page = Page()
    before = page.state
    after = page.move("draw")
    page.state = before
    assert [page.post("move", move="draw").status_code, page.post("new").status_code] == [409, 409]
    assert page.client.get("/api/state").json["log"] == after["log"]


def test_without_a_seed_a_record_does_not_give_the_next_deal_away():
    page = Page("casual", seed=None)
    first = page.finish()
    page.state = page.post("new").json
    assert page.finish()["seed"] != first["seed"]


@pytest.mark.parametrize("agent", ["heuristic", "search(worlds=16)", "pretrained"])
def test_advice_has_probabilities_and_a_chance(agent):
    position = {"hands": [["red 1"], ["blue 2", "blue 3", "blue 4"]], "discard_pile": ["red 3"]}
    page = set_table(Page(names=[agent]), position)
    advice = page.post("advice", adviser=page.state["advisers"].index(agent)).json
    assert [entry["move"] for entry in advice["moves"]] == ["play red 1", "draw"]
    assert (
        sum(entry["probability"] for entry in advice["moves"]) == pytest.approx(1) and advice["chance"] > 0.9
    )


def test_a_failing_bot_does_not_show_its_cards(tmp_path, capsys):
    (tmp_path / "bot.py").write_text("def choose(table):\n    raise KeyError(table.hand)")
    page = Page(names=[f"{tmp_path / 'bot.py'}:choose"])
    set_table(page, {"hands": [["red 1", "red 2"], ["red 9", "green 7"]], "discard_pile": ["red 3"]})
    state = page.move("play red 1")
    assert state["fault"] and "green 7" not in json.dumps(state) and "green 7" in capsys.readouterr().err
    assert page.post("new").status_code == 200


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
        ("replay", {"json": {"record": " " * LARGEST_REQUEST, "step": 0}}, 413),
        ("replay", {"json": {"record": "records.jsonl", "step": 0}}, 400),
        ("replay", {"json": {"record": '{"game": "flip", "seed": 0, "moves": ["win"]}', "step": 0}}, 400),
    ],
    ids=range(7),
)
def test_malformed_requests_get_a_reason(route, request_, status):
    response = Page().client.post(f"/api/{route}", **request_)
    assert response.status_code == status and response.json["error"]


def test_a_request_cannot_name_a_file_or_a_module(tmp_path):
    deck, page = tmp_path / "deck.yaml", Page()
    deck.write_text(json.dumps(uno_env.load_game("your_call").options["deck"]))
    record = {"game": "your_call", "options": {"deck": str(deck)}, "seed": 0, "moves": []}
    response = page.client.post("/api/replay", json={"record": json.dumps(record), "step": 0})
    assert response.status_code == 400 and "list" in response.json["error"]
    assert (
        page.post("advice", adviser="bot.py:choose").status_code
        == page.post("advice", adviser=9).status_code
        == 400
    )
    assert page.client.get("/app.py").status_code == page.client.get("/static/page.js").status_code == 404


def test_a_record_is_replayed_with_hands_open():
    record = Page("flip").finish()
    page = Page(records=[json.dumps(record)])
    text = page.client.get("/api/records/0").json["record"]
    shown = page.client.post("/api/replay", json={"record": text, "step": 3}).json
    cards = {card["name"] for card in shown["frames"][0]["seats"][1]["rows"][0]["cards"]}
    assert cards == {
        card.replace("/", ", back ") for card in uno_env.replay(record, 3).position()["hands"][1]
    }
    assert (shown["next"], shown["steps"]) == (record["moves"][3], len(record["moves"]))
    assert page.client.get("/api/records/1").status_code == 404


def test_the_agents_decide_what_is_left_open():
    assert repr(seat_people([str(FOLDER / "flip_4p.safetensors")], None, {}).game) == "flip-v0(players=4)"
    assert seat_people(["random"] * 3, "flip", {}).game.players == 4
    assert seat_people([], "casual", {}).state()["advisers"] == ["heuristic"]
    with pytest.raises(ValueError, match="4 players need one agent or 3"):
        seat_people(["random"] * 2, "flip", {"players": 4})


@pytest.mark.parametrize(
    ("words", "message"), [(["--seat", "2"], "--seat"), (["--records", "."], "--records")]
)
def test_the_command_names_a_mistake(words, message, tmp_path):
    assert_refused(run("play", "random", *words, cwd=tmp_path), message)
