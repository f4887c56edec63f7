import csv
import random

import numpy as np
import pytest
from support import programs
from support.gradebooks import MARKUP, new_book, notebook, result, submission
from typer.testing import CliRunner

from autograder.cli.app import app
from autograder.gradebook.scores import grades
from autograder.similarity import ranking
from autograder.similarity.compare import compare_class
from autograder.similarity.fingerprints import runs_of
from autograder.submission import Identity


def book_of(folder, work):
    book = new_book(folder, handout=programs.HANDOUT)
    for student, cells in work.items():
        book.record(submission(student, notebook(*programs.HANDOUT, *cells)), result(), "key")
    return book


@pytest.mark.parametrize("seed", range(3))
def test_nine_of_ten_disguised_copies_are_in_the_top_fifteen_of_a_class_of_200(tmp_path, seed):
    rng = random.Random(seed)
    work = {f"honest{number:03}": programs.honest(rng) for number in range(190)}
    copies = {(f"copy{number}", source) for number, source in enumerate(rng.sample(sorted(work), 10))}
    for copy, source in sorted(copies):
        work[copy] = programs.disguised(rng, work[source])
    with book_of(tmp_path, work) as book:
        top = {(match.first, match.second) for match in compare_class(book, 15)}
    assert len(top & copies) >= 9


def test_names_comments_strings_and_layout_leave_the_runs_unchanged():
    plain = "def f(x, y):\n    total = np.sum(x * x) + y\n    print('sum', total)\n    return total / 2"
    dressed = (
        '%time\ndef g(a,b):  # mine\n\t"""Doc\n\tstring."""\n\tτ=numpy.sum(a*a\n\t)+b\n\n\tprint("it",τ);\n\treturn τ/2'
    )
    assert runs_of(plain).hashes.tolist() == runs_of(dressed).hashes.tolist() != []
    assert runs_of(plain).hashes.tolist() != runs_of(plain.replace("x * x", "x * y")).hashes.tolist()


@pytest.mark.parametrize("source", ["", "x", "'''open", "'open\n" * 20, "((((((((((((", "\\", "a = 1 \\\n + 2 + 3 + 4"])
def test_broken_code_gives_runs_that_lie_on_its_lines(source):
    runs = runs_of(source)
    assert len(runs.hashes) == len(runs.first) == len(runs.last)
    assert all(last <= source.count("\n") for last in runs.last)


def test_the_handout_and_what_most_of_the_class_has_count_for_nothing(tmp_path):
    lecture = programs.honest(random.Random(0))
    edited = [f"{source}\n# edited" for source in programs.HANDOUT]
    with book_of(tmp_path / "handout", {"a": edited, "b": edited}) as book:
        assert compare_class(book, 10) == []
    with book_of(tmp_path / "lecture", {f"s{number}": lecture for number in range(8)}) as book:
        assert compare_class(book, 10) == []


def test_one_shared_line_scores_far_below_a_whole_copy(tmp_path):
    whole, line = programs.honest(random.Random(0)), ["answer = sorted(values)[3] + 1"]
    with book_of(tmp_path, {"a": whole, "b": whole, "c": line, "d": line}) as book:
        first, second = compare_class(book, 10)
    assert (first.first, first.score, second.first) == ("a", 1.0, "c")
    assert second.score < 0.3


def test_a_group_is_not_compared_with_itself_and_helper_files_count(tmp_path):
    cells = programs.honest(random.Random(0))
    with book_of(tmp_path, {}) as book:
        book.record(submission("a", notebook(*cells), group=("b",)), result(), "key")
        book.record(submission("b", notebook(*cells), group=("a",)), result(), "key")
        hidden = submission("c").model_copy(update={"files": {"mine.py": "\n".join(cells).encode()}})
        book.record(hidden, result(), "key")
        book.record(submission("unreadable", b"%PDF"), result(), "key")
        book.record_missing(Identity(student="missing"))
        assert [(match.first, match.second) for match in compare_class(book, 10)] == [("a", "c")]


def test_ranking_in_blocks_equals_ranking_at_once(monkeypatch):
    rng = np.random.default_rng(0)
    runs = [np.unique(rng.integers(0, 300, 40).astype(np.uint64)) for _ in range(30)]
    whole = ranking.rank(runs, 50)
    monkeypatch.setattr(ranking, "BLOCK", 7)
    blocked = ranking.rank(runs, 50)
    assert (blocked.pairs, blocked.typical) == (whole.pairs, whole.typical)
    assert len(whole.pairs) == 50


def test_the_command_writes_both_files_as_text_and_changes_no_grade(tmp_path):
    rng = random.Random(0)
    cells = [f"{cell}  # {MARKUP}" for cell in programs.honest(rng)]
    with book_of(tmp_path, {"=1+1": cells, MARKUP: cells, "other": programs.honest(rng)}) as book:
        before = list(grades(book))
        assert CliRunner().invoke(app, ["similarity", str(tmp_path)]).exit_code == 0
        assert list(grades(book)) == before
    header, *rows = csv.reader((tmp_path / "similarity.csv").read_text().splitlines())
    assert header == ["student_a", "student_b", "score"]
    assert rows[0] == [MARKUP, "'=1+1", "1.0000"]
    assert [row[2] for row in rows] == sorted((row[2] for row in rows), reverse=True)
    page = (tmp_path / "similarity.html").read_text()
    assert 'class="shared"' in page and "&lt;script&gt;" in page and "<script" not in page


@pytest.mark.parametrize("size", [0, 1])
def test_a_class_too_small_to_compare(tmp_path, size):
    with book_of(tmp_path, {str(number): ["x = 1"] for number in range(size)}) as book:
        assert compare_class(book, 10) == []
    assert "No two submissions" in (tmp_path / "similarity.html").read_text()
