"""No key is lost or misread, in real Chromium, over a link that is slow or fails."""

import random
import threading

import pytest
from playwright.sync_api import expect
from support.commands import eventually
from support.marking import Link, answered, app_for, hand_in, logged_marks, press, settle
from werkzeug.exceptions import NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.serving import make_server

from autograder.gradebook.scores import grades

ITEMS = {"1": "Names variance", "2": "Names bias"}


@pytest.fixture
def marking(book, serve, new_page):
    """Hands in these answers, and opens the marking page over a link with this delay."""
    links = []

    def start(answers, seconds=0.0):
        for number, answer in enumerate(answers):
            hand_in(book, f"s{number:03}", answered(answer))
        link = Link(serve(book.folder).address, seconds)
        links.append(link)
        return link, open_as(link, "Ada")

    def open_as(link, name):
        page = new_page(link.address)
        page.get_by_label("Marking as").fill(name)
        page.goto(f"{link.root}/mark?question=why")
        return page

    start.open_as = open_as
    yield start
    for link in links:
        link.__exit__()


def scores(book):
    return [grade.scores["why"] for grade in grades(book)]


def test_a_hundred_answers_are_marked_with_no_pause_over_a_slow_link(book, marking):
    _, page = marking([f"answer{number:03}" for number in range(100)], seconds=0.25)
    rng, wanted = random.Random(0), []
    for number in range(100):
        if number % 10 == 9:
            page.keyboard.type("r\n")
            wanted.append(wanted[-1])
            continue
        ticks, points = rng.choice(["", "1", "2", "12"]), rng.choice([0, 0, 0.5, -1])
        comment = f"Fair job, 10 of {number}: just pick u, f or k"
        # Half of the comments come straight after the last answer's Enter.
        if number % 2:
            page.keyboard.type(f"c{comment}")
            page.keyboard.press("Escape")
        page.keyboard.type(ticks + (f"p{points}" if points else ""))
        page.keyboard.press("Escape")
        page.keyboard.type("\n" if number % 2 else f"c{comment}\n")
        wanted.append((tuple(ITEMS[key] for key in ticks), points, comment))
    settle(page)
    marks = {change.student: change.value for change in logged_marks(book)}
    assert [(mark.items, mark.adjustment, mark.comment) for _, mark in sorted(marks.items())] == wanted
    assert len(logged_marks(book)) == 100
    expect(page.locator("#saving")).to_have_text("All saved")


def test_the_next_answer_is_there_before_it_is_asked_for(marking):
    link, page = marking(["first", "second"])
    expect(page.locator("#ahead")).to_contain_text("second")
    link.loses_replies = True
    page.keyboard.type("1\n")
    assert "second" in page.locator("#card").inner_text()


@pytest.mark.parametrize("pause", [0, 400, 1500])
def test_a_second_enter_marks_nothing(book, marking, pause):
    _, page = marking(["first", "second", "third"])
    page.keyboard.type("1\n")
    page.wait_for_timeout(pause)
    press(page, "Enter")
    expect(page.locator("#toast")).to_contain_text("Nothing is entered")
    assert scores(book) == [3, None, None]
    page.get_by_label("Names bias").check()
    page.locator("#save").dblclick()
    settle(page)
    assert scores(book) == [3, 2, None]
    press(page, "0", "Enter")
    assert scores(book) == [3, 2, 0]


def test_a_refused_mark_is_kept_and_nothing_is_logged_until_the_ta_decides(book, marking):
    link, ada = marking(["first", "second"])
    grace = marking.open_as(link, "Grace")
    expect(grace.locator("#card .rich")).to_have_text("second")
    press(grace, "k")
    expect(grace.get_by_text("Another TA has this open")).to_be_visible()
    press(grace, "1", "Enter")
    ada.keyboard.type("2cA long thought\ncOn the second")
    settle(ada)
    expect(ada.locator("#unsaved")).to_contain_text("answer 1")
    expect(ada.locator("[name=comment]")).to_have_value("On the second")
    press(ada, "Enter")

    ada.reload()
    ada.get_by_role("button", name="answer 1").click()
    expect(ada.locator("#refusal")).to_contain_text("Grace marked this first: 3 / 5")
    expect(ada.locator("[name=comment]")).to_have_value("A long thought")
    press(ada, "Enter")
    assert [change.author for change in logged_marks(book) if change.student == "s000"] == ["Grace"]
    press(ada, "m")
    last = logged_marks(book)[-1]
    assert (last.author, last.value.comment, scores(book)) == ("Ada", "A long thought", [2, 0])


def test_a_resubmission_refuses_the_mark_and_keeps_the_comment(book, marking):
    _, page = marking(["first"])
    page.keyboard.type("1cOn the old one")
    hand_in(book, "s000", answered("rewritten"))
    press(page, "Enter")
    expect(page.locator("#card")).to_contain_text("rewritten")
    expect(page.locator("[name=comment]")).to_have_value("On the old one")
    assert scores(book) == [None]


def test_a_lost_reply_is_never_called_unsaved_and_is_logged_once(book, marking):
    link, page = marking(["first", "second"])
    link.loses_replies = True
    page.keyboard.type("1\nk2\n")
    expect(page.locator("#saving")).to_contain_text("not confirmed yet")
    link.loses_replies = False
    expect(page.locator("#saving")).to_have_text("All saved")
    assert (scores(book), len(logged_marks(book))) == ([5, None], 2)

    page.goto(f"{link.root}/students/1")
    page.locator("#comment textarea").fill("Well done")
    link.loses_replies = True
    page.locator("#comment button").click()
    eventually(lambda: next(grades(book)).comment)
    link.loses_replies = False
    expect(page.locator("#toast")).to_have_text("Saved")
    expect(page.locator(".log li", has_text="Well done")).to_have_count(1)


def test_leaving_the_page_loses_neither_a_mark_nor_a_draft(book, marking):
    _, page = marking(["first", "second", "third"], seconds=0.25)
    page.keyboard.type("1\n2\ncHalf a thought")
    page.reload()
    settle(page)
    assert (scores(book), len(logged_marks(book))) == ([3, 2, None], 2)
    page.get_by_role("button", name="answer 3").click()
    expect(page.locator("[name=comment]")).to_have_value("Half a thought")


def test_ticks_and_typing_survive_a_rubric_edit_and_showing_names(book, marking):
    _, page = marking(["same", "same", "same"], seconds=0.25)
    page.get_by_label("Give Student 2 this mark").uncheck()
    page.keyboard.type("1")
    page.get_by_text("Edit the rubric").click()
    new = page.locator("#item-")
    new.get_by_label("Item").fill("Cites the plot")
    new.get_by_label("Points").fill("1")
    new.get_by_role("button").click()
    page.get_by_label("Show names").check()
    page.keyboard.type("cTyped while the page is fetched again", delay=40)
    expect(page.locator("#students")).to_contain_text("s001")
    press(page, "Escape", "3", "Enter")
    assert scores(book) == [4, None, 4]
    assert logged_marks(book)[0].value.comment == "Typed while the page is fetched again"

    page.locator("#rubric form").first.get_by_role("button", name="Remove").click()
    expect(page.locator(".item")).to_have_count(2)
    assert scores(book) == [1, None, 1]
    page.get_by_role("button", name="Restore").click()
    expect(page.locator(".item")).to_have_count(3)
    assert scores(book) == [4, None, 4]


def test_a_comment_keeps_its_key_and_a_move_starts_at_the_answers_top(book, marking):
    _, page = marking([f"{word}\n\n" * 80 for word in ("alpha", "beta", "gamma", "zeta")])
    page.keyboard.type("cZebra\ncAardvark\ncAardvark\n")
    page.get_by_text("The question", exact=True).click()
    press(page, "Shift+Digit1", "Enter")
    assert [change.value.comment for change in logged_marks(book)] == ["Zebra", "Aardvark", "Aardvark", "Zebra"]
    assert not page.locator("#prompt").evaluate("details => details.open")
    press(page, "k")
    page.evaluate("scrollTo(0, 1500)")
    press(page, "j")
    expect(page.locator("#card .rich p").first).to_be_in_viewport()


def test_points_that_are_no_number_are_refused_in_place(book, marking):
    _, page = marking(["first", "second"])
    page.keyboard.type("p2x\n")
    expect(page.locator("#toast")).to_contain_text("must be a number")
    press(page, "Backspace", ",", "5", "Enter")
    assert scores(book) == [2.5, None]


def test_marking_works_under_a_path_prefix(book, new_page):
    for name in ("first", "second"):
        hand_in(book, name, answered(name))
    server = make_server("127.0.0.1", 0, DispatcherMiddleware(NotFound(), {"/hw": app_for(book)}), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        page = new_page(f"http://127.0.0.1:{server.port}/hw/?token=sesame")
        page.get_by_text("Mark", exact=True).click()
        expect(page.locator("#place")).to_be_visible()
        page.keyboard.type("1\n")
        expect(page.locator("#card .rich")).to_have_text("second")
        page.get_by_role("link", name="Student 2").click()
        expect(page.get_by_role("heading", name="Student 2")).to_be_visible()
        assert scores(book) == [3, None]
    finally:
        server.shutdown()
