"""Whole games on the page, in a browser."""

import re
from itertools import product
from urllib.parse import urlparse

import pytest

import uno_env
from tests.commands import TINY, launch
from tests.tables import HOUSE_RULES
from tests.training.web.browsing import (
    CHOICES,
    DESKTOP,
    PHONE,
    SIDEWAYS,
    SMALL,
    deal,
    in_view,
    log,
    look,
    play_out,
    says,
    served,
    settled,
)

pytestmark = pytest.mark.slow


def test_the_hand_the_question_and_the_advice_are_in_view_at_every_table(browser):
    at_hand = "#question", "#own .card", "#middle .card"
    with served(browser) as page:
        page.wait_for_selector("#setup")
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
                for name, screen in (("laptop", DESKTOP), ("phone", PHONE), ("sideways", SIDEWAYS)):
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
        says(page, re.compile("better|no choice"), "#cost")
        page.wait_for_selector("#curve[points*=' ']", state="attached")
        assert not page.locator(".seat .blank").count()
        for way, size in (("_sideways", SIDEWAYS), ("", screen)):
            page.set_viewport_size(size)
            look(page, f"{name}_replay{way}", "#forward", "#chart", "#question")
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


def test_a_double_click_on_the_last_call_stops_at_the_final_scores(browser):
    words = "--game", "your_call", "--set", "rounds=1", "--set", "hand_size=2", "random", "random"
    with served(browser, *words, screen=PHONE) as page:
        play_out(page, page.locator(CHOICES).first.click)
        page.locator("text=Replay with hands open").dispatch_event("click", {"detail": 2})
        look(page, "scores", "#scores tbody tr", "#answers button")
        totals = list(map(int, page.locator("#scores td:last-child").all_text_contents()))
        assert (
            page.get_attribute("body", "data-view") == "game"
            and totals[0] == max(totals)
            and len(totals) == 3
        )


def test_every_quick_tap_of_a_series_counts(browser):
    with served(browser, "--game", "your_call", "random", screen=PHONE) as page:
        box = page.locator("#own button").first.bounding_box()
        page.mouse.move(box["x"] + 10, box["y"] + 10)
        for tap in range(1, 6):  # in one place, which the browser counts as one long double click
            page.mouse.down(click_count=tap), page.mouse.up(click_count=tap)
            says(page, f"{tap} of")
        page.locator("#answers button").evaluate("back => [1, 2, 3].forEach(() => back.click())")
        says(page, "2 of")


def test_after_a_restart_the_page_offers_a_new_game_and_lists_the_old_ones(browser, tmp_path):
    words = "--out", tmp_path, "--game", "casual", "--set", "hand_size=2", "random"
    with served(browser, *words) as page:
        play_out(page, page.locator(CHOICES).first.click)
        page.click("text=Play again")
        page.wait_for_selector("body[data-mode=choosing]")
        page.stop_the_command()
        page.locator(CHOICES).first.click()
        says(page, "keeps trying", "#problem")
        with launch("play", "--port", urlparse(page.url).port, "--out", tmp_path):
            says(page, "started again", "#refusal")
            says(page, "1 of 1 games", "#count")
            deal(page, "classic", 2)


def test_the_agents_go_on_once_the_connection_is_back(browser):
    with served(browser, "--set", "players=6", "random", pace="300") as page:
        while page.get_attribute("body", "data-mode") != "waiting":
            page.locator(CHOICES).first.click()
            page.wait_for_selector("body:not([data-mode=busy])")
        page.route("**/api/*", lambda route: route.abort())
        says(page, "keeps trying", "#problem")
        page.unroute("**/api/*")
        assert settled(page) == "choosing" and not page.is_visible("#problem")


def test_the_form_offers_what_can_work_and_keeps_what_was_entered(browser):
    def offered(selector):
        return page.locator(f"{selector} option").all_text_contents()

    with served(browser, screen={"width": 1280, "height": 800}) as page:
        page.select_option("#opponents select", label="rlcard")
        page.fill("#seats", "10")
        page.click("summary")
        while page.evaluate("document.activeElement.id") != "deal":
            page.keyboard.press("Tab")
            assert in_view(page, ":focus")
        page.check("[name=stacking]")
        page.select_option("#game", "your_call")
        page.wait_for_selector("[name=rounds]")
        assert page.input_value("#seats") == "6" and "rlcard" not in offered("#opponents")
        page.select_option("#game", "flip")
        page.wait_for_selector("[name=hide_backs]")
        assert page.is_checked("[name=stacking]") and "tiny" not in offered("[name=deck]")
        page.click("#deal")
        page.locator("#others .seat").nth(8).wait_for()
        deal(page, "casual", 2)  # while the nine others move
        page.click("#show-rules")
        page.keyboard.press("Escape")
        page.keyboard.press("Enter")
        assert not page.is_visible("#rules") and not page.is_visible("#problem")


def test_a_phone_shows_the_swap_among_ten_seats_and_closes_its_log(browser):
    words = "--set", "players=10", "--set", "seven_zero=true", "--set", "hand_size=7", "random"
    with served(browser, *words, screen=SMALL) as page:
        while "Whose hand" not in page.text_content("#question"):
            sevens = page.locator("#own button[title$=' 7']")
            (sevens if sevens.count() else page.locator(CHOICES)).first.click()
            settled(page)
        for name, screen in (("small", SMALL), ("sideways", SIDEWAYS)):
            page.set_viewport_size(screen)
            look(page, f"swap_{name}", "#question", "#answers button", "#own .card")
        page.click("#show-log")
        look(page, "log", "#close-log")
        page.click("#close-log")
        assert not page.is_visible("#log")
        page.click("#show-log")
        deal(page, "classic", 2)
        assert not page.is_visible("#log")
