"""The marking page, and the two requests that its script makes.

The script holds the whole queue, so a key never waits for the network. It fetches the next answers ahead,
and sends the marks in the background.
"""

import hashlib
import json
from typing import Any

from flask import Blueprint, Response, abort, jsonify, request, url_for

from autograder.gradebook.answers import answer_to, is_read_whole, shown_with
from autograder.gradebook.changes import RubricEdit, RubricStart
from autograder.gradebook.rubric import Rubric
from autograder.gradebook.scores import Scheme, scheme_of
from autograder.gradebook.store import MODEL_ANSWER, Entry
from autograder.reports.markup.cells import given_text
from autograder.reports.work import Work
from autograder.results import Record
from autograder.review.edits import Conflict, entry_of, item_version
from autograder.review.grouping import differences
from autograder.review.marking import Group, answer_id, first_to_mark, groups_of, prompt_of, reusable_comments
from autograder.review.marks import Save, as_entered
from autograder.review.site import STUDENT, author, gradebook, label, page, site, viewer

marking = Blueprint("marking", __name__)


class Sync(Record):
    saves: list[Save] = []
    open: str = ""  # the id of the answer on the TA's screen
    known: str = ""  # the version of the queue that the page has


@marking.get("/mark")
def mark() -> str:
    book = gradebook()
    scheme = scheme_of(book)
    rubric = _rubric(scheme)
    name = rubric.question
    groups = groups_of(book, rubric) or abort(404, "There are no answers to mark yet.")
    number = request.args.get("student", 0, type=int)
    index = next((index for index, group in enumerate(groups) if group.holds(number)), None)
    if index is None:
        index, number = first_to_mark(groups, site().seats.taken(viewer(), name)), 0
    site().seats.take(viewer(), name, groups[index].id)
    members = [member for group in groups for member in group.members]
    return page(
        "mark.html",
        name=name,
        rubric=rubric,
        drop=scheme.drops.get(name),
        item_version=lambda item: item_version(scheme.policy, name, item),
        read_in_part=not all(is_read_whole(member.entry.digests) for member in members),
        prompt=given_text(prompt_of(book, name, groups)),
        model_answer=given_text(book.setting(MODEL_ANSWER + name)),
        card=_card(name, groups[index].members[0].entry, groups[index - 1].members[0].entry if index else None),
        data={
            "state": _state(scheme, rubric, groups),
            "index": index,
            "alone": number if "alone" in request.args else 0,
            "syncUrl": url_for(".sync", question=name),
        },
    )


@marking.get(f"{STUDENT}/answer")
def answer(number: int) -> str:
    book = gradebook()
    name, entry = _rubric(scheme_of(book)).question, entry_of(book, number)
    if answer_id(entry, name) != request.args.get("id"):
        raise Conflict("New work was submitted for this answer. Move on and come back to see it.")
    after = request.args.get("after", 0, type=int)
    return page("answer.html", card=_card(name, entry, entry_of(book, after) if after else None))


@marking.post("/mark")
def sync() -> Response:
    """Saves what it can. Answers with the reason for each refusal, and with the queue as it now is."""
    wanted, book = Sync.model_validate_json(request.get_data()), gradebook()
    scheme = scheme_of(book)
    rubric = _rubric(scheme)
    refusals = [""] * len(wanted.saves)
    if wanted.saves:
        with book.transaction():
            for index, save in enumerate(wanted.saves):
                try:
                    save.apply(book, rubric, author())
                except Conflict as refusal:
                    refusals[index] = str(refusal)
        site().publisher.wake()
    site().seats.take(viewer(), rubric.question, wanted.open)
    state = _state(scheme, rubric, groups_of(book, rubric))
    if state["version"] == wanted.known:
        del state["answers"]
    return jsonify(refusals=refusals, state=state)


def _rubric(scheme: Scheme) -> Rubric:
    return scheme.rubrics.get(request.args.get("question", "")) or abort(404, "There is no such written question.")


def _state(scheme: Scheme, rubric: Rubric, groups: list[Group]) -> dict[str, Any]:
    name = rubric.question
    answers = [_listed(group, rubric) for group in groups]
    return {
        "answers": answers,
        "version": hashlib.sha256(json.dumps(answers).encode()).hexdigest()[:16],
        "taken": sorted(site().seats.taken(viewer(), name)),
        "comments": reusable_comments(groups),
        "rubric": max(scheme.policy.version(RubricEdit, name), scheme.policy.version(RubricStart, name)),
    }


def _listed(group: Group, rubric: Rubric) -> dict[str, Any]:
    students = [
        {
            "number": member.entry.number,
            "label": label(member.entry),
            "mark": as_entered(member.mark, rubric),
            "overridden": member.overridden,
        }
        for member in group.members
    ]
    return {"id": group.id, "excerpt": group.excerpt, "students": students}


def _card(question: str, entry: Entry, previous: Entry | None) -> dict[str, Any]:
    work = _work(entry)
    text, extras = _contents(work, question)
    previous_text, previous_extras = _contents(_work(previous), question) if previous else ("", [])
    return {
        "number": entry.number,
        "shown": work.answer(question),
        "text": text,
        "differences": differences(previous_text, text),
        "extras_differ": extras != previous_extras,
        "handed_in": list(work.submission.attachments) if work.submission else [],
    }


def _work(entry: Entry) -> Work:
    return Work(gradebook(), entry, gradebook().history(entry.identity))


def _contents(work: Work, question: str) -> tuple[str, list[str | bytes]]:
    """An answer's text, and the pictures, outputs and files that go with it."""
    written = answer_to(question, work.result) if work.result else None
    if written is None or work.submission is None:
        return "", []
    return written.text, [*shown_with(written, work.cells), *work.submission.attachments.values()]
