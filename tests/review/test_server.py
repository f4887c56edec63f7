import re
from datetime import timedelta

import pytest
from support.gradebooks import DUE, MARKUP, SMALL, new_book, notebook, plot_cell, result, submission
from support.marking import (
    ORIGIN,
    answered,
    app_for,
    book_with_handout,
    edit,
    encoded,
    hand_in,
    logged_marks,
    page_data,
    picture,
    queue_of,
    save_of,
    send,
    signed_in,
)

from autograder.course.deadline import Deadline
from autograder.gradebook.changes import Drop, Override
from autograder.gradebook.scores import grades
from autograder.results import Result
from autograder.review.app import create_app
from autograder.review.jobs import Publisher
from autograder.review.site import Site
from autograder.review.worker import publish
from autograder.submission import Identity, Person


@pytest.fixture
def book(tmp_path):
    with new_book(tmp_path, SMALL.model_copy(update={"deadline": Deadline(due=DUE, penalty_per_day=0.5)})) as book:
        late = submission("ada", person=Person(name="Ada Lovelace"), submitted_at=DUE + timedelta(hours=1))
        book.record(late, result(answer="First"), "key")
        book.record(submission("bob"), result(answer="Second"), "key")
        book.record(submission("pdf", b"%PDF"), Result(status="unreadable", cause="A PDF"), "key")
        book.record_missing(Identity(student="gone"))
        yield book


@pytest.fixture
def app(book):
    return app_for(book)


def test_every_route_needs_the_token(app):
    for rule in app.url_map.iter_rules():
        path = re.sub(r"<any[^>]*>", "class.html", rule.rule)
        path = re.sub(r"<[^>]*>", "1", path)
        for query in ("", "?token=wrong", "?token=é"):
            method = "POST" if "POST" in rule.methods else "GET"
            response = app.test_client().open(path + query, method=method, headers=ORIGIN)
            assert (response.status_code, response.headers.get("Set-Cookie")) == (403, None), path


@pytest.mark.parametrize(
    "headers",
    [{}, {"Origin": "http://localhost:1"}, {"Origin": "null"}, ORIGIN | {"Sec-Fetch-Site": "same-site"}],
)
def test_a_write_from_another_site_is_refused(client, book, headers):
    body = {"student": 1, "version": 0, "text": "Hello"}
    assert client.post("/edits/comment", json=body, headers=headers).status_code == 403
    assert book.last_change() == 0
    assert edit(client, "comment", **body).status_code == 200


def test_a_read_from_another_site_or_by_another_name_is_refused(client):
    assert client.get("/", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert client.get("/?token=sesame", headers={"Host": "elsewhere.invalid"}).status_code == 403
    assert client.get("/?token=sesame", headers={"Host": "127.0.0.1:9000"}).status_code == 200


def test_only_the_outputs_are_served(client, book):
    book.decide(Drop(mode=None), question="code")
    publish(book)
    for path, status in {
        "class.html": 200,
        "reports/ada.html": 200,
        "gradebook.sqlite": 404,
        "reports/..": 404,
    }.items():
        with client.get(f"/outputs/{path}") as response:
            assert response.status_code == status


def test_names_are_hidden_until_asked_for(client):
    edit(client, "comment", student=1, version=0, text="Hello")
    paths = ["/", "/?search=lovelace", "/mark?question=why&student=1", "/students/1", "/log"]
    assert all("Student 1" in (page := client.get(path).text) and "Ada" not in page for path in paths)
    client.set_cookie("names", "shown")
    assert all("Ada Lovelace" in client.get(path).text for path in paths)


def test_every_kind_of_student_has_pages(client):
    for number in range(1, 5):
        assert client.get(f"/students/{number}").status_code == 200
        assert client.get(f"/students/{number}/report").status_code == 200
    assert "is a PDF" in client.get("/students/3/notebook").text
    assert "no student 99" in client.get("/students/99").text
    assert re.findall(r"Student (\d)<", client.get("/?show=attention").text) == ["3"]


def test_the_second_of_two_tas_is_told_and_nothing_of_theirs_is_saved(app, book):
    book.record(submission("bob", notebook("x = 2")), result(answer="First"), "key")
    first, second = signed_in(app), signed_in(app)
    first.set_cookie("author", "Grace")
    [both] = queue_of(second)
    assert send(first, save_of(both, items=["Names bias"]) | {"students": [2]}) == [""]
    assert send(second, save_of(both, items=["Names variance"])) == ["Grace marked this first: 2 / 5."]
    assert [grade.scores["why"] for grade in grades(book)][:2] == [None, 2]


def test_a_mark_that_is_in_force_already_is_not_logged_again(client, book):
    save = save_of(queue_of(client)[0], items=["Names bias", "Names variance"], comment=" Good ")
    assert send(client, save, save) == ["", ""] and len(logged_marks(book)) == 1


@pytest.mark.parametrize("mark", [{"items": ["Gone"]}, {"adjustment": 6}, {"from_full": True}])
def test_one_bad_mark_does_not_stop_the_others(client, book, mark):
    first, second = queue_of(client)
    refused, saved = send(client, save_of(first, **mark), save_of(second, adjustment=1))
    assert refused and not saved and [change.student for change in logged_marks(book)] == ["bob"]


def test_the_log_shows_scores_and_tells_unnamed_tas_apart(client):
    for browser, answer in zip(["aaaa1", "bbbb2"], queue_of(client), strict=True):
        client.set_cookie("viewer", browser)
        send(client, save_of(answer, items=["Names bias"], adjustment=0.5))
    log = client.get("/log").text
    assert log.count("2.5 / 5 (Names bias; +0.5 by hand)") == 2
    assert "Unnamed TA aaaa" in log and "Unnamed TA bbbb" in log


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("override", {"student": 1, "question": "code", "score": 1, "reason": "Why"}),
        ("rubric", {"question": "why", "id": "new", "text": "New", "points": 1}),
        ("drop", {"question": "code", "mode": "leave-out", "reason": "Faulty"}),
        ("comment", {"student": 1, "text": "Hello"}),
        ("extension", {"student": 1, "due": "2030-04-01T00:00Z"}),
    ],
)
def test_each_edit_is_logged_and_cannot_replace_what_it_has_not_seen(client, book, kind, body):
    body = body | {"version": 0} | ({"digest": book.entry("ada").digest()} if kind == "override" else {})
    other = body | {name: f"{body[name]}!" for name in ("reason", "text") if name in body}
    other |= {"due": "2030-05-01T00:00Z"} if "due" in body else {}
    assert [edit(client, kind, **each).status_code for each in (body, body, other)] == [200, 200, 409]
    assert edit(client, kind, **other | {"version": book.last_change()}).status_code == 200
    assert client.get("/log").text.count("· ta</span>") == 2


def test_a_mark_for_an_answer_that_was_replaced_meanwhile_is_refused(client, book):
    seen = queue_of(client)[1]
    book.record(submission("bob", notebook("x = 2")), result(answer="Rewritten"), "new")
    assert "New work" in send(client, save_of(seen))[0] and not logged_marks(book)


def test_two_tas_are_sent_far_apart(app, book):
    for number in range(8):
        book.record(submission(f"s{number}"), result(answer=f"Answer{number}"), "key")
    places = []
    for viewer in "112":
        client = signed_in(app)
        client.set_cookie("viewer", viewer)
        places.append(page_data(client.get("/mark?question=why").text)["index"])
    assert places == [0, 0, 5]


def test_overriding_a_dropped_question_is_refused_with_the_cause(client, book):
    edit(client, "drop", question="code", version=0, mode="leave-out", reason="Faulty")
    digest = book.entry("ada").digest()
    refused = edit(client, "override", student=1, question="code", digest=digest, version=0, score=1, reason="Why")
    assert "is dropped for everyone" in refused.json["message"] and book.last_change() == 1


def test_a_total_is_given_in_one_step_and_the_report_keeps_the_cause(client, book):
    for number, name, cause in [(3, "pdf", "A PDF"), (4, "gone", "Nothing was received")]:
        total = {"student": number, "digest": book.entry(name).digest(), "version": 0}
        assert "Give this total" in client.get(f"/students/{number}").text
        assert "between 0 and 15" in edit(client, "total", score=16, **total).json["message"]
        assert edit(client, "total", score=9.5, **total).status_code == 200
        report = client.get(f"/students/{number}/report").text
        assert "<b>9.5</b> / 15" in report and cause in report
    assert [grade.total for grade in grades(book)] == [None, None, 9.5, 9.5]


def test_a_question_has_the_handouts_number_and_one_name_everywhere(tmp_path):
    titles = {"code": "Twice", "why": "The rise"}
    questions = {name: each.model_copy(update={"title": titles[name]}) for name, each in SMALL.questions.items()}
    with book_with_handout(tmp_path / "titled", SMALL.model_copy(update={"questions": questions})) as book:
        client = signed_in(app_for(book))
        hand_in(book, "a", answered("Because"))
        assert next(grades(book)).cause == "Waiting to be marked: “2. The rise”."
        send(client, save_of(queue_of(client)[0]))
        publish(book)
        for path in ["/", "/log", "/mark?question=why", "/students/1", "/students/1/report", "/outputs/class.html"]:
            with client.get(path) as response:
                assert set(re.findall(r"(2\. )?The rise", response.text)) == {"2. "}, path


def test_answers_that_an_earlier_version_read_share_no_mark_until_they_are_graded_again(client, book):
    book.record(submission("bob", notebook("x = 2")), result(answer="First"), "key")
    book.database.write("""UPDATE attempts SET digests = json_remove(digests, '$."handed in"')""")
    assert len(queue_of(client)) == 2 and "an earlier version" in client.get("/mark?question=why").text
    assert send(client, save_of(queue_of(client)[0], adjustment=1)) == [""]


def test_whatever_was_submitted_can_be_downloaded(client):
    response = client.get("/students/3/download")
    assert (response.data, response.headers["Content-Disposition"]) == (b"%PDF", "attachment; filename=student-3.ipynb")
    assert "Download" not in client.get("/students/4").text


def test_every_address_stays_under_the_prefix_that_the_app_is_mounted_at(client):
    for path in ["/", "/log", "/mark?question=why", "/students/1", "/students/1/notebook", "/students/99"]:
        page = client.get(path, base_url="http://localhost/loess").text
        assert set(re.findall(r'"/(\w*)', page)) == {"loess"}, path


@pytest.mark.parametrize(
    ("kind", "body", "message"),
    [
        ("override", {"question": "code", "score": 11, "reason": "Typo"}, "between 0 and 10"),
        ("override", {"question": "code", "score": 5, "reason": " "}, "Give a reason"),
        ("override", {"question": "code", "score": "nan", "reason": "Why"}, "Check score"),
        ("override", {"question": "other", "score": 1, "reason": "Why"}, "no question other"),
        ("extension", {"due": "2020-01-01T00:00Z"}, "after the deadline"),
        ("extension", {"due": "2031-01-01T00:00"}, "Check due"),
    ],
)
def test_bad_edits_are_explained(client, book, kind, body, message):
    digest = {"digest": book.entry("ada").digest()} if kind == "override" else {}
    response = edit(client, kind, student=1, version=0, **body, **digest)
    assert (response.status_code, book.last_change()) == (400, 0)
    assert message in response.json["message"]


def test_doubted_scores_can_be_accepted(client, book):
    book.record(submission("bob"), result(status="needs-review", cause="Another assignment"), "key")
    assert "Accept these scores" in client.get("/students/2").text
    edit(client, "accept", student=2, digest=book.entry("bob").digest())
    assert "Another assignment" not in client.get("/students/2").text


def test_an_answers_plots_are_shown_and_never_grouped_with_other_plots(client, book):
    for student, colour in [("ada", "red"), ("bob", "blue")]:
        work = submission(student, notebook("x = 1", plot_cell(encoded(picture(colour)))))
        book.record(work, result(answer="The same words", cells=(2,)), "key")
    assert len(queue_of(client)) == 2
    assert encoded(picture("blue")) in client.get("/mark?question=why&student=2").text


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (b"# %%\nmarker = 1\n", "marker"),
        (b'\xef\xbb\xbf{"cells": [{"source": "marker", "outputs": [7, {"text": 1}]}]}', "marker"),
        (b'{"worksheets": [{"cells": [{"input": "x", "outputs": [{"png": "AAAA"}]}]}]}', "A saved plot"),
        (notebook({"source": "x", "outputs": [{"text": ["spam\n"] * 10**5}]}), "output cut"),
        (notebook({"source": "x", "outputs": [{"traceback": ["\x1b[31mKeyError\x1b[0m"]}]}), "<pre>KeyError</pre>"),
        (notebook({"source": "x", "outputs": [{"data": {"text/html": f"<b>1</b>{MARKUP}"}}]}), "<b>1</b>"),
        (notebook({"cell_type": "markdown", "source": "{{ 6 * 7 }} *new*"}), "{{ 6 * 7 }} <em>new</em>"),
        (notebook({"cell_type": "raw", "source": MARKUP}), "&lt;script&gt;"),
    ],
    ids=["script", "damaged outputs", "version 3", "flood", "traceback", "html", "markdown", "raw"],
)
def test_any_readable_notebook_is_rendered_without_its_scripts(client, book, content, shown):
    book.record(submission("bob", content).model_copy(update={"filename": "hw.py"}), result(), "key")
    response = client.get("/students/2/notebook")
    assert shown in response.text and len(response.text) < 50_000
    assert not re.search(r"<script|<[^>]*onerror", response.text.partition("<body>")[2])
    assert "script-src 'self'" in response.headers["Content-Security-Policy"]


def test_outputs_follow_the_log_even_after_a_crash_and_only_where_needed(book):
    book.decide(Override(digest=book.entry("bob").digest(), score=1.25, reason="Why"), "bob", "code")
    Publisher(book.folder).close()
    assert "bob,1.25" in (book.folder / "grades.csv").read_text()
    assert [path.name for path in (book.folder / "reports").iterdir()] == ["bob.html"]
    book.decide(Drop(mode="leave-out", reason="Our fault"), question="code")
    publish(book)
    assert "Our fault" in (book.folder / "reports/ada.html").read_text()


def test_staff_are_told_when_the_outputs_cannot_follow(book):
    (book.folder / "grades.csv").mkdir()
    book.decide(Drop(mode=None), question="code")
    publisher = Publisher(book.folder)
    publisher.close()
    page = signed_in(create_app(Site(book.folder, "ta", publisher), "sesame")).get("/").text
    assert "the reports are behind" in page and "Traceback" not in page
