"""Whole games on the page, in headless Chromium. SCREENSHOTS=DIR keeps a picture of each."""

import contextlib
import json
import os
import re
import shutil
from itertools import product
from pathlib import Path
from urllib.parse import urlparse

import psutil
import pytest

import uno_env
from tests.commands import TINY, assert_refused, launch, run
from tests.tables import HOUSE_RULES
from training.tournament import tournament

pytestmark = pytest.mark.slow

DESKTOP, PHONE = {"width": 1366, "height": 660}, {"width": 390, "height": 720}
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
CHOICES = "#own button, #others button, #answers button"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=QUIET)


@contextlib.contextmanager
def served(browser, *words, screen=DESKTOP, pace="0"):
    with (
        launch("play", "--port", "0", "--seed", "1", *words) as process,
        browser.new_context(viewport=screen) as context,
    ):
        try:
            address = re.search(r"http://\S+", process.stdout.readline())[0]
            assert {link.laddr.ip for link in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}
            problems = []
            context.on("weberror", lambda error: problems.append(error.error))
            context.on(
                "request", lambda sent: sent.url.startswith((address, "blob:")) or problems.append(sent.url)
            )
            context.add_init_script(f"if (location.host) localStorage.setItem('pace', '{pace}')")
            page = context.new_page()
            page.goto(address)
            settled(page)
            yield page
            assert not problems
        finally:
            process.kill()


def settled(page):
    """The game's mode, once it is the person's turn to do something."""
    ready = "body:not([data-mode=busy], [data-mode=waiting]), body:not([data-view=game])"
    return page.wait_for_selector(ready).get_attribute("data-mode")


def log(page):
    return page.locator("#log li").all_text_contents()[::-1]


def says(page, words, where="#question"):
    page.locator(where, has_text=words).wait_for()


def in_view(page, selector):
    """Whether the middle of each such element is on the screen, and under nothing else."""
    return page.locator(selector).evaluate_all(
        "all => all.length > 0 && all.every(one => { const box = one.getBoundingClientRect();"
        "return one.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)) })"
    )


def look(page, name, *wanted):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"))
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert [selector for selector in wanted if not in_view(page, selector)] == []


def deal(page, game, seats, opponent="heuristic"):
    if not page.is_visible("#setup"):
        page.click("#new")
    page.select_option("#game", game)
    page.fill("#seats", "2")
    page.select_option("#opponents select", label=opponent)
    page.fill("#seats", str(seats))
    page.click("#deal")
    page.wait_for_selector("#setup", state="hidden")
    page.wait_for_selector("body[data-view=game]")
    page.locator("#others .seat").nth(seats - 2).wait_for()
    settled(page)


def play_out(page, move):
    for _ in range(2000):
        if settled(page) == "over":
            return
        move()
    raise AssertionError("the game never ended")


def test_the_hand_the_question_and_the_advice_are_in_view_at_every_table(browser):
    at_hand = "#question", "#own .card", "#middle .card"
    with served(browser) as page:
        look(page, "setup", "#deal")
        for game, seats in product(("classic", "casual", "flip", "your_call"), (2, 4, 10)):
            deal(page, game, seats := min(seats, 6) if game == "your_call" else seats)
            for moves in (3, 9) if game == "your_call" else (2,):
                for _ in range(moves):
                    page.locator(CHOICES).first.click()
                    settled(page)
                page.keyboard.press("Escape")
                page.select_option("#adviser", label="heuristic")
                page.click("#ask")
                says(page, "chance of winning", "#advice")
                for name, screen in (("laptop", DESKTOP), ("phone", PHONE)):
                    page.set_viewport_size(screen)
                    look(
                        page,
                        f"{game}_{seats}_{moves}_{name}",
                        *at_hand,
                        "#advice p",
                        "#own button, #answers button",
                    )
                assert page.locator(".advised").count()


HOUSE = [word for key, value in HOUSE_RULES.items() for word in ("--set", f"{key}={value}")]
TABLES = {
    "match": (DESKTOP, ["--set", "target_score=60", "--set", "hand_size=4", "random"]),
    "your_call": (PHONE, ["--game", "your_call", "--seat", "1", "--set", "rounds=2", "--set", "hand_size=4"]),
    "flip_ten": (
        PHONE,
        ["--game", "flip", "--set", "players=10", "--set", "hand_size=2", *HOUSE, "heuristic"],
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_whole_game_by_clicks_is_saved_and_replayed(browser, name, tmp_path):
    screen, words = TABLES[name]
    with served(browser, *words, screen=screen) as page:
        play_out(page, page.locator(CHOICES).first.click)
        look(page, f"{name}_end", "#question", "#answers button")
        told, end, own = log(page), page.text_content("#question"), page.text_content("#own h2")
        with page.expect_download() as download:
            page.click("text=Save the record")
        download.value.save_as(file := tmp_path / download.value.suggested_filename)
        (record,) = uno_env.read_records(file)
        assert "you" in file.name and uno_env.replay(record).infos["player_0"]

        page.click("text=Replay with hands open")
        says(page, f"0 of {len(record['moves'])} moves", "#help")
        place = page.locator("#forward").bounding_box()
        for step in range(1, 9):
            page.keyboard.press("ArrowRight")
            says(page, re.compile(f"^{step} of"), "#help")
            assert page.locator("#forward").bounding_box() == place
        says(page, re.compile("Cost of the move|no choice"), "#cost")
        page.wait_for_selector("#curve[points*=' ']", state="attached")
        assert not page.locator(".seat .blank").count()
        look(page, f"{name}_replay", "#forward", "#chart", "#question")
        page.locator("#step").press("End")
        says(page, end)
        assert (log(page), page.text_content("#own h2")) == (told, own)

        page.click("#to-game")
        page.wait_for_selector("body[data-view=game] #answers >> text=Play again")
        page.evaluate("document.activeElement.blur()")
        with page.expect_response("**/api/new") as dealt:
            page.keyboard.press("Enter")
        assert dealt.value.ok


def test_a_whole_game_by_keyboard_against_a_fresh_run(browser, tmp_path):
    from training.train import train

    def by_arrow_and_enter():
        page.keyboard.press("ArrowRight")
        page.keyboard.press("Enter")

    train(TINY, tmp_path / "run", progress=False)
    with served(browser, tmp_path / "run") as page:
        assert page.text_content("#title") == "Casual UNO"
        play_out(page, by_arrow_and_enter)
        page.keyboard.press("Enter")
        page.wait_for_selector("body[data-mode=choosing]")
        page.focus("#pace")
        play_out(page, lambda: page.keyboard.press("1"))
        assert re.search("wins?.$", log(page)[-1])


def test_a_wild_asks_for_a_colour_and_d_then_does_nothing(browser):
    with served(browser, "--set", "hand_size=30", "random", screen=PHONE) as page:
        before = log(page)
        page.click("#own button[title^=wild]")
        page.keyboard.press("d")
        look(page, "colours", "#question", "#answers button")
        paints = page.locator("#answers button").evaluate_all("all => all.map(one => one.style.background)")
        assert len(set(paints)) == 5 and (settled(page), log(page)) == ("choosing", before)
        page.keyboard.press("Escape")
        says(page, "Your turn")


def test_a_reload_keeps_the_game_and_no_move_is_played_twice(browser):
    def draws(tab):
        return sum(line.startswith("You draw") for line in log(tab))

    with served(browser, "random") as page:
        old_tab = page.context.new_page()
        old_tab.goto(page.url)
        settled(old_tab)
        page.locator("#middle button").dblclick(delay=150)
        settled(page)
        before = log(page), page.inner_html("#table")
        old_tab.keyboard.press("d")
        says(old_tab, "had moved on", "#problem")
        page.reload()
        settled(page), settled(old_tab)
        assert (log(page), page.inner_html("#table")) == before and draws(page) == draws(old_tab) == 1


def test_the_others_think_and_move_one_by_one(browser):
    with served(browser, "--set", "players=5", "random", pace="300") as page:
        page.evaluate(
            "window.seen = []; const question = document.getElementById('question');"
            "new MutationObserver(() => seen.push(question.textContent)).observe(question, {childList: true})"
        )
        for _ in range(3):
            page.locator(CHOICES).first.click()
            settled(page)
        assert len({text for text in page.evaluate("seen") if text.endswith("is thinking…")}) >= 3


def test_a_tournaments_records_are_listed_and_filtered_and_their_names_stay_text(browser, tmp_path):
    name, other = (f"<b>a label that is all the same but for {end}</b>" for end in "AB")
    entrants = {name: "heuristic", other: "random"}
    tournament(entrants, "flip", games=120, records=True, out=tmp_path, seed=2**60 + 1, progress=False)
    records = list(uno_env.read_records(tmp_path / "records.jsonl"))
    lost = [one for one in records if one["agents"][one["result"]["winners"][0]] != name]
    with served(browser, "--records", tmp_path, screen=PHONE) as page:
        says(page, "120 of 120 games", "#count")
        assert not page.is_visible("#to-game")
        page.select_option("[name=player]", name)
        page.select_option("[name=outcome]", "lost")
        says(page, f"{len(lost)} of 120", "#count")
        look(page, "list")
        page.locator("#games a").last.click()
        says(page, f"0 of {len(lost[-1]['moves'])} moves", "#help")
        page.click("#forward")
        says(page, re.compile("^1 of"), "#help")
        page.reload()
        says(page, f"1 of {len(lost[-1]['moves'])} moves", "#help")
        assert name in page.text_content("#table") and other in page.text_content("#table")
        assert not page.locator("#table b").count()
        page.keyboard.press("Escape")
        says(page, f"{len(lost)} of 120", "#count")

        (tmp_path / "two.jsonl").write_text(f"nonsense\r\n{json.dumps(records[1])}\r\n", encoding="utf-16")
        page.set_input_files("#file", tmp_path / "two.jsonl")
        says(page, "Line 1 is left out: not JSON", "#damage")
        says(page, "1 of 1 games", "#count")
        assert_refused(run("play", "--port", str(urlparse(page.url).port)), "choose another --port")


def test_the_notebooks_slider_steps_through_a_record(browser):
    record = {"game": "your_call", "seed": 0, "moves": ["pick 3/3", "pick 4/2"]}
    page = browser.new_page()
    page.set_content(uno_env.step_through(record)._repr_html_())
    for button, moves in (("next", 1), ("next", 2), ("next", 2), ("back", 1)):
        page.click(f"button:text('{button}')")
        assert page.locator("p:visible").text_content().startswith(f"After {moves} move")


def test_a_tournaments_report_can_be_read_on_a_phone(browser, tmp_path):
    agents = ["heuristic", f"{'long_name_' * 6}=random", *(f"student {n}=random" for n in range(8))]
    tournament(agents, games=10, out=tmp_path, progress=False)
    with browser.new_context(viewport=PHONE) as context:
        page = context.new_page()
        page.goto((tmp_path / "report.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        assert page.locator("section").first.evaluate("board => board.scrollWidth <= board.clientWidth")
        assert not page.locator("body [title]").count()
        page.locator("section").nth(1).evaluate("matrix => matrix.scrollLeft = 10000")
        name, cell = (
            page.locator(f".matrix tbody tr >> nth=0 >> {part}").bounding_box()
            for part in (".name", "td >> nth=-1")
        )
        assert 0 <= name["x"] < name["x"] + name["width"] <= cell["x"] <= PHONE["width"] - cell["width"]
