"""The shape of the source: who may import whom."""

import ast
import graphlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
COMMANDS = " ".join(
    f"training.{name}"
    for name in ["train", "tournament", "sweep", "exploit", "advise", "review", "puzzles", "play", "sb3"]
)
FLOORS = [
    "uno_env.core",
    "uno_env.pictures uno_env.inputs",
    "uno_env.games",
    "uno_env.games.uno uno_env.games.your_call",
    "uno_env.engine",
    "uno_env.envs",
    "uno_env.replays",
    "uno_env",
    "agents",
    "training.console training.settings training.outputs",
    "training.evaluation training.jobs",
    "training.learning training.tournaments",
    "training.rollouts training.migrations",
    "training.algorithms training.runs training.tournaments.launch",
    "training.web training.sweeps",
    COMMANDS,
    "training",
    "benchmarks examples",
    "docs",
]
"""From the ground up. A part imports only from itself and from the floors below it."""
HEIGHT = {part: height for height, floor in enumerate(FLOORS) for part in floor.split()}

FILES = {
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): file
    for top in ("uno_env", "agents", "training", "benchmarks", "examples", "docs")
    for file in (ROOT / top).rglob("*.py")
}
TREES = {module: ast.parse(file.read_text(encoding="utf-8")) for module, file in FILES.items()}


def part_of(module):
    return max((part for part in HEIGHT if f"{module}.".startswith(f"{part}.")), key=len)


def imported(module):
    """Every module that it names, inside functions and for type checking too."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in FILES else node.module for name in names)


OURS = {module: set(imported(module)) & FILES.keys() for module in FILES}


def test_no_module_lies_loose_or_on_no_floor():
    assert [module for module in FILES if part_of(module) in ("uno_env", "training")] == [
        "uno_env",
        "training",
    ]


def test_each_part_imports_only_from_the_floors_below_it():
    assert [
        (module, other)
        for module, others in OURS.items()
        for other in others
        if part_of(other) != part_of(module) and HEIGHT[part_of(other)] >= HEIGHT[part_of(module)]
    ] == []


def test_no_import_hides_a_cycle():
    assert len(list(graphlib.TopologicalSorter(OURS).static_order())) == len(FILES)


def test_the_games_never_import_torch():
    assert [
        m for m in FILES if m.startswith("uno_env") and any("torch" in name for name in imported(m))
    ] == []


def test_scripted_agents_do_not_import_torch():
    code = "import sys, training; training.win_rate('heuristic', games=2); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "False\n"


def private_names(tree):
    """Those that the module defines, and those that it reaches as attributes or imports."""
    defined, reached = set(), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            defined.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            defined.add(node.id)
        elif isinstance(node, ast.Attribute):
            own = isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self"
            (defined if own else reached).add(node.attr)
        elif isinstance(node, ast.ImportFrom):
            reached.update(alias.name for alias in node.names)
    return [{name for name in names if re.match("_[^_]", name)} for names in (defined, reached)]


def trespasses(trees):
    names = {module: private_names(tree) for module, tree in trees.items()}
    ours = set().union(*(defined for defined, _ in names.values()))
    return {
        (module, name) for module, (defined, reached) in names.items() for name in reached & ours - defined
    }


@pytest.mark.parametrize(
    "use", ["from a import _x", "thing._x()", "thing._x = 1", "class B(A): f = lambda self: self._x"]
)
def test_the_check_on_private_names_sees_each_way_in(use):
    assert trespasses({"a": ast.parse("def _x(): pass"), "b": ast.parse(use)}) == {("b", "_x")}


def test_no_module_uses_anothers_private_names():
    assert trespasses(TREES) == set()


def test_only_the_engine_reads_a_batchs_raw_state():
    assert [
        module
        for module, tree in TREES.items()
        for node in ast.walk(tree)
        if not module.startswith("uno_env") and isinstance(node, ast.Attribute)
        if module != "agents.search.compiled"  # it hands imagined games to the engine's own kernels
        if (node.attr == "store" and ast.unparse(node.value) != "builder")  # LLVM's
        or (node.attr == "state" and re.search("batch|worlds", ast.unparse(node.value)))
    ] == []


def test_shared_code_names_no_game():
    shared = [m for m in FILES if m.startswith(("uno_env", "training")) and "games." not in part_of(m)]
    assert "uno_env.engine.batching" in shared
    for module in shared:
        for node in ast.walk(TREES[module]):
            if isinstance(node, ast.Compare):
                assert not re.search("'(classic|casual|flip|your_call|uno)'", ast.unparse(node)), module


def test_the_architecture_page_shows_every_folder():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    folders = {file.parent.relative_to(ROOT).as_posix() for file in FILES.values()}
    assert [folder for folder in folders if f"`{folder}/`" not in page] == []
