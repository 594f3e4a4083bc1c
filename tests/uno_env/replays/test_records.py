import json

import numpy as np
import pytest

import agents
import uno_env
from tests.tables import HOUSE_RULES
from training.tournament import tournament
from uno_env.replays import batched
from uno_env.replays.records import decisions


def recorded(folder, game="flip", **options):
    tournament(["heuristic", "random"], game, games=6, records=True, out=folder, progress=False, **options)
    return folder / "records.jsonl"


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("flip", {"players": 3, **HOUSE_RULES}),
        ("casual", {"target_score": 200}),
        ("your_call", {}),
        ("classic", {"max_moves": 9}),
    ],
)
def test_a_record_replays_to_its_result(tmp_path, game, options):
    records = list(uno_env.read_records(recorded(tmp_path, game, **options)))
    assert len(records) == 6
    for record in records:
        assert uno_env.replay(record).position()["scores"] == record["result"]["scores"]


def test_a_replay_gives_an_agent_the_same_view(tmp_path):
    record, bot = next(uno_env.read_records(recorded(tmp_path))), agents.load("random")
    for count, move in enumerate(record["moves"][:40]):
        env = uno_env.replay(record, count)
        if record["agents"][env.view().seat[0]] == "random":
            assert bot.choose(env) == env.legal_moves()[move]


def test_records_load_as_arrays(tmp_path):
    path = recorded(tmp_path)
    data, records = uno_env.load_arrays(path), list(uno_env.read_records(path))
    assert data["observation"].shape == (len(data["action"]), uno_env.load_game("flip").layout.size)
    assert data["action_mask"][np.arange(len(data["action"])), data["action"]].all()
    assert data["action_mask"].sum(axis=1).min() == 2
    won = [
        seat in records[game]["result"]["winners"]
        for game, seat in zip(data["game"], data["seat"], strict=True)
    ]
    assert data["won"].tolist() == won and data["outcome"].tolist() == [1 if one else -1 for one in won]
    assert len(uno_env.load_arrays(path, forced=True)["action"]) == sum(
        len(record["moves"]) for record in records
    )


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda record: json.dumps(record)[:50], "not JSON"),
        (lambda record: "[]", "expected keys"),
        (lambda record: json.dumps(record | {"seed": "x"}), "seed"),
        (lambda record: json.dumps(record | {"format": 99}), "format"),
        (
            lambda record: json.dumps(record | {"moves": ["play red 0"]}),
            "move 0, 'play red 0', cannot be made",
        ),
        (lambda record: json.dumps(record | {"moves": record["moves"][:-1]}), "its moves lead to no end"),
        (
            lambda record: json.dumps(record | {"result": record["result"] | {"scores": [1, 1]}}),
            "its moves lead to",
        ),
        (lambda record: json.dumps(record | {"moves": []}), "its moves lead to no end"),
        (lambda record: json.dumps(record | {"moves": record["moves"] * 2}), "move .* the game is over"),
        (lambda record: json.dumps(record | {"deal": 2**62}), "deals must be"),
        (lambda record: json.dumps(record | {"agents": ["one"]}), "it names 1 agents for 2 seats"),
        (lambda record: json.dumps(record | {"options": {"max_moves": 9999}}), "its game is"),
    ],
)
def test_a_damaged_record_is_refused_with_its_line(tmp_path, spoil, message):
    path = recorded(tmp_path)
    lines = path.read_text().splitlines()
    lines[2] = spoil(json.loads(lines[2]))
    path.write_text("\r\n".join(lines), encoding="utf-16")
    with pytest.raises(ValueError, match=f"records.jsonl, line 3: {message}"):
        uno_env.load_arrays(path)


def test_records_may_be_pretty_printed_long_or_under_a_tilde(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    records = list(uno_env.read_records(recorded(tmp_path)))
    records[1]["agents"][0] = "x" * 17 * 2**20
    (tmp_path / "pretty.json").write_text("\n".join(json.dumps(record, indent=2) for record in records))
    assert list(uno_env.read_records("~/pretty.json")) == records


def test_batches_of_mixed_records_give_the_arrays_of_replays_one_by_one(tmp_path, monkeypatch):
    monkeypatch.setattr(batched, "GAMES_AT_ONCE", 5)
    rules = {"players": 3, "seven_zero": True, "reward": "points", "target_score": 100}
    files = [recorded(tmp_path / str(seed), seed=seed, forfeit=bool(seed), **rules) for seed in (0, 1)]
    records = [record for pair in zip(*map(uno_env.read_records, files), strict=True) for record in pair]
    (tmp_path / "mixed.jsonl").write_text("\n".join(map(json.dumps, records)))
    expected = [
        (place, record["agents"][env.view().seat[0]], action, env.view().observation.tobytes())
        for place, record in enumerate(records)
        for env, action in decisions(record)
        if len(env.legal_moves()) > 1
    ]
    data = uno_env.load_arrays(tmp_path / "mixed.jsonl")
    assert (
        list(zip(data["game"], data["agent"], data["action"], map(bytes, data["observation"]), strict=True))
        == expected
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["王", "김민수", "Иван", "v1→v2", "a\xa0b"])
def test_labels_keep_their_letters(tmp_path, name, encoding):
    text = f'{{"game": "classic", "seed": 0, "moves": [], "agents": ["{name}", "b"]}}'
    (tmp_path / "games.jsonl").write_text(text, encoding=encoding)
    assert next(uno_env.read_records(tmp_path / "games.jsonl"))["agents"] == [name, "b"]


def test_a_list_of_records_is_refused_with_the_right_form(tmp_path):
    (tmp_path / "games.jsonl").write_text('[{"game": "classic", "seed": 0, "moves": []}]')
    with pytest.raises(uno_env.InputError, match="line 1: .*one JSON object on each line"):
        next(uno_env.read_records(tmp_path / "games.jsonl"))
