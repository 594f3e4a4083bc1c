"""The page in headless Chromium. SCREENSHOTS=DIR keeps a picture of each look."""

import contextlib
import os
import re
import tempfile
from pathlib import Path

import psutil

from tests.commands import launch

DESKTOP, PHONE = {"width": 1366, "height": 660}, {"width": 390, "height": 720}
SIDEWAYS, SMALL = {"width": 844, "height": 390}, {"width": 360, "height": 640}
CHOICES = "#own button, #others button, #answers button"


@contextlib.contextmanager
def served(browser, *words, screen=DESKTOP, pace="0"):
    with (
        tempfile.TemporaryDirectory() as out,
        launch("play", "--port", "0", "--seed", "1", "--out", out, *words) as process,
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
            page.stop_the_command = process.kill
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
    hidden = [selector for selector in wanted if not in_view(page, selector)]
    assert not hidden, f"{name} hides {hidden}"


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
    page.locator("#others .seat").nth(seats - 2).wait_for(state="attached")
    settled(page)


def play_out(page, move):
    for _ in range(2000):
        if settled(page) == "over":
            return
        move()
    raise AssertionError("the game never ended")
