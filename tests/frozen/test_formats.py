"""What a release has stored opens in every later one. The samples never change: a new format gets a new folder."""

import csv
import hashlib
import json
import operator
import pickle
import shutil
import subprocess
import sys
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import yaml

import agents
import uno_env
from tests.commands import ENVIRONMENT
from training import puzzles, sweep, tournament, train
from training.advise import advise
from training.puzzles.sets import SHIPPED
from training.runs.launch import load_config
from training.tournaments.entrants import Entrants
from training.tournaments.launch import load_settings

SAMPLES = Path(__file__).parent / "format_1"
FORMAT_2 = SAMPLES.with_name("format_2")
FORMAT_3 = SAMPLES.with_name("format_3")
EXPECTED = json.loads((SAMPLES / "expected.json").read_text())
EXPECTED_2 = json.loads((FORMAT_2 / "expected.json").read_text())


def holds(whole, part):
    """Later releases may add keys."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    return whole == part


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def keeps(after, before):
    """Whether all the rows are still there, and first."""
    return 0 < len(before) <= len(after) and all(map(holds, after, before))


def as_stored(config):
    """What an old release made of a file, in today's spelling."""
    config = {
        key: value for key, value in config.items() if key not in ("format", "precision", "agent_versions")
    }
    if "evaluation" in config:
        config["evaluation"] = config["evaluation"] | {
            "opponents": ["random=random-v0", "heuristic=heuristic-v0"]
        }
    return config


def test_a_short_file_of_format_1_means_what_it_did():
    config, expected = load_config(SAMPLES / "config.yaml", {"format": 1})[0], as_stored(EXPECTED["config"])
    expected["network"] |= {"kind": "symmetric"}
    assert holds(config.model_dump(mode="json"), expected)
    settings = load_settings(SAMPLES / "tournament.yaml", {})[0]
    assert holds(settings.model_dump(mode="json"), as_stored(EXPECTED["tournament"]))
    assert uno_env.load_game("your_call", deck=SAMPLES / "deck.yaml", hand_size=2).options["deck"] == [
        "10/strike",
        "double/1",
        "3/3",
    ]


def test_a_short_config_of_format_2_means_what_it_did_but_for_the_defaults_that_follow_the_run():
    expected = as_stored(EXPECTED_2["config"])
    expected["ppo"] |= {"games": 64, "rollout": 2048, "minibatch": 512, "learning_rate": 0.008}
    expected["ppo"] |= {"warmup": 4000, "lead_in": 63, "discount": 0.99, "final_entropy": 0.01}
    expected["evaluation"] |= {"every": 20_000}
    expected["network"] |= {"kind": "cards"}
    assert holds(load_config(FORMAT_2 / "config.yaml", None)[0].model_dump(mode="json"), expected)


def test_a_config_that_names_no_format_gets_todays_recipe():
    config = load_config(SAMPLES / "config.yaml", None)[0]
    assert (config.network.kind, config.ppo.optimizer, config.ppo.learning_rate) == ("cards", "soap", 3e-4)
    for said in ({}, {"format": 2}):
        assert load_config({"game": "your_call", **said}, None)[0].network.kind == "lines"


@pytest.mark.parametrize(
    ("run", "kind"), [("ppo_symmetric", "symmetric"), ("ppo_mlp", "mlp"), ("sb3", "sb3")]
)
def test_auto_in_a_config_that_the_lab_wrote_means_what_it_meant(run, kind):
    file = FORMAT_2 / "killed_runs" / run / "config.yaml"
    config, stored = load_config(file, None)[0], yaml.safe_load(file.read_text())
    assert (stored["network"]["kind"], config.network.kind) == ("auto", kind)
    assert holds(config.ppo.model_dump(), stored["ppo"])
    assert not (config.network.backs or config.network.belief)


@pytest.mark.parametrize("kind", ["lines", "mlp", "sb3"])
def test_weights_of_format_2_give_the_same_opinion_in_mid_game(kind):
    agent = agents.load(FORMAT_2 / f"{kind}.safetensors")
    env = uno_env.env(agent.game)
    env.reset(seed=0)
    for _ in range(5):
        env.step(next(iter(env.legal_moves().values())))
    probabilities, value = agent.assess(env.view())
    expected = json.loads((FORMAT_2 / "opinions_after_five_moves.json").read_text())[kind]
    assert [*probabilities[0, env.view().action_mask[0]], *value] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("samples", "kind"),
    [
        (SAMPLES, "symmetric"),
        (SAMPLES, "mlp"),
        (SAMPLES, "sb3"),
        (FORMAT_2, "symmetric"),
        (FORMAT_2, "cards"),
    ],
)
def test_weights_give_the_same_opinion(samples, kind):
    agent = agents.load(samples / f"{kind}.safetensors")
    env = uno_env.env(agent.game)
    env.reset(seed=0)
    probabilities, value = agent.assess(env.view())
    assert np.allclose(
        [*probabilities[0, env.view().action_mask[0]], *value], (EXPECTED | EXPECTED_2)[kind], atol=1e-4
    )


def test_a_run_folder_plays_and_goes_on(tmp_path):
    run = shutil.copytree(SAMPLES / "run", tmp_path / "run")
    assert agents.load(run).game == uno_env.load_game("flip")
    before = rows(run / "metrics.csv")
    result = train.resume(run, settings={"steps": 2000}, progress=False)
    assert result.summary["steps"] >= 2000 and keeps(rows(run / "metrics.csv"), before)
    assert result.metrics[len(before)]["steps"] > float(before[-1]["steps"])


def assert_ends_as_if_left_alone(run, expected):
    for found, row in zip(rows(run / "metrics.csv"), json.loads(expected.read_text()), strict=True):
        # The samples' intervals come from an older formula.
        row = {
            name: value
            for name, value in row.items()
            if not name.startswith(("win_rate_low", "win_rate_high"))
        }
        assert {name: float(found[name]) for name in row} == pytest.approx(row, rel=1e-3, abs=1e-5)


@pytest.mark.parametrize("samples", [SAMPLES, FORMAT_2], ids=lambda folder: folder.name)
def test_a_killed_run_goes_on_as_if_left_alone(tmp_path, samples):
    run = train.resume(shutil.copytree(samples / "killed_run", tmp_path / "run"), progress=False).folder
    assert_ends_as_if_left_alone(run, SAMPLES / "killed_run_left_alone.json")


@pytest.mark.parametrize("algorithm", ["ppo", "dmc", "nfsp"])
def test_each_learners_run_of_format_2_goes_on(tmp_path, algorithm):
    run = shutil.copytree(FORMAT_2 / f"{algorithm}_run", tmp_path / "run")
    before = rows(run / "metrics.csv")
    result = train.resume(run, settings={"steps": 1000}, progress=False)
    assert result.summary["steps"] >= 1000 and keeps(rows(run / "metrics.csv"), before)
    assert result.metrics[len(before)]["steps"] > float(before[-1]["steps"])


LEFT_ALONE = json.loads((FORMAT_2 / "killed_runs_left_alone.json").read_text())


@pytest.mark.parametrize("name", LEFT_ALONE)
def test_a_killed_run_of_each_algorithm_and_network_goes_on(tmp_path, capsys, name):
    run = shutil.copytree(FORMAT_2 / "killed_runs" / name, tmp_path / "run")
    result = train.resume(run, progress=False)
    found, expected = rows(run / "metrics.csv"), LEFT_ALONE[name]
    if name in ("sb3", "ppo_search_v0"):  # SB3 deals new games, and another search plays
        assert result.summary["steps"] >= 600
        found, expected = found[:3], expected[:3]
    for row, theirs in zip(found, expected, strict=True):
        assert {key: float(row[key]) for key in theirs} == pytest.approx(theirs, rel=1e-3)
    assert ("search-v0 is retired" in capsys.readouterr().out) == (name == "ppo_search_v0")
    if name == "ppo_search_v0":
        assert (
            "search-v0(base=random, worlds=2)=search-v2(base=random-v0, worlds=2)" in result.config.opponents
        )
    assert train.resume(run, settings={"steps": 800}, progress=False).summary["steps"] >= 800


def test_a_finished_run_of_format_2_is_extended_and_its_curve_goes_on(tmp_path):
    run = shutil.copytree(FORMAT_2 / "finished_run", tmp_path / "run")
    before = [row["win_rate/script=heuristic"] for row in rows(run / "metrics.csv")]
    assert list(train.resume(run, settings={"steps": 600}, progress=False).summary["win_rates"]) == ["script"]
    after = [row["win_rate/script"] for row in rows(run / "metrics.csv")]
    assert after[: len(before)] == before and after[-1] and len(after) > len(before)


def test_a_sweep_of_format_2_goes_on_with_the_recipe_that_it_began_with(tmp_path):
    folder = shutil.copytree(FORMAT_2 / "sweep", tmp_path / "sweep")
    first, second = sweep.resume(folder, progress=False)["cells"]
    stored = json.loads((FORMAT_2 / "sweep" / first["runs"][0] / "summary.json").read_text())
    assert first["win_rates"]["script"]["win_rate"] == stored["win_rates"]["script=heuristic"]["win_rate"]
    new = yaml.safe_load((folder / second["runs"][0] / "config.yaml").read_text())
    assert (new["network"]["kind"], new["ppo"]["optimizer"], new["ppo"]["entropy"]) == ("mlp", "adam", 0.05)
    assert {row["opponent"] for row in rows(folder / "curves.csv")} == {"random", "script"}


def test_a_sweep_of_format_3_keeps_its_arms_and_takes_another(tmp_path):
    folder = shutil.copytree(FORMAT_3 / "sweep", tmp_path / "sweep")
    stored, asked = (yaml.safe_load((folder / name).read_text()) for name in ("summary.json", "sweep.yaml"))
    assert sweep.resume(folder, progress=False)["arms"] == stored["arms"]
    more = sweep.sweep(
        asked["config"], seeds=1, arms={"dmc": {"algorithm": "dmc"}}, out=folder, progress=False
    )
    assert more["cells"][:-1] == stored["cells"] and more["cells"][-1]["settings"] == {"arm": "dmc"}


def test_a_run_of_format_3_keeps_its_opinion_and_its_belief_and_goes_on(tmp_path):
    run = shutil.copytree(FORMAT_3 / "stopped_run", tmp_path / "run")
    agent, env, expected = (
        agents.load(run),
        uno_env.env("flip"),
        json.loads((FORMAT_3 / "expected.json").read_text()),
    )
    env.reset(seed=0)
    for _ in range(5):
        env.step(next(iter(env.legal_moves().values())))
    probabilities, value = agent.assess(view := env.view())
    assert [*probabilities[0, view.action_mask[0]], *value] == pytest.approx(expected["opinion"], abs=1e-5)
    assert agent.belief(view)[0, 0, 0, :8] == pytest.approx(expected["odds"], rel=1e-4)
    last = train.resume(run, progress=False).metrics[-1]
    assert last["loss/value"] == pytest.approx(expected["last_loss"], rel=1e-3)


TOURNAMENTS = [
    SAMPLES / "finished_tournament",
    *sorted((FORMAT_2 / "tournaments").iterdir()),
    FORMAT_3 / "tournament",
]


@pytest.mark.parametrize("sample", TOURNAMENTS, ids=lambda folder: folder.name)
def test_a_tournament_keeps_every_game_when_it_is_extended(tmp_path, monkeypatch, sample):
    folder, played = shutil.copytree(sample, tmp_path / "league"), []
    play = Entrants.play
    monkeypatch.setattr(Entrants, "play", lambda self, *job: played.extend(job[1]) or play(self, *job))
    summary = tournament.resume(folder, add=["late=uniform"], progress=False).summary
    before, after = rows(sample / "games.csv"), rows(folder / "games.csv")
    assert keeps(after, before) and len(played) == len(after) - len(before) > 0
    assert len({game["game_id"] for game in after}) == len(after)
    if (sample / "records.jsonl").exists():
        assert keeps(*(list(uno_env.read_records(one / "records.jsonl")) for one in (folder, sample)))
    retired = [why for label, why in summary["not_loaded"].items() if label.startswith("search-v0")]
    assert len(retired) == ("search_v0" in sample.name) and all("can play no more" in why for why in retired)
    assert {game["agent"] for game in before} <= {agent["name"] for agent in summary["agents"]}


def test_a_broken_off_tournament_without_a_format_ends_as_if_left_alone(tmp_path):
    folder = shutil.copytree(FORMAT_2 / "tournaments/unnumbered_broken_off", tmp_path / "league")
    tournament.resume(folder, progress=False)
    assert rows(folder / "games.csv") == rows(FORMAT_2 / "tournaments/unnumbered_finished/games.csv")


A_LATER_RELEASE = """
import sys
from training.algorithms.ppo import BasePPO
from training.train import resume
from uno_env.core.structs import Int8, dtype_of
from uno_env.games.uno import Classic, UnoState

class Larger(UnoState):
    added: Int8  # being small, it comes before the larger fields and moves them all

Classic.dtype = dtype_of(Larger)
BasePPO.metrics = {"added": "A metric that comes first.", **BasePPO.metrics}
for run in sys.argv[1:]:
    resume(run, progress=False)
"""


@pytest.mark.slow
def test_a_killed_run_goes_on_after_a_field_and_a_metric_are_added(tmp_path):
    runs = [
        shutil.copytree(samples / "killed_run", tmp_path / samples.name) for samples in (SAMPLES, FORMAT_2)
    ]
    uncompiled = ENVIRONMENT | {"NUMBA_DISABLE_JIT": "1"}  # a new state would compile every kernel again
    subprocess.run([sys.executable, "-c", A_LATER_RELEASE, *runs], env=uncompiled, check=True)
    for run in runs:
        assert "added" in rows(run / "metrics.csv")[0]
        assert_ends_as_if_left_alone(run, SAMPLES / "killed_run_left_alone.json")


@pytest.mark.parametrize("samples", [SAMPLES, FORMAT_2], ids=lambda folder: folder.name)
@pytest.mark.parametrize("name", ["flip", "your_call"])
def test_a_batchs_state_dict_goes_on_to_the_same_games(samples, name):
    batch, checksum = uno_env.batch(name, games=3, players=3), 0
    with np.load(samples / f"batch_{name}.npz") as stored:
        batch.load_state_dict(stored)
    for _ in range(300):
        checksum = zlib.crc32(
            b"".join(array.tobytes() for array in batch.step(batch.random_actions())), checksum
        )
    checksum = zlib.crc32(batch.reset(deals=[5, 1, 0]).game_id.tobytes(), checksum)
    assert checksum == json.loads((SAMPLES / "batch_checksums.json").read_text())[name]


def test_the_action_space_in_a_saved_sb3_model_unpickles():
    assert pickle.loads((SAMPLES / "action_space.pickle").read_bytes()).n == 83


def test_a_tournament_of_format_2_is_extended_and_keeps_all_its_games(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(FORMAT_2)
    folder = shutil.copytree("tournament", tmp_path / "tournament")
    before = json.loads((folder / "summary.json").read_text())
    records = list(uno_env.read_records(folder / "records.jsonl"))
    assert all(map(uno_env.replay, records)) and any("fallbacks" in record for record in records)
    after = tournament.resume(folder, add=["uniform"], progress=False).summary
    kept = operator.itemgetter("agent", "opponent", "win_rate", "games", "truncated")
    assert capsys.readouterr().out == "" and kept(before["pairings"][0]) in map(kept, after["pairings"])
    assert keeps(rows(folder / "games.csv"), rows(FORMAT_2 / "tournament/games.csv"))
    noted = [
        next(one for one in its["agents"] if one["name"] == "noting")["notes"] for its in (before, after)
    ]
    records = uno_env.read_records(folder / "records.jsonl")
    tokens = sum(note["tokens"] for record in records for note in record.get("notes", {}).values())
    assert 0 < noted[0]["tokens"] < noted[1]["tokens"] == tokens


def test_a_broken_off_tournament_goes_on_to_the_same_games(tmp_path):
    folder = shutil.copytree(SAMPLES / "tournament", tmp_path / "tournament")
    summary = tournament.resume(folder, progress=False).summary
    assert [pairing["win_rate"] for pairing in summary["pairings"]] == EXPECTED["pairings"]
    assert keeps(rows(folder / "games.csv"), rows(SAMPLES / "tournament/games.csv"))


def test_a_sweep_goes_on(tmp_path):
    folder = shutil.copytree(SAMPLES / "sweep", tmp_path / "sweep")
    sweep.resume(folder, progress=False)
    assert {row["ppo.entropy"] for row in rows(folder / "sweep.csv")} == {"0.01", "0.05"}
    seeds = Counter(
        (row["ppo.entropy"], row["opponent"], row["nominal_steps"]) for row in rows(folder / "curves.csv")
    )
    assert set(seeds.values()) == {len(yaml.safe_load((folder / "sweep.yaml").read_text())["seeds"])}


@pytest.mark.parametrize("name", ["classic", "flip", "your_call"])
def test_a_position_comes_back_whole(name):
    file, env = SAMPLES / f"position_{name}.json", uno_env.env(name, players=3)
    env.reset(seed=0, options={"position": file})
    assert holds(env.position(), yaml.safe_load(file.read_text()) | {"format": env.position()["format"]})
    assert list(env.legal_moves()) == EXPECTED[name]


def test_a_position_with_unknown_cards_has_the_same_moves():
    ranked = advise(SAMPLES / "position_partial.yaml", "heuristic-v0", worlds=2)
    assert {move.move for move in ranked} == {"play red 5", "draw"}


def test_records_lead_to_their_results():
    records = list(uno_env.read_records(SAMPLES / "records.jsonl"))
    scores = [uno_env.replay(record).position()["scores"] for record in records]
    assert len(records) == 3 and scores == [record["result"]["scores"] for record in records]


def test_stored_answers_to_puzzles_are_not_asked_for_again(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FORMAT_3 / "puzzles", tmp_path / "puzzles"))
    before = (answers := Path("answered/answers.jsonl")).read_text()
    scores = [
        puzzles.score(name, puzzles="small.json", out="answered") for name in ("heuristic", "last.py:choose")
    ]
    assert [score.regret for score in scores] == pytest.approx([1.475, 10.71], abs=0.005)
    assert answers.read_text() == before and len(puzzles.rows(puzzles="small.json")) == 2


@pytest.mark.parametrize(
    ("name", "digest"), [("classic-puzzles-v0", "021ae57d87f6f1b1"), ("flip-puzzles-v0", "74dfcfff03e449aa")]
)
def test_a_shipped_set_of_puzzles_never_changes(name, digest):
    assert hashlib.sha256((SHIPPED / f"{name}.json").read_text().encode()).hexdigest().startswith(digest)
