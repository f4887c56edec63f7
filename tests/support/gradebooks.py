"""Made-up results and gradebooks, for everything that comes after grading."""

import base64
import io
import json
import random
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache

from support import programs

from autograder.course.config import Config, Question, RubricItem
from autograder.gradebook.changes import History
from autograder.gradebook.register import arrange, note_absent
from autograder.gradebook.scores import Scheme
from autograder.gradebook.store import Entry, Gradebook
from autograder.gradebook.summary import summary_of
from autograder.notebook.cells import Cell
from autograder.results import Choice, Measurement, Note, QuestionResult, Result, TestResult, WrittenAnswer
from autograder.submission import Identity, Person, Receipt, Sender, Submission

DUE = datetime(2030, 3, 1, 12, tzinfo=UTC)
RUBRIC = (RubricItem(text="Names variance", points=3), RubricItem(text="Names bias", points=2))
SMALL = Config(
    title="Homework",
    questions={"code": Question(points=10), "why": Question(points=5, written=True, rubric=RUBRIC)},
)
TIERS = ((5.0, 0.3), (3.8, 0.7), (3.4, 1.0))
MARKUP = "<script>window.top.hacked=1</script><img src=x onerror='window.top.hacked=1'>"


def notebook(*cells):
    """Each cell is its code, or a dict as in a notebook file."""
    whole = [{"cell_type": "code", "source": cell, "outputs": []} if isinstance(cell, str) else cell for cell in cells]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": whole}).encode()


def plot_cell(png, source="plt.show()"):
    return {
        "cell_type": "code",
        "source": source,
        "outputs": [{"output_type": "display_data", "metadata": {}, "data": {"image/png": png}}],
    }


@cache
def png(seed=0):
    from matplotlib.figure import Figure

    rng = random.Random(seed)
    figure, file = Figure(figsize=(5, 3.2)), io.BytesIO()
    figure.subplots().plot([rng.random() for _ in range(30)])
    figure.savefig(file, format="png")
    return base64.b64encode(file.getvalue()).decode()


def ran(outcome="failed", title="A test", **fields):
    defaults = {"name": "test_it", "public": False, "weight": 1, "credit": float(outcome == "passed")}
    return TestResult(title=title, outcome=outcome, **defaults | fields)


def result(score=7.0, answer="Because of variance.", cells=(), status="graded", cause="", notes=(), **code):
    written = QuestionResult(id="why", score=None, answer=WrittenAnswer(text=answer, cells=cells))
    questions = (QuestionResult(id="code", score=score, **code), written)
    return Result(status=status, cause=cause, notes=notes, questions=questions)


def submission(student, content=None, **identity):
    content = notebook("x = 1") if content is None else content
    return Sent(identity=Identity(student=student, **identity), filename="hw.ipynb", content=content)


class Sent(Submission):
    identity: Identity


class Book(Gradebook):
    """Takes results with no grading, and with no roster: each sender is a row."""

    def record(self, sent, found, key):
        who = sent.identity
        senders = [Sender(label=who.student, person=who.person), *(Sender(label=other) for other in who.group)]
        senders.sort(key=lambda sender: sender.label)
        receipt = Receipt(senders=senders, origin=f"class/{who.student}", submitted_at=who.submitted_at, late=who.late)
        work = Submission(**{name: getattr(sent, name) for name in Submission.model_fields})
        with self.transaction():
            self.attempts.set_result(self.attempts.add(receipt, work, "class").id, work, found, key)
            if self.arranging:
                arrange(self)

    def record_missing(self, identity):
        note_absent(self, [Sender(label=identity.student, person=identity.person)])
        arrange(self)

    arranging = True

    @contextmanager
    def in_bulk(self):
        self.arranging = False
        with self.transaction():
            yield
            arrange(self)
        self.arranging = True


def open_book(folder):
    return Book.open(folder)


def new_book(folder, config=SMALL, handout=()):
    book = Book.open(folder, create=True)
    book.set_assignment("hw", config, tuple(Cell("code", source) for source in handout), "/course/hw", {})
    return book


CODE = [signature.partition("(")[0] for signature in programs.FORMS]
CONCEPTS = ["least_bias", "small_tau", "more_data", "cost"]
WRITTEN = ["why", "explain_curve"]
LARGE = Config(
    title="Locally weighted regression",
    questions={name: Question(points=8, title=name.replace("_", " ").capitalize()) for name in CODE}
    | {"target": Question(points=18, title="Predict the temperature")}
    | {name: Question(points=4, title=name.replace("_", " ").capitalize()) for name in CONCEPTS}
    | {name: Question(points=5, written=True, rubric=RUBRIC) for name in WRITTEN},
)
_PHRASES = [
    "A small tau follows the noise in the nearest few days",
    "so the variance is high",
    "while a large tau averages over whole seasons",
    "and the bias grows",
    "The validation curve is lowest in between",
    "Training error keeps falling",
    "because each point predicts itself",
    "I chose the value at the bottom of the curve",
    "More data would allow a smaller tau",
    "which is the usual trade-off",
    "The fit looks like a straight line at the far end",
    "as we saw in the lecture",
]


def fill_class(folder, size, seed=0):
    """A class whose submissions are the size of real ones: about 60 cells, 4 plots and 45 test results each."""
    rng = random.Random(seed)
    lesson = "## A part\n" + "Some *prose*, with $x^2$ and `code`, that explains what to do next. " * 8
    with new_book(folder, LARGE, programs.HANDOUT) as book, book.in_bulk():
        for number in range(size):
            cells = [*programs.HANDOUT]
            for name, code in zip(CODE, programs.honest(rng), strict=True):
                prose = [{"cell_type": "markdown", "source": f"{lesson}{name} {part}"} for part in range(4)]
                cells += [*prose, code, f'check("{name}")', rng.choice(programs.honest(rng))]
            cells += [plot_cell(png(index)) for index in range(4)]
            work = submission(f"s{number:04}", notebook(*cells), person=Person(name=f"Student Number {number}"))
            book.record(work, _judged(rng, len(cells)), "key")
    return folder


def _judged(rng, last_cell):
    skill = rng.betavariate(5, 1.6)
    questions = [_code_question(rng, name, skill) for name in CODE] + [_target(rng, skill)]
    for name in CONCEPTS:
        right = rng.random() < skill
        why = "" if right else f"On {name}: a stable model is not the same as an unbiased one."
        choice = Choice(chosen="b" if right else "a", misconception=why, key="b", explanation="Flexibility cuts bias.")
        test = ran("passed" if right else "failed", "Which model has the least bias?", choice=choice)
        questions.append(QuestionResult(id=name, score=4.0 * right, tests=(test,)))
    for name, cells in zip(WRITTEN, [(), (last_cell,)], strict=True):
        text = ", ".join(_PHRASES[:4] if rng.random() < 0.2 else rng.sample(_PHRASES, 6)) + rng.choice([".", " here."])
        questions.append(QuestionResult(id=name, score=None, answer=WrittenAnswer(text=text, cells=cells)))
    notes = [Note(kind="repaired", cell=2, message="Read `data/weather.csv` in place of a path on your Drive.")]
    if rng.random() < 0.06:
        notes.append(Note(kind="timed-out", cell=9, message="Stopped after 30 s.", code="while True:\n    pass"))
    return Result(status="graded", questions=tuple(questions), notes=tuple(notes))


def _code_question(rng, name, skill):
    failures = 0 if rng.random() < skill else rng.randint(1, 5)
    failed = {"message": f"`{name}` returned the wrong values.", "hint": "Sum over features.", "detail": "trace\n" * 60}
    tests = tuple(
        ran("failed", f"Works in {index} dimensions.", **failed)
        if index < failures
        else ran("passed", f"Works in {index} dimensions.")
        for index in range(5)
    )
    mistake = f"Your `{name}` divides by τ², not 2τ²." if failures > 2 else ""
    fingerprint = str(failures) if failures and not mistake else ""
    return QuestionResult(id=name, score=8 - 1.6 * failures, tests=tests, mistake=mistake, fingerprint=fingerprint)


def _target(rng, skill):
    value = 3.1 + rng.expovariate(1) * (1.1 - skill) * 2
    measured = Measurement(
        metric="rmse", value=value, low=value - 0.2, high=value + 0.2, rows=365, tiers=TIERS, reference=3.25,
        training=value * rng.uniform(0.6, 1), claimed=value * rng.uniform(0.85, 1.05),
    )  # fmt: skip
    share = max((share for bound, share in TIERS if value <= bound), default=0)
    outcome = {0: "failed", 1: "passed"}.get(share, "partial")
    test = ran(outcome, "Error on unseen days", credit=share, measurement=measured, message="Not the top tier.")
    return QuestionResult(id="target", score=18 * share, tests=(test,))


def compute_grade(config, identity, found):
    """The grade before staff have decided anything."""
    return Scheme(config, History()).grade(Entry(0, identity, found and summary_of(found, ()), {}), History())
