"""Whole games on the page, in headless Chromium. SCREENSHOTS=DIR keeps a picture of each."""

import contextlib
import json
import os
import re
import shutil
from pathlib import Path

import psutil
import pytest

import uno_env
from tests.commands import TINY, assert_refused, launch, run
from tests.tables import HOUSE_RULES
from training.tournament import tournament

pytestmark = pytest.mark.slow

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
CHOICES = "#own [data-moves], #others [data-moves], #moves [data-moves]"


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
    return page.wait_for_selector("body:not([data-mode=busy])").get_attribute("data-mode")


def log(page):
    return page.locator("#log li").all_text_contents()[::-1]


def says(page, words, where="#headline"):
    page.locator(where, has_text=words).wait_for()


def look(page, name):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)


def play_out(page, move, name):
    for count in range(2000):
        if settled(page) == "over":
            return
        if count == (14 if "your_call" in name else 4):
            page.click("#ask")
            says(page, "chance of winning", "#advice")
            look(page, name)
        move()
    raise AssertionError("the game never ended")


HOUSE = [word for key, value in HOUSE_RULES.items() for word in ("--set", f"{key}={value}")]
TABLES = {
    "classic": (DESKTOP, []),
    "flip": (DESKTOP, ["--game", "flip", "--set", "players=4"]),
    "your_call": (DESKTOP, ["--game", "your_call", "--seat", "1"]),
    "casual_phone": (PHONE, ["--game", "casual", "--set", "hand_size=30", "random"]),
    "flip_ten_phone": (PHONE, ["--game", "flip", "--set", "players=10", "--set", "teams=true", *HOUSE]),
    "your_call_phone": (PHONE, ["--game", "your_call", "heuristic", "random"]),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_whole_game_by_clicks_is_saved_and_replayed(browser, name, tmp_path):
    screen, words = TABLES[name]
    with served(browser, *words, screen=screen) as page:
        play_out(page, page.locator(CHOICES).first.click, name)
        told = log(page)
        with page.expect_download() as download:
            page.click("#save")
        download.value.save_as(tmp_path / "game.jsonl")
        (record,) = uno_env.read_records(tmp_path / "game.jsonl")
        assert [event["text"] for event in uno_env.replay(record).view().events()] == told

        page.click("#replay")
        says(page, f"Move 0 of {len(record['moves'])}.")
        page.keyboard.press("ArrowRight")
        says(page, "Move 1 of")
        assert not page.locator(".seat .blank").count()
        look(page, f"{name}_replay")
        page.click("#leave")
        page.click("#again")
        page.wait_for_selector("body[data-mode=choosing]")


def test_a_whole_game_by_keyboard_against_a_fresh_run(browser, tmp_path):
    from training.train import train

    def by_arrow_and_enter():
        page.keyboard.press("ArrowRight")
        page.keyboard.press("Enter")

    train(TINY, tmp_path / "run", progress=False)
    with served(browser, tmp_path / "run") as page:
        assert page.text_content("#game") == "casual-v0"
        play_out(page, by_arrow_and_enter, "fresh_run")
        page.click("#again")
        page.wait_for_selector("body[data-mode=choosing]")
        play_out(page, lambda: page.keyboard.press("1"), "fresh_run")
        assert log(page)[-1].endswith(("goes out", "has to draw 2", "has to draw 4"))


def test_a_reload_keeps_the_game_and_no_move_is_played_twice(browser):
    def draws(tab):
        return sum(line.startswith("seat 0 draws") for line in log(tab))

    with served(browser, "random") as page:
        old_tab = page.context.new_page()
        old_tab.goto(page.url)
        settled(old_tab)
        page.locator("#middle [data-moves]").dblclick(delay=150)
        settled(page)
        before = log(page), page.inner_html("#table")
        old_tab.keyboard.press("d")
        says(old_tab, "had moved on", "#problem")
        page.reload()
        settled(page), settled(old_tab)
        assert (log(page), page.inner_html("#table")) == before and draws(page) == draws(old_tab) == 1


def test_the_others_moves_come_one_by_one(browser):
    with served(browser, "--set", "players=5", "random", pace="300") as page:
        page.evaluate(
            "window.seen = []; const log = document.getElementById('log');"
            "new MutationObserver(() => seen.push(log.children.length)).observe(log, {childList: true})"
        )
        for _ in range(2):
            page.locator(CHOICES).last.click()
            settled(page)
        seen = page.evaluate("seen")
        assert len(set(seen)) >= 4 and seen == sorted(seen)


def test_a_tournaments_records_open_and_their_names_stay_text(browser, tmp_path):
    from training.tournament import tournament

    name = "<b>bold</b>"
    tournament(
        {name: "heuristic", "other": "random"}, "flip", games=4, records=True, out=tmp_path, seed=2**60 + 1
    )
    records = list(uno_env.read_records(tmp_path / "records.jsonl"))
    with served(browser, "--records", tmp_path, "random") as page:
        says(page, f"Move 0 of {len(records[0]['moves'])}.")
        page.fill("#number", "4")
        page.press("#number", "Enter")
        says(page, f"Move 0 of {len(records[3]['moves'])}.")
        assert name in page.text_content("#table") and not page.locator("#table b").count()

        (tmp_path / "two.jsonl").write_text(f"{json.dumps(records[1])}\r\nnonsense\r\n", encoding="utf-16")
        page.set_input_files("#file", tmp_path / "two.jsonl")
        says(page, "of 2", "#count")
        page.fill("#number", "2")
        page.press("#number", "Enter")
        says(page, "Record 2: not JSON", "#problem")
        assert_refused(
            run("play", "random", "--port", page.url.split(":")[2].strip("/")), "choose another --port"
        )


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
