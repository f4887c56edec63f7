"""One student's page, in real Chromium."""

import pytest
from playwright.sync_api import expect
from support.marking import CODE, answered, hand_in, settle


@pytest.fixture
def page(book, serve, new_page):
    hand_in(book, "ada", answered("Because"))
    page = new_page(serve(book.folder).address)
    page.get_by_role("link", name="Student 1").click()
    page.wait_for_load_state()
    return page


def report_of(page):
    report = page.context.new_page()
    report.goto(f"{page.url}/report")
    return report


def test_a_comment_on_a_line_stands_beside_that_line_in_the_report(book, page):
    page.locator("#cell-2 .line").nth(2).click(position={"x": 10, "y": 8})
    page.keyboard.type("This adds, and should `multiply`\n")
    expect(page.locator("#cell-2 .commented")).to_have_text("y = x + 2")
    beside = "#question-code .line[data-line='3'] + .remark"
    expect(report_of(page).locator(beside)).to_contain_text("This adds, and should multiply")

    hand_in(book, "ada", answered("Now better"), score=10)
    expect(report_of(page).locator(".line[data-line='3'] + .remark")).to_contain_text("This adds")
    hand_in(book, "ada", answered("Because", code=CODE.replace("+", "*")))
    changed = report_of(page).locator(".listing", has_text="has changed since")
    expect(changed.locator(".line")).to_have_text("y = x + 2")

    page.reload()
    page.get_by_role("button", name="Remove").click()
    settle(page)
    expect(report_of(page).locator(".remark")).to_have_count(0)


def test_a_resubmission_replaces_the_code_along_with_the_scores(book, page):
    page.locator("#cell-2 .line").first.click(position={"x": 10, "y": 8})
    hand_in(book, "ada", answered("Because", code=CODE.replace("+", "*")), score=10)
    page.keyboard.type("On the old code\n")
    expect(page.locator("#toast")).to_contain_text("new work was submitted")
    expect(page.locator("#cell-2")).to_contain_text("y = x * 2")
    expect(page.locator("#question-code summary")).to_contain_text("10 / 10")
    expect(page.locator("#cell-2 textarea")).to_have_value("On the old code")


def test_a_question_is_found_without_its_check_and_back_still_leaves(book, page):
    hand_in(book, "ada", answered("Because").replace(b"check(", b"print("))
    page.reload()
    page.locator("#question-code").get_by_text("Find it in the notebook").click()
    expect(page.locator(".cell.found")).to_contain_text("def double")
    page.go_back()
    expect(page.get_by_role("heading", name="Students")).to_be_visible()
