import random
import re

import numpy as np
import pytest
from support.gradebooks import TIERS, compute_grade, new_book, notebook, ran, result, submission

from autograder.course.config import Config, Question
from autograder.reports.analysis import Analysis
from autograder.reports.overview import class_page
from autograder.results import Choice, Measurement, Note, QuestionResult, Result
from autograder.submission import Identity


def analyse(table, tests=lambda name, score: ()):
    config = Config(title="T", questions={name: Question(points=1) for name in table[0]})
    analysis = Analysis(config.questions)
    for row in table:
        questions = tuple(QuestionResult(id=name, score=score, tests=tests(name, score)) for name, score in row.items())
        found = Result(status="graded", questions=questions)
        analysis.add(compute_grade(config, Identity(student="a"), found), questions)
    return analysis.items


def section(page, heading):
    return " ".join(re.sub(r"<[^>]*>", " ", page.partition(f">{heading}")[2].partition("<h2")[0]).split())


def test_difficulty_and_discrimination_agree_with_numpy_and_flag_the_suspects():
    skills = [random.Random(seed).random() for seed in range(40)]
    table = [{"a": s, "b": s**2, "c": s**0.5, "backwards": (1 - s) / 2, "hard": s / 10, "easy": 1} for s in skills]
    items, scores = analyse(table), np.array([list(row.values()) for row in table])
    assert items["b"].mean == pytest.approx(scores[:, 1].mean(), abs=1e-4)
    rest = scores.sum(axis=1) - scores[:, 1]
    assert items["b"].discrimination == pytest.approx(np.corrcoef(scores[:, 1], rest)[0, 1], abs=1e-4)
    assert items["easy"].discrimination is None
    assert [name for name, item in items.items() if item.suspicions] == ["backwards", "hard"]
    assert not any(item.suspicions for item in analyse(table[:5]).values())


def test_a_popular_wrong_option_and_a_test_that_nobody_passes_are_flagged():
    def tests(name, score):
        if name == "code":
            return ran("passed", "Fair"), ran("failed", "Unfair")
        return (ran("passed" if score else "failed", choice=Choice(chosen="b" if score else "c")),)

    items = analyse([{"code": 0.5, "concept": float(number < 4)} for number in range(12)], tests)
    assert items["code"].suspicions == ["Nobody passed “Unfair”"]
    assert items["concept"].suspicions == ["More students chose c than the right answer. Check the key."]


def test_the_page_says_what_to_reteach_and_who_needs_attention(tmp_path):
    misled = ran(choice=Choice(chosen="a", misconception="Stable is unbiased"))
    work = notebook("early = 1", 'check("why")', "given = 1", "def f(): return 41", 'check("code")')
    with new_book(tmp_path, handout=["given = 1", 'check("code")', 'check("why")']) as book:
        found = {
            **{f"tau{number}": result(mistake="Divides by tau") for number in range(3)},
            **{f"odd{number}": result(fingerprint="x", tests=(ran(message="Wrong values"),)) for number in range(2)},
            "lone": result(fingerprint="y", tests=(ran(),)),
            "misled": result(tests=(misled,)),
            "slow": result(tests=(ran(timed_out=True),)),
            "hung": result(notes=(Note(kind="timed-out", message="Stopped", cell=4),)),
            "twice": result(notes=(Note(kind="attention", message="Two notebooks"), Note(kind="skipped", message="x"))),
            "pdf": Result(status="unreadable", cause="A PDF"),
        }
        for student, each in found.items():
            book.record(submission(student, work), each, "key")
        page = class_page(book)
    assert re.search(r"3 students Divides by tau .* 1 student Stable is unbiased", section(page, "What to reteach"))
    assert section(page, "Needs attention") == (
        "hung needs-review Cell 4: Stopped pdf unreadable A PDF slow needs-review Ran out of time in code. "
        "twice needs-review Two notebooks"
    )
    assert section(page, "Same wrong output").endswith(
        '2 students on code Wrong values odd0 , odd1 # %% mistake="code" feedback="..." def f(): return 41'
    )


def test_a_target_has_its_tiers_leaders_and_claims(tmp_path):
    with new_book(tmp_path) as book:
        for student, value, claimed in [("a", 3.9, 2.0), ("b", 3.4, 3.4), ("c", 1e50, None), ("d", 3.0, None)]:
            measured = Measurement(
                metric="rmse", value=value, low=value * 0.9, high=value * 1.1, rows=9, tiers=TIERS, claimed=claimed
            )
            book.record(submission(student), result(tests=(ran(measurement=measured),)), "key")
        text = section(class_page(book), "Target:")
    assert "2 of 4 reached the top tier" in text and "1 of 2 claimed less" in text
    assert text.endswith("Leaderboard d 3 b 3.4 a 3.9 c 1e+50")
