"""Lists of records, replays and reports, in a browser."""

import json
import re
from urllib.parse import urlparse

import pytest

import uno_env
from tests.commands import assert_refused, run
from tests.training.web.browsing import (
    PHONE,
    in_view,
    look,
    says,
    served,
)
from training.tournament import tournament

pytestmark = pytest.mark.slow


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
        says(page, "damaged, at line 1: not JSON", "#games")
        assert page.locator("#games a").all_text_contents() == ["2. UNO Flip"]
        assert_refused(
            run("play", "--out", tmp_path, "--port", str(urlparse(page.url).port)), "choose another --port"
        )


def test_the_place_in_a_list_and_the_charted_seat_are_kept(browser, tmp_path):
    tournament(["heuristic", "random"], "casual", games=240, records=True, out=tmp_path, progress=False)
    records = list(uno_env.read_records(tmp_path / "records.jsonl"))
    with served(browser, "--records", tmp_path) as page:
        page.select_option("[name=player]", "random")
        page.wait_for_url("**player=random*")
        for _ in range(2):
            page.click("#more")
        page.click("#row-231")
        says(page, "random", "#own h2")
        assert page.input_value("#charted") == str(records[230]["agents"].index("random"))
        page.select_option("#charted", label="heuristic")
        says(page, "heuristic", "#own h2")
        page.reload()
        says(page, "heuristic", "#own h2")
        page.go_back()
        page.wait_for_selector("#row-231:focus")
        assert in_view(page, "#row-231")
        page.goto(f"{page.url.partition('#')[0]}#shelf=0&game=9")
        says(page, "has no game 9", "#problem")
        assert page.is_visible("#filters")


def test_a_replay_marks_its_costly_moves_and_no_step_waits_for_them(browser, tmp_path):
    tournament(["pretrained", "random"], "classic", games=2, records=True, out=tmp_path, progress=False)
    with served(browser, "--records", tmp_path, screen=PHONE) as page:
        held = []
        page.route("**/cost", lambda route: held.append(route))
        page.select_option("[name=player]", "random")
        page.wait_for_url("**player=random*")
        page.click("#row-1")
        says(page, "Looking for costly moves", "#verdict")
        for step in (1, 2, 3):
            page.click("#forward")
            says(page, re.compile(f"^{step} of"), "#help")
        assert len(held) == 1
        page.unroute("**/cost")
        says(page, re.compile("choices (was|were) costly"), "#verdict")
        page.click("#next-costly")
        says(page, re.compile(r"was better, by about \d+ points"), "#cost")
        look(page, "costly", "#chart", "#next-costly")
        assert page.get_attribute("#cursor", "d") in page.get_attribute("#marks", "d")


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
