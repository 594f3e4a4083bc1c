import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def imports(package):
    for file in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.split(".")[0]


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [
        ("uno_env", {"torch", "agents", "training", "benchmarks"}),
        ("agents", {"training", "benchmarks"}),
        ("training", {"benchmarks"}),
    ],
)
def test_imports_point_one_way(package, forbidden):
    assert not forbidden & set(imports(package))


def test_scripted_agents_do_not_import_torch():
    code = "import sys, training; training.win_rate('heuristic', games=2); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "False\n"


def test_training_uses_no_private_name_of_a_batch_or_view():
    for file in [*(ROOT / "training").rglob("*.py"), *(ROOT / "agents").rglob("*.py")]:
        assert not re.search(r"(batch|view|seating)\.(_|state\b)", file.read_text(encoding="utf-8")), file


def test_shared_code_names_no_game():
    shared = [
        *(ROOT / "uno_env").glob("*.py"),
        *(ROOT / "uno_env/core").glob("*.py"),
        *(ROOT / "training").rglob("*.py"),
    ]
    for file in shared:
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Compare):
                assert not re.search("'(classic|casual|flip|your_call|uno)'", ast.unparse(node)), file
