"""A user's deck and the table rules, in each part of the lab."""

import json

import pytest

import agents
import training
import uno_env
from tests.commands import TINY
from tests.training.web.visiting import Page, cards
from training.advise import advise
from training.sweep import resume, sweep
from training.tournament import tournament
from training.train import train

CARDS = [
    f"{light} {rank}/{dark} {rank}"
    for light, dark in (("red", "teal"), ("green", "pink"))
    for rank in (1, 2, 3, 4, "flip")
]
CARDS += ["wild/pink 9", "red 9/wild", "wild_draw_two/teal draw_five", "green draw_one/wild_draw_color"]
RULES = {
    "hand_size": 3,
    "reshuffle": False,
    "hide_backs": True,
    "stacking": True,
    "mixed_stacking": True,
    "wild_finish": False,
}


@pytest.fixture
def deck(tmp_path):
    (tmp_path / "deck.yaml").write_text(json.dumps(CARDS))
    return tmp_path / "deck.yaml"


def test_weights_and_records_carry_the_deck(tmp_path, deck):
    run = train(TINY | {"game": {"name": "flip", "deck": str(deck), **RULES}}, tmp_path / "run")
    entrants = [str(run.folder), "heuristic", "search(worlds=4)"]
    played = tournament(
        entrants, "flip", deck=deck, games=6, workers=2, records=True, out=tmp_path / "out", **RULES
    )
    deck.unlink()
    game = uno_env.load_game("flip", deck=CARDS, **RULES)
    assert agents.load(run.folder / "policy.safetensors").game == game
    assert [
        uno_env.replay(record).game for record in uno_env.read_records(played.folder / "records.jsonl")
    ] == [game] * 18
    agents.load(run.folder).check(uno_env.load_game(game, deck=CARDS[::-1]))
    with pytest.raises(uno_env.InputError, match="cannot play"):
        agents.load(run.folder).check(uno_env.load_game(game, deck="small"))


def test_a_sweep_does_not_pool_the_runs_of_an_edited_deck(tmp_path, deck):
    config = TINY | {"steps": 1, "game": {"name": "flip", "deck": str(deck), **RULES}}
    sweep(config, {}, seeds=1, out=tmp_path / "out")
    deck.write_text(json.dumps(CARDS[1:]))
    with pytest.raises(uno_env.InputError, match="game.deck"):
        sweep(config, {}, seeds=1, out=tmp_path / "out")
    assert resume(tmp_path / "out")["cells"]  # with the cards that it began with


def test_advice_needs_no_backs(deck):
    position = {"hands": [["red 1/?", "wild/?"], 3], "discard_pile": ["red 3/?"]}
    ranked = advise(position, deck=deck, worlds=400, **RULES)
    assert ranked[0].move.startswith("play wild") and len(ranked) == 4  # two colours, red 1 and draw


def test_the_play_page_plays_to_the_end_and_shows_no_back():
    page = Page("flip", deck=CARDS, **RULES)
    assert {card["name"] for card in cards(page.state, 1)} == {"a hidden card"}
    assert 0 <= page.advice("heuristic")["chance"] <= 1
    assert uno_env.replay(page.finish()).game == uno_env.load_game("flip", deck=CARDS, **RULES)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("classic", {"deck": "small"}),
        ("classic", {"deck": "tiny", "hand_size": 2, "reshuffle": False}),
        ("flip", {"deck": "small"}),
        ("flip", {"hide_backs": True}),
        ("classic", {"reshuffle": False, "players": 10}),
        ("classic", {"wild_finish": False}),
        ("casual", {"stacking": True, "mixed_stacking": True}),
    ],
    ids=str,
)
def test_the_heuristic_beats_random_play(name, options):
    found = training.win_rate("heuristic", "random", name, games=6000, **options)
    assert found.low > found.even_share


def test_pretrained_takes_options_that_change_nothing():
    cards = list(uno_env.load_game("classic").deck.card_names)
    agents.load("pretrained-v0").check(
        uno_env.load_game("classic", deck=cards, hide_backs=True, mixed_stacking=True)
    )
    with pytest.raises(uno_env.InputError, match="has no network"):
        agents.load("pretrained-v0").check(uno_env.load_game("flip", hide_backs=True))
