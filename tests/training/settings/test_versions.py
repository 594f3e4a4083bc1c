"""What a bare built-in name means in a folder, once a later version of that agent has come."""

import shutil

import pytest

from agents import names
from tests.commands import ROOT, TINY
from training import sweep, tournament, train
from uno_env.inputs.documents import read_document

FROZEN = ROOT / "tests/frozen"


@pytest.fixture
def release(monkeypatch):
    def release(version):
        monkeypatch.setitem(names.BUILT_IN, version, "agents.scripted.chance:Uniform")
        monkeypatch.setitem(names.NEWEST, version.rpartition("-")[0], version)

    return release


def version_in(summary):
    return summary["win_rates"]["random"]["version"]


def test_a_run_keeps_the_version_that_it_began_with(tmp_path, release):
    release("random-v1")
    assert version_in(train.train(TINY | {"steps": 1}, tmp_path, progress=False).summary) == "random-v1"
    stored = read_document(tmp_path / "config.yaml").data
    assert stored["evaluation"]["opponents"] == ["random=random-v1", "heuristic=heuristic-v0"]
    assert (stored["network"]["kind"], stored["precision"]) == ("cards", "float32")
    release("random-v2")
    assert version_in(train.resume(tmp_path, progress=False).summary) == "random-v1"


def test_so_does_a_sweep_for_a_run_that_is_trained_again(tmp_path, release):
    sweep.sweep(TINY | {"steps": 1}, seeds=1, out=tmp_path, progress=False)
    (run,) = (file.parent for file in tmp_path.glob("*/summary.json"))
    shutil.rmtree(run)
    release("random-v1")
    sweep.resume(tmp_path, progress=False)
    assert version_in(read_document(run / "summary.json").data) == "random-v0"


def test_so_does_a_tournament(tmp_path, release):
    tournament.tournament(["heuristic"], "casual", against=["random"], games=2, out=tmp_path, progress=False)
    release("random-v1")
    summary = tournament.resume(tmp_path, add=["new=random"], progress=False).summary
    versions = {agent["name"]: agent["version"] for agent in summary["agents"]}
    assert versions == {"heuristic": "heuristic-v0", "random": "random-v0", "new": "random-v1"}


def test_in_folders_of_format_1_it_is_v0(tmp_path, release):
    release("random-v1")
    run, grid, league = (
        shutil.copytree(FROZEN / "format_1" / name, tmp_path / name)
        for name in ("killed_run", "sweep", "truncated_tournament")
    )
    assert version_in(train.resume(run, progress=False).summary) == "random-v0"
    sweep.resume(grid, progress=False)
    assert [version_in(read_document(file).data) for file in grid.glob("*/summary.json")] == ["random-v0"] * 2
    summary = tournament.resume(league, progress=False).summary
    assert {agent["version"] for agent in summary["agents"]} == {"heuristic-v0", "random-v0"}


def test_a_version_of_another_agent_is_refused():
    with pytest.raises(ValueError, match="agent_versions.random: 'uniform-v0' is no version of it"):
        train.train(TINY, settings={"agent_versions.random": "uniform-v0"})
