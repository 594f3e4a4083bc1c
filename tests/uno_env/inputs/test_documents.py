"""Files as people really write them."""

import json
import resource

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

import uno_env
from tests.commands import assert_refused, run
from training.runs.launch import load_config
from training.tournaments.launch import load_settings
from uno_env.inputs.documents import parse_document, read_document, write_document

SAVES = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "ansi": lambda text: f"# café\n{text}".encode("cp1252"),
    "no-break spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "trailing tabs": lambda text: text.replace("\n", " \t\n").encode(),
    "markers": lambda text: f"---\n{text}---\n".encode(),
}


def position(path):
    env = uno_env.env("classic")
    env.reset(seed=0, options={"position": path})
    return env.position()


# For each kind of file: its reader, a clean text, and the same as someone might type it.
KINDS = {
    "config": (
        lambda path: load_config(path, None)[0],
        "game:\n  name: your_call\nsteps: 1000000\nseed: 10\nppo:\n  learning_rate: 0.0003\n  rollout: 1000000\n",
        "game:\n  name: Your-Call\nsteps: 1e6\nseed: 010\nppo:\n  learning_rate: 3e-4\n  rollout: 1_000_000\nnetwork:\n",
    ),
    "tournament": (
        lambda path: load_settings(path, {})[0].model_dump(),
        "game: {name: flip, stacking: true}\nagents: [random, heuristic]\nrecords: false\n",
        "game: {name: \u201cFlip\u201d, stacking: Yes}\nagents:\n- random\n- heuristic\nrecords: no\ngames: 2e4\n",
    ),
    "position": (
        position,
        "hands: [[red 5], [wild_draw_four]]\ndiscard_pile: [red 3]\n",
        '{\n\t"hands": [["Red 5"], ["Wild Draw Four"]],\n\t"discard_pile": ["RED 3"]\n}\n',
    ),
    "deck": (
        lambda path: uno_env.load_game("your_call", deck=path, hand_size=2).options,
        "- 10/strike\n- switch_own/2\n",
        "format: 1\ndeck: [10 / Strike, Switch-Own/02]\n",
    ),
}


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("kind", KINDS)
def test_a_file_reads_the_same_however_it_was_typed_and_saved(tmp_path, kind, save):
    read, clean, typed = KINDS[kind]
    (tmp_path / "clean.yaml").write_text(clean)
    (tmp_path / "試 験 ü.yaml").write_bytes(SAVES[save](typed))
    assert read(tmp_path / "試 験 ü.yaml") == read(tmp_path / "clean.yaml")


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("config", "game:\n\tname: flip\n", "line 2: YAML allows no tab"),
        ("config", "game: flip\nsteps: 1\nsteps: 2\n", "line 3: duplicate key 'steps', first on line 2"),
        ("config", "game: flip\nsteps: many\n", "line 2: steps: should be a valid integer"),
        ("config", "game: flip\nsteps: 1:30\n", "line 2: steps"),
        ("config", "game:\n  name: flip\n  players: 11\n", "line 3: game.players"),
        ("config", "game: flip\nopponents:\n  self: 1\n  nobody: 1\n", "line 4: opponents.nobody"),
        ("config", "game: [flip\nsteps: 1\n", "line 2: not valid YAML.*from line 1"),
        ("config", "game: !!python/name:os.system\n", "line 1: tags"),
        ("config", "game: flip\n---\ngame: casual\n", "line 2: a second document"),
        ("config", "game: flip\n\x00\n", "line 2: has a control character"),
        ("config", "steps: 1\n", "game: is missing"),
        ("config", "# nothing\n", "is empty"),
        ("config", "- game\n", "expected keys and values"),
        (
            "tournament",
            "game: flip\nagents:\n- random\n- random\n",
            "line 4: .*two agents are called 'random'",
        ),
        ("tournament", "game: flip\nagent: [random]\n", "line 2: .*did you mean 'agents'"),
        (
            "position",
            "hands:\n- [red 1]\n- [red 12]\ndiscard_pile: [red 3]\n",
            "line 3: .*'red 12' is no card",
        ),
        ("position", "", "is empty"),
        ("position", "```yaml\nhands: [[red 1]]\n```\n", "line 1: YAML has no lines that start with ```"),
        ("position", '// mine\n{"hands": [["red 1"]]}', "line 1: YAML has no lines that start with //"),
        ("position", "{hands:[[red 1], [red 2]]}", "line 1: put a space after the colon in 'hands:"),
        ("deck", "- 1/2\n- 3/strke\n", "line 2: .*'3/strke' is no card"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(tmp_path, kind, text, message):
    (tmp_path / "file.yaml").write_text(text)
    with pytest.raises(ValueError, match=f"file.yaml.*{message}"):
        KINDS[kind][0](tmp_path / "file.yaml")


def test_anchors_and_merges_work(tmp_path):
    (tmp_path / "file.yaml").write_text("a: &usual {x: 1, y: 2}\nb: {<<: *usual, y: 3}\n")
    assert read_document(tmp_path / "file.yaml").data["b"] == {"x": 1, "y": 3}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[(text, text) for text in ("2027-01-01", "0x10", "_", "=", "1:30", "y", "1" * 100)],
        *[("010", 10), ("-1_000", -1000), ("3e-4", 0.0003), (".5", 0.5), ("OFF", False), ("Null", None)],
        ("{007: on, no: 1}", {"007": True, "no": 1}),
        ("{\u201ca\u201d: \u20181\u2019}", {"a": "1"}),
        ('{"a":[1],"b":{"c":null}}', {"a": [1], "b": {"c": None}}),
        ("%YAML 1.1\n---\n010", 10),
        ("[&a 1, &a 2, *a]", [1, 2, 2]),
    ],
)
def test_plain_values(text, value):
    assert parse_document(text, "file").data == value


def test_what_is_written_reads_back_the_same_here_and_as_yaml_1_1(tmp_path):
    data = {
        "b": ["1e3", "yes", "Null", "010", "?", "a: b", "ü", ""],
        "007": [1e-05, 1e30, 2.0, None, True],
        "a": {},
    }
    write_document(tmp_path / "file.yaml", data)
    assert repr(read_document(tmp_path / "file.yaml").data) == repr(data)
    assert yaml.safe_load((tmp_path / "file.yaml").read_bytes()) == data


@pytest.mark.parametrize(
    "name",
    ["é", "Zoë\u2019s £1 bot", "試験", "class/王.py", "v1→v2", "봇", "Бот", "a\xa0b", "🎲", "Ωμέγα ×÷±"],
)
def test_text_keeps_its_letters(tmp_path, name):
    for encoding in (
        "utf-8",
        "utf-16",
        "utf-32",
        *["cp1252"] * (name.encode("cp1252", "ignore").decode("cp1252") == name),
    ):
        (tmp_path / "file.yaml").write_bytes(f"agents:\n- '{name}'\n".encode(encoding))
        assert read_document(tmp_path / "file.yaml").data == {"agents": [name]}, encoding


@given(st.text() | st.text(" \xa0\ufeff\u201c\u201d\u2018\u2019'\"?:#-<\\\t\n\x85\x1aa王"))
@example("class/王.py")
@example("v1→v2")
@example("\u201cbest\u201d")
@example("\xa0a:\xa0b\xa0#\xa0")
@example("<<")
@example("long\xa0name " * 30)
def test_any_text_that_we_write_reads_back_unchanged(tmp_path, text):
    data = {"agents": {text: text}, "files": [text]}
    write_document(tmp_path / "file.yaml", data)
    assert read_document(tmp_path / "file.yaml").data == data


def test_a_no_break_space_is_a_space_between_values_and_is_kept_within_one():
    text = "agents:\n\xa0\xa0Anna\xa0B:\xa0class/Anna\xa0B.py\xa0\xa0#\xa0hers\ngames:\xa010\xa0\n"
    assert parse_document(text, "file").data == {"agents": {"Anna\xa0B": "class/Anna\xa0B.py"}, "games": 10}


def test_utf_16_without_its_mark_is_refused_with_the_remedy(tmp_path):
    (tmp_path / "file.yaml").write_bytes("game: flip\n".encode("utf-16-le"))
    with pytest.raises(uno_env.InputError, match="save it as UTF-8"):
        read_document(tmp_path / "file.yaml")


CAPS = {resource.RLIMIT_AS: 6 * 2**30, resource.RLIMIT_CPU: 30}


@pytest.mark.parametrize(
    ("command", "text", "message"),
    [
        ("tournament", "#" * 10**7, "larger than the limit"),
        ("tournament", "game: " + "[" * 100_000, "nested deeper"),
        (
            "tournament",
            "a0: &a0 [1]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(999)),
            "nested deeper",
        ),
        (
            "tournament",
            "a0: &a0 [1]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(20)),
            "aliases",
        ),
        ("tournament", "a: &a [*a]", "alias"),
        ("tournament", "game: flip\nagents: [random, uniform]\ngames: 1e12", "limit"),
        ("train", "game: flip\nppo: {games: 1e6}", "GB of memory"),
    ],
    ids=["size", "nesting", "nesting by aliases", "aliases", "a loop", "games", "memory"],
)
def test_past_a_limit_the_refusal_is_quick_and_clear(tmp_path, command, text, message):
    (tmp_path / "file.yaml").write_text(text)
    assert_refused(run(command, "file.yaml", cwd=tmp_path, limits=CAPS), "file.yaml", message)
    assert not (tmp_path / "results").exists()


def test_json_may_escape_an_emoji(tmp_path):
    (tmp_path / "file.json").write_text(json.dumps({"🎲": ["a 🎲"]}))
    assert read_document(tmp_path / "file.json").data == {"🎲": ["a 🎲"]}


def test_a_suffix_may_be_in_capitals(tmp_path):
    (tmp_path / "DECK.YAML").write_text("[1/2, 3/4]")
    assert uno_env.load_game("your_call", deck=f"{tmp_path}/DECK.YAML", hand_size=1).options["deck"] == [
        "1/2",
        "3/4",
    ]
