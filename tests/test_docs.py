"""The docs' tables are current, their links lead somewhere, and their code runs."""

import json
import re
import shlex
import urllib.request

import pytest

from docs.generate import current
from tests.commands import ROOT, launch, python

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)

# Commands run as they stand, but with less work.
LESS_TRAINING = "steps=2000 workers=1 evaluation.games=4 evaluation.final_games=4"
LESS = {"training.tournament": ["--games", "8"], "training.advise": ["--worlds", "8"]} | {
    f"training.{command}": [word for setting in LESS_TRAINING.split() for word in ("--set", setting)]
    for command in ("train", "sweep", "exploit")
}
LESS["training.review"] = ["--worlds", "2"]
LESS["training.puzzles"], LESS["training.puzzles.make"] = [], ["--worlds", "256"]
LESS["training.play"] = ["--port", "0", "--no-browser"]
SET_UP = ("make ", "pip install ", "python -m venv ")
"""These make the environment that the tests themselves run in."""


@every_page
def test_the_tables_are_current(page):
    text = page.read_text(encoding="utf-8")
    assert text == current(text), "run `make docs`"


@pytest.mark.parametrize(
    "page", [*PAGES, *sorted((ROOT / "results").glob("*.md"))], ids=lambda page: page.stem
)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


@pytest.mark.slow
@every_page
def test_every_code_block_runs(page, tmp_path):
    (tmp_path / "configs").symlink_to(ROOT / "configs")
    commands, code = [], []
    for language, block in re.findall(
        r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    ):
        if file := re.match(r"# file: (\S+)", block):
            (tmp_path / file[1]).parent.mkdir(exist_ok=True)
            (tmp_path / file[1]).write_text(block, encoding="utf-8")
        elif example := re.match(r"# from: (\S+)\n", block):  # a slow test runs that file
            lines = {line.strip() for line in (ROOT / example[1]).read_text(encoding="utf-8").splitlines()}
            assert {line.strip() for line in block[example.end() :].splitlines()} <= lines
        elif language == "python":
            code.append(block)
        else:
            assert language == "bash", "a block that nothing runs"
            commands += [shlex.split(line)[1:] for line in block.splitlines() if not line.startswith(SET_UP)]
    commands = [words + less_work(words) for words in commands]
    for words in commands + [["-c", "\n".join(code)]] * bool(code):
        if words[1] == "training.play":
            assert_serves(words[2:], tmp_path)
        else:
            done = python(*words, cwd=tmp_path)
            assert done.returncode == 0, done.stderr


def less_work(words):
    return [] if {"--resume", "--exact"} & set(words) else LESS[words[1]]


def assert_serves(arguments, folder):
    with launch("play", *arguments, cwd=folder) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())
            assert address, server.stderr.read()
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                f"{address[0]}api/state"
            ) as answer:
                assert json.load(answer)["mode"]
        finally:
            server.kill()
