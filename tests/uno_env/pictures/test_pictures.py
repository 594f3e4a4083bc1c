import copy
import os
import re
import shutil
import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import gymnasium
import numpy as np
import pytest
from pettingzoo.test import render_test

import agents
import uno_env
from tests.commands import ENVIRONMENT
from tests.tables import GAMES, HOUSE_RULES, start, table
from uno_env.games.uno.decks import FLIP_DECK
from uno_env.games.uno.scene import LOOKS
from uno_env.pictures.arranging import Placed
from uno_env.pictures.scene import CARD_HEIGHT, CARD_WIDTH
from uno_env.replays.records import new_record

SVG = "{http://www.w3.org/2000/svg}"


def shown(picture):
    return [use.find(f"{SVG}title").text for use in ElementTree.fromstring(picture.svg()).iter(f"{SVG}use")]


def recorded(name, **options):
    env, player, moves = uno_env.env(name, **options), agents.load("random"), []
    env.reset(seed=4)
    while legal := {action: move for move, action in env.legal_moves().items()}:
        moves.append(legal[action := player.choose(env)])
        env.step(action)
    return new_record(env.game, 4, 0, 0, moves)


@pytest.mark.parametrize("name", GAMES)
def test_it_passes_pettingzoos_render_test(name):
    render_test(lambda render_mode: uno_env.env(name, render_mode=render_mode))


@pytest.mark.parametrize("name", GAMES)
def test_frames_have_one_size_and_follow_the_game(name):
    env = uno_env.env(name, players=6, render_mode="rgb_array")
    env.reset(seed=0)
    first = env.render()
    env.step(min(env.legal_moves().values()))
    assert first.shape == env.render().shape == (800, 1120, 3) and first.dtype == np.uint8
    assert (first != env.render()).any()


@pytest.mark.parametrize("name", GAMES)
def test_a_seat_sees_the_same_picture_of_games_that_look_alike(name):
    batch = uno_env.batch(name, games=8, players=3, **({} if name == "your_call" else HOUSE_RULES))
    batch.reset()
    for move in range(72):
        view = batch.view([move % 8])
        worlds = view.resample(2, seed=move)
        assert worlds.picture(0, int(view.seat[0])).svg() == view.picture().svg()
        assert worlds.picture(1, int(view.seat[0])).svg() == view.picture().svg()
        batch.step(batch.random_actions())
    assert worlds.picture(0).svg() != worlds.picture(1).svg()


def test_flip_shows_the_own_faces_and_the_others_backs():
    mine, theirs, top, next_card = (FLIP_DECK.card_names[i] for i in (0, 40, 70, 100))
    env = start("flip", {"hands": [[mine], [theirs]], "discard_pile": [top], "draw_pile": [next_card]}).env
    backs = [f"back {card.split('/')[1]}" for card in (theirs, next_card)]
    assert shown(env.picture("player_0")) == [
        *backs,
        top.split("/")[0],
        "the colour is green",
        mine.split("/")[0],
    ]
    assert {mine.replace("/", ", back "), theirs.replace("/", ", back ")} <= set(shown(env.picture()))


def test_a_challenged_hand_shows_to_the_challenger_alone():
    game = table([["wild_draw_four", "blue 4"], ["green 1"], ["green 2"]], "red 4")
    game.play("play wild_draw_four blue", "challenge")
    assert "a hidden card, known to be blue 4" in shown(game.env.picture("player_1"))
    assert "blue 4" not in game.env.picture("player_2").svg()


def test_a_seats_picture_does_not_tell_that_another_drew_a_playable_card():
    pictures = [
        table([["blue 1"], ["blue 2"], ["blue 3"]], "red 4", pile=[card])
        .play("draw")
        .env.picture("player_2")
        .svg()
        for card in ("red 9", "green 9")
    ]
    assert pictures[0] == pictures[1]


def test_ten_seats_and_thirty_cards_stay_whole_and_apart():
    cards = list(FLIP_DECK.card_names)
    hands = [cards[1:31], *(cards[31 + 8 * seat : 39 + 8 * seat] for seat in range(9))]
    drawing = start("flip", {"hands": hands, "discard_pile": cards[:1]}, players=10).env.picture().drawing()
    placed = [part for part in drawing.parts if isinstance(part, Placed)]
    assert len(placed) == 102 + 3 and drawing.height < 1.2 * drawing.width
    assert all(
        0 <= p.x <= drawing.width - CARD_WIDTH and 0 <= p.y <= drawing.height - CARD_HEIGHT for p in placed
    )
    assert all(
        abs(a.x - b.x) >= CARD_WIDTH or abs(a.y - b.y) >= CARD_HEIGHT for a, b in combinations(placed, 2)
    )


def test_every_colour_has_its_own_mark_and_ink_that_can_be_read():
    def luminance(color):
        linear = ((np.frombuffer(bytes.fromhex(color[1:]), np.uint8) / 255 + 0.055) / 1.055) ** 2.4
        return linear @ [0.2126, 0.7152, 0.0722] + 0.05

    assert len({tuple(mark) for *_, mark in LOOKS.values()}) == 8
    for paint, ink, _ in LOOKS.values():
        assert not 1 / 4.5 < luminance(paint) / luminance(ink) < 4.5


def test_things_draw_themselves_once_there_is_a_game():
    env, solo = uno_env.env("flip"), gymnasium.make("uno_env:uno/flip-v0").unwrapped
    assert env._repr_svg_() is None and solo._repr_svg_() is None
    env.reset(seed=0)
    solo.reset(seed=0)
    assert env._repr_svg_() == env.picture().svg() != env.view()._repr_svg_()
    assert solo._repr_svg_() == solo.view().picture().svg()


def test_without_a_screen_human_prints_the_table(capsys):
    env = uno_env.env("classic", render_mode="human")
    env.reset(seed=0)
    assert "Top card" in capsys.readouterr().out
    assert copy.deepcopy(env).position() == env.position()


@pytest.mark.slow
def test_with_a_screen_human_keeps_one_window():
    code = """if True:
        import uno_env
        from matplotlib import pyplot
        env = uno_env.env("flip", render_mode="human")
        env.reset(seed=0)
        env.step(min(env.legal_moves().values()))
        (number,) = pyplot.get_fignums()
        assert (pyplot.figure(number).axes[0].images[0].get_array() == env.picture().rgb_array()).all()
        env.close()
        assert not pyplot.get_fignums()
    """
    pytest.importorskip("tkinter")
    screen = [] if os.environ.get("DISPLAY") or sys.platform != "linux" else ["xvfb-run", "--auto-servernum"]
    if screen and not shutil.which(screen[0]):
        pytest.skip("needs a screen, or Xvfb")
    assert (
        subprocess.check_output([*screen, sys.executable, "-c", code], env=ENVIRONMENT | {"MPLBACKEND": ""})
        == b""
    )


@pytest.mark.parametrize("name", ["casual", "your_call"])
def test_a_record_can_be_stepped_through(name):
    record = recorded(name)
    steps = uno_env.step_through(record)
    assert len(steps) == len(record["moves"]) + 1 and "win" in steps[-1].headline
    assert steps[7].svg() == uno_env.replay(record, 7).picture().svg()
    assert (
        uno_env.step_through(record, seat=1)[7].svg() == uno_env.replay(record, 7).picture("player_1").svg()
    )
    assert steps[2:5]._repr_html_().count("<p>") == 3


def test_a_seats_steps_do_not_name_the_others_secret_moves():
    page = uno_env.step_through(recorded("your_call"), seat=1)[:16]._repr_html_()
    assert len(re.findall("<p>[^<]*Next: pick", page)) == 8


def test_names_stay_text():
    record = recorded("casual") | {"agents": ["<script>x</script>", 'a"&\x1b']}
    steps = uno_env.step_through(record)
    assert "<script>" not in steps[:2]._repr_html_()
    texts = [text.text for text in ElementTree.fromstring(steps[0].svg()).iter(f"{SVG}text")]
    assert {"seat 0: <script>x</script>", 'seat 1: a"& '} <= set(texts)
