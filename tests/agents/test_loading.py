import numpy as np
import pytest

import agents
import training
import uno_env
from agents.specs import parse


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("random", ("random", "random", {})),
        ("mine=bots/a.py:choose", ("mine", "bots/a.py:choose", {})),
        (
            "search(base=random, worlds=8)",
            ("search(base=random, worlds=8)", "search", {"base": "random", "worlds": 8}),
        ),
        ("s=search(base=run(temperature=0.5))", ("s", "search", {"base": "run(temperature=0.5)"})),
        ("+1+1=random", ("+1+1", "random", {})),
    ],
)
def test_names(text, expected):
    spec = parse(text)
    assert (spec.label, spec.target, spec.parameters) == expected


def test_an_existing_path_comes_before_a_label(tmp_path):
    (tmp_path / "lr=0.1 (copy)").mkdir()
    assert parse(str(tmp_path / "lr=0.1 (copy)")).target == str(tmp_path / "lr=0.1 (copy)")


def test_a_bot_in_a_file_takes_parameters(tmp_path):
    (tmp_path / "bot.py").write_text("def choose(table, place): return table.legal_moves[place]")
    env = uno_env.env("your_call")
    env.reset(seed=0)
    assert agents.load(f"{tmp_path}/bot.py:choose(place=3)").choose(env) == 3


def test_a_name_knows_its_files_and_notices_an_edit(tmp_path):
    for file in ("bot.py", "helper.py", "tools/__init__.py", "notes.txt"):
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).touch()
    spec = parse(f"search(base={tmp_path}/bot.py:choose, worlds=2)")
    (files,) = spec.files().values()
    assert files == [tmp_path / name for name in ("bot.py", "helper.py", "tools/__init__.py")]
    before = spec.fingerprint()
    (tmp_path / "notes.txt").write_text("edited")
    assert spec.fingerprint() == before
    (tmp_path / "tools/__init__.py").write_text("edited = True")
    assert spec.fingerprint() != before


def test_built_in_agents_are_versioned():
    assert [agents.load(name).version for name in ("heuristic", "Heuristic-v0", "x=heuristic")] == [
        "heuristic-v0"
    ] * 3


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("heuristc", "did you mean 'heuristic'"),
        ("heuristic-v9", "unknown agent"),
        ("random(depth=2)", "no parameter 'depth'"),
        ("random(2)", "parameter=value"),
        ("runs/nothing", "no such file"),
        ("nothing.py:choose", "no such file: nothing.py"),
        ("no_such_module:choose", "No module named"),
        ("json:nothing", "json has no 'nothing'"),
        ("=random", "no agent's name"),
        (7, "no agent"),
    ],
)
def test_a_wrong_name_says_why(name, message):
    with pytest.raises(ValueError, match=message):
        agents.load(name)


def test_two_bot_files_keep_their_own_helpers(tmp_path):
    bots = []
    for place in (0, -1):
        folder = tmp_path / f"bot{place}"
        folder.mkdir()
        (folder / "helper.py").write_text(f"PLACE = {place}")
        (folder / "bot.py").write_text(
            "import helper\ndef choose(table): return table.legal_moves[helper.PLACE]"
        )
        bots.append(agents.load(f"{folder}/bot.py:choose"))
    env = uno_env.env("your_call")
    env.reset(seed=0)
    assert [bot.choose(env) for bot in bots] == [0, 15]


def test_a_function_gets_the_whole_history_a_memory_and_a_repeatable_generator():
    longest = []

    def choose(table):
        assert table.history[0]["kind"] == "deal"
        assert table.history[: len(table.memory.get("history", []))] == table.memory.get("history", [])
        assert table.memory.setdefault("seat", table.seat) == table.seat
        table.memory["history"] = table.history
        longest.append(len(table.history))
        return table.rng.choice([move for move in table.legal_moves if move != "draw"])

    rates = [training.win_rate(choose, game="flip", games=20, players=10) for _ in range(2)]
    assert rates[0] == rates[1] and max(longest) > 64


@pytest.mark.parametrize(
    ("bot", "message"),
    [
        (lambda table: 1 / 0, "raised ZeroDivisionError"),
        (lambda table: "fold", "returned 'fold', which is no legal move"),
        (lambda table: table.cards, "a table has no 'cards'; it has seat"),
        (type("Zeros", (), {"act": lambda self, view: np.zeros(len(view), int)}), "Zeros returned action 0"),
        (type("Short", (), {"act": lambda self, view: []}), "Short answered badly"),
    ],
)
def test_a_bots_fault_names_it(bot, message):
    with pytest.raises(agents.BotError, match=message):
        training.win_rate(bot, games=20)
