"""Every assignment at one address, and held work settled in a real browser."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from support.classroom import Classroom
from support.commands import eventually


@pytest.fixture
def room(tmp_path, monkeypatch):
    room = Classroom(tmp_path / "course", monkeypatch)
    room.write({"course.toml": 'title = "Spring"\nroster = "roster.csv"\nslip_days = 2\n'})
    room.write({"roster.csv": "name,login\nSam Lee,slee\nSam Lee,slee2\nZoë Fox,zfox\n"})
    room.grade({"sam lee.ipynb": 60, "zfox.ipynb": 10, "<i>guest.ipynb": 5})
    room.grade({"zfox.ipynb": 20}, under="late")
    return room


def assert_accessible(page):
    violations = Axe().run(page).response["violations"]
    assert [each["id"] for each in violations if each["impact"] in ("serious", "critical")] == []


def test_held_work_is_settled_from_the_page_that_lists_every_assignment(room, serve, new_page):
    server = serve(room.folder / "results")
    page = new_page(server.address)
    assert_accessible(page)
    page.get_by_text("3 held").click()
    assert_accessible(page)
    page.get_by_role("button", name="It is Sam Lee (slee2)'s").click()
    expect(page.get_by_text("2 cases to settle")).to_be_visible()
    page.locator("li", has_text="late/zfox.ipynb").get_by_role("button", name="Count this one").click()
    page.locator("section", has_text="<i>guest").get_by_role("button", name="Set aside").click()
    expect(page.get_by_text("Nothing to settle")).to_be_visible()
    eventually(lambda: room.totals() == {"slee": "missing", "slee2": "60", "zfox": "20"})

    room.assignment("trées")
    room.grade({"zfox.ipynb": 90}, name="trées", under="second")
    page.get_by_text("All assignments").click()
    page.get_by_text("Trées").click()
    page.get_by_label("Find by name or id").fill("fox zoe")
    page.keyboard.press("Enter")
    expect(page.locator("#students a")).to_have_count(1)

    page.goto(f"{server.root}/-/term.html")
    page.get_by_role("link", name="90", exact=True).click()
    expect(page.get_by_text("You have 2 slip days left.")).to_be_visible()
    assert page.request.get(f"{server.root}/-/stats/gradebook.sqlite").status == 404
    assert new_page(f"{server.root}/stats/").get_by_text("with its token").is_visible()
    assert_accessible(new_page((room.folder / "results/term.html").as_uri()))
