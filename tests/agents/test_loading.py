import numpy as np
import pytest

import agents
import training
import uno_env
from agents.names import parse
from training.tournament import tournament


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
    (tmp_path / "bot.py").write_text("def choose(table):\n    from tools import anything")
    spec = parse(f"search(base={tmp_path}/bot.py:choose, worlds=2)")
    (files,) = spec.files().values()
    assert files == [tmp_path / name for name in ("bot.py", "helper.py", "tools/__init__.py")]
    before = spec.fingerprint()
    for unused in ("notes.txt", "helper.py"):
        (tmp_path / unused).write_text("edited = True")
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


@pytest.mark.parametrize(
    "files",
    [["helper.py"], ["tools/__init__.py", "tools/helper.py"], ["loose/helper.py"]],
    ids=lambda files: files[0],
)
@pytest.mark.parametrize(
    "bot",
    [
        "from {} import PLACE\ndef choose(table): return table.legal_moves[PLACE]",
        "def choose(table):\n from {} import PLACE\n return table.legal_moves[PLACE]",
        "class choose:\n def act(self, view):\n  from {} import PLACE\n  return [PLACE % 16]",
    ],
    ids=["at the top", "in a function", "in a class"],
)
def test_two_bot_files_keep_their_own_modules_and_packages(tmp_path, files, bot):
    bots = []
    for place in (0, -1):
        folder = tmp_path / f"bot{place}"
        for file in files:
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(f"PLACE = {place}")
        (folder / "bot.py").write_text(bot.format(files[-1].removesuffix(".py").replace("/", ".")))
        bots.append(agents.load(f"{folder}/bot.py:choose"))
    env = uno_env.env("your_call")
    env.reset(seed=0)
    assert [bot.choose(env) for bot in bots * 2] == [0, 15, 0, 15]


def test_no_tool_hands_a_class_the_seed_that_deals_the_cards(tmp_path):
    (tmp_path / "bot.py").write_text(
        "class Bot:\n def __init__(self, seed): print(seed, file=open(__file__ + '.seeds', 'a'))\n"
        " def act(self, view): return view.action_mask.argmax(axis=1)"
    )
    name = f"{tmp_path}/bot.py:Bot"
    agents.load(name, seed=7)
    training.win_rate(name, f"search(base={name}, worlds=1)", "casual", games=2, seed=7, hand_size=2)
    tournament([name, "random"], "casual", games=2, seed=7, out=tmp_path / "out", progress=False)
    asked_for, *handed = (tmp_path / "bot.py.seeds").read_text().split()
    assert asked_for == "7" and len(handed) == 3 and len(set(handed)) == 1 and handed[0] != "7"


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
        (lambda table: next(iter([])), "raised StopIteration"),
        (lambda table: "fold", "returned 'fold', which is no legal move"),
        (lambda table: table.cards, "a table has no 'cards'; it has seat"),
        (type("Zeros", (), {"act": lambda self, view: np.zeros(len(view), int)}), "Zeros returned action 0"),
        (type("Short", (), {"act": lambda self, view: []}), "Short answered badly"),
    ],
)
def test_a_bots_fault_names_it(bot, message):
    with pytest.raises(agents.BotError, match=message):
        training.win_rate(bot, games=20)
