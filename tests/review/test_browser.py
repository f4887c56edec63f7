"""The real command, in real Chromium."""

import base64
import csv
import random
from datetime import timedelta

from playwright.sync_api import expect
from support import programs
from support.gradebooks import DUE, MARKUP, SMALL, new_book, notebook, ran, result, submission
from support.marking import press

from autograder.course.deadline import Deadline
from autograder.gradebook.changes import Comment
from autograder.reports.outputs import report_path, write_outputs
from autograder.results import Choice, Note
from autograder.similarity.compare import compare_class
from autograder.submission import Person

COMMON = "A small tau follows the noise in the nearest few days, so the variance of the fit is high"


def sheet(folder, column):
    return {row["student"]: row[column] for row in csv.DictReader((folder / "grades.csv").read_text().splitlines())}


def test_a_class_is_marked_by_keyboard_and_the_outputs_follow(tmp_path, serve, new_page):
    answers = [COMMON, COMMON, COMMON, "", "", "Because of bias"]
    with new_book(tmp_path, SMALL.model_copy(update={"deadline": Deadline(due=DUE, penalty_per_day=0.5)})) as book:
        for student, answer in zip("abcdef", answers, strict=True):
            at = DUE + timedelta(hours=student in "ef")
            book.record(submission(student, submitted_at=at), result(7, answer), "key")
    server = serve(tmp_path)
    page = new_page(server.address)
    assert "token" not in page.url
    page.get_by_text("Mark", exact=True).click()
    expect(page.locator("#save")).to_contain_text("Mark all 3")
    press(page, "1", "c")
    page.keyboard.type("Say 1 thing of bias")
    # These go in without waiting for the next page, as from a quick typist.
    press(page, "Enter")
    press(page, "0", "Enter", "2", "Shift+Digit1", "Enter")
    expect(page.locator("#progress")).to_have_text("6 of 6 marked")
    press(page, "k", "u")
    expect(page.locator("#progress")).to_have_text("4 of 6 marked")
    press(page, "p")
    page.keyboard.type("0.5")
    press(page, "Escape", "k")
    expect(page.locator("#progress")).to_have_text("6 of 6 marked")

    press(page, "f")
    page.get_by_text("Edit the rubric").click()
    item = page.locator("#rubric form").nth(1)
    item.get_by_label("Points").fill("1")
    item.get_by_role("button", name="Save").click()
    expect(page.locator("#score")).to_have_text("4")
    press(page, "2", "Enter")

    page.goto(f"{server.root}/students/6")
    expect(page.locator("#total")).to_have_text("4")
    page.locator("#extension input[name=due]").fill("2030-03-01T22:30")
    page.get_by_role("button", name="Extend").click()
    expect(page.locator("#extension")).to_contain_text("extended to 1 Mar 2030, 13:30 UTC")
    expect(page.locator("#total")).to_have_text("8")
    assert server.stop() == 0
    assert sheet(tmp_path, "total") == {"a": "10", "b": "10", "c": "10", "d": "7.5", "e": "3.75", "f": "8"}
    assert [student for student in "abcdef" if "Say 1 thing" in report_path(tmp_path, student).read_text()] == [*"abcf"]


def test_forms_keep_what_was_chosen_and_typed(tmp_path, serve, new_page):
    with new_book(tmp_path) as book:
        book.record(submission("a"), result(7), "key")
    server = serve(tmp_path)
    page = new_page(server.address)
    forms = [page.locator(f"#drop-{name}") for name in ("code", "why")]
    for form in forms:
        form.locator("summary").click()
        form.get_by_role("combobox").select_option("leave-out")
        form.get_by_label("Reason").fill("Our test was wrong")
    for form in forms:
        form.get_by_role("button", name="Drop").click()
        expect(form.locator("summary")).to_contain_text("dropped: left out of the total")
    forms[0].get_by_role("button", name="Restore").click()
    expect(page.locator("#students td").last).to_have_text("7")

    pages = [page, new_page(server.address)]
    for each, comment in zip(pages, ["First", "Second"], strict=True):
        each.goto(f"{server.root}/students/1")
        each.locator("#comment textarea").fill(comment)
    for each, outcome in zip(pages, ["Saved", "Commented – “First”"], strict=True):
        each.locator("#comment button").click()
        expect(each.locator("#toast")).to_contain_text(outcome)
    expect(each.locator(".log")).to_contain_text("First")
    expect(each.locator("#comment textarea")).to_have_value("Second")
    each.locator("#comment button").click()
    expect(each.locator(".log")).to_contain_text("Second")

    server.stop()
    each.locator("#comment textarea").fill("Third")
    each.locator("#comment button").click()
    expect(each.locator("#toast")).to_contain_text("may not be saved")
    expect(each.locator("#comment textarea")).to_have_value("Third")


def test_markup_in_a_name_an_answer_or_an_output_stays_text(tmp_path, serve, new_page):
    drawing = f'<svg xmlns="http://www.w3.org/2000/svg" onload="window.top.hacked=1">{MARKUP}</svg>'
    kinds = {"text/html": MARKUP, "text/markdown": MARKUP, "text/plain": MARKUP, "image/svg+xml": drawing}
    kinds |= {"application/javascript": "window.top.hacked=1", "image/png": f'">{MARKUP}'}
    outputs = [{"data": {mime: value}} for mime, value in kinds.items()]
    outputs.append({"data": {"image/jpeg": base64.b64encode(MARKUP.encode()).decode()}})
    code = "\n".join(programs.honest(random.Random(0))) + f"\n# {MARKUP}"
    work = notebook({"source": code, "outputs": outputs}, {"cell_type": "markdown", "source": MARKUP})
    test = ran(title=MARKUP, message=f"`{MARKUP}`", hint=MARKUP, detail=MARKUP, choice=Choice(chosen=MARKUP))
    notes = (Note(kind="attention", message=MARKUP, code=MARKUP),)
    with new_book(tmp_path) as book:
        for student in (MARKUP, f"'\"{MARKUP}"):
            found = result(answer=MARKUP, tests=(test,), mistake=MARKUP, notes=notes)
            book.record(submission(student, work, person=Person(name=student)), found, "key")
        book.decide(Comment(text=MARKUP), MARKUP, author=MARKUP)
        write_outputs(book)
        compare_class(book, 5)
    server = serve(tmp_path)
    page = new_page(server.address)
    page.get_by_label("Show names").check()
    expect(page.locator("#students a").last).to_contain_text(MARKUP)
    paths = ["/", "/log", "/mark?question=why", "/students/1", "/students/1/notebook", "/students/1/report"]
    files = [report_path(tmp_path, MARKUP), tmp_path / "class.html", tmp_path / "similarity.html"]
    for shown in [*(server.root + path for path in paths), *(file.as_uri() for file in files)]:
        viewer = new_page(shown) if shown.startswith("file:") else page
        viewer.goto(shown)
        assert viewer.evaluate("window.hacked") is None, shown
        for frame in viewer.frames:
            assert MARKUP in frame.locator("body").inner_text(), shown
            assert frame.locator("body script:not([type$=json]), [onerror], [onload]").count() == 0, shown
