"""What a bare built-in name means in a folder, once a later version of that agent has come."""

import shutil

import pytest

import agents
from agents import built_in
from tests.commands import ROOT, TINY
from training import sweep, tournament, train
from uno_env.inputs.documents import read_document, write_document

SAMPLES = ROOT / "tests/frozen/format_1"


@pytest.fixture
def release(monkeypatch):
    def release(version):
        monkeypatch.setitem(built_in.BUILT_IN, version, "agents.baselines:Uniform")
        monkeypatch.setitem(built_in.NEWEST, version.rpartition("-")[0], version)

    return release


def version_in(summary):
    return summary["win_rates"]["random"]["version"]


def test_a_run_keeps_the_version_that_it_began_with(tmp_path, release):
    release("random-v1")
    assert version_in(train.train(TINY | {"steps": 1}, tmp_path, progress=False).summary) == "random-v1"
    assert read_document(tmp_path / "config.yaml").data["agent_versions"]["random"] == "random-v1"
    release("random-v2")
    assert version_in(train.resume(tmp_path, progress=False).summary) == "random-v1"


def test_in_the_first_releases_runs_and_sweeps_it_is_v0(tmp_path, release):
    release("random-v1")
    run, grid = (shutil.copytree(SAMPLES / name, tmp_path / name) for name in ("killed_run", "sweep"))
    assert version_in(train.resume(run, progress=False).summary) == "random-v0"
    sweep.resume(grid, progress=False)
    assert [version_in(read_document(file).data) for file in grid.glob("*/summary.json")] == ["random-v0"] * 2


@pytest.mark.parametrize("by_the_same_command", [False, True])
def test_in_the_first_releases_tournaments_it_is_v0(tmp_path, release, by_the_same_command):
    release("random-v1")
    settings = {"game": "casual", "agents": ["heuristic", "random"], "games": 2}
    write_document(tmp_path / "tournament.yaml", settings)
    if by_the_same_command:
        summary = tournament.tournament(**settings, out=tmp_path, progress=False).summary
    else:
        summary = tournament.resume(tmp_path, progress=False).summary
    assert {agent["version"] for agent in summary["agents"]} == {"heuristic-v0", "random-v0"}
    fresh = tournament.tournament(**settings, out=tmp_path / "new", progress=False).summary
    assert fresh["settings"]["agent_versions"]["random"] == "random-v1"


def test_a_version_of_another_agent_is_refused():
    with pytest.raises(ValueError, match="agent_versions.random: 'uniform-v0' is no version of it"):
        train.train(TINY, settings={"agent_versions.random": "uniform-v0"})


def test_inside_search_v0_it_is_v0(release):
    release("heuristic-v1")
    assert [agents.load(name).base.version for name in ("search-v0", "search-v0(base=heuristic-v1)")] == [
        "heuristic-v0",
        "heuristic-v1",
    ]
