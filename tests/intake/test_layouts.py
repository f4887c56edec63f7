import pytest
from support.downloads import EXPORT, HANDOUT, OTHER, STUB, found_in, notebook, receipts, take, work, write, zipped

from autograder.errors import UserError

A, B, C = work("alice"), work("bob"), work("carol")
OTTER = {"__zip_filename__": "stats.zip", ".OTTER_LOG": b"not a pickle"}

CLASSES = {
    "files": {"alice.ipynb": A, "bob.IPYNB": B},
    "saved by a browser": {"alice.ipynb.json": A, "bob.txt": B},
    "a folder each": {"alice/stats.ipynb": A, "bob/whatever (1).ipynb": B},
    "a zip each": {"alice.zip": zipped({"stats.ipynb": A, **OTTER}), "bob.ZIP": zipped({"x/y/mine.ipynb": B})},
    "mixed": {"alice.ipynb": A, "bob/stats.zip": zipped({"stats.ipynb": B})},
    "wrapped": {"cs101/alice.ipynb": A, "cs101/bob.ipynb": B},
    "wrapped folders": {"cs101/alice/stats.ipynb": A, "cs101/bob/stats.ipynb": B},
    "wrapped twice": {"cs101/spring/alice.ipynb": A, "cs101/spring/bob.ipynb": B},
    "sections": {"section 1/alice.ipynb": A, "section 2/bob/stats.ipynb": B},
    "a late folder": {"alice.ipynb": A, "late/bob.ipynb": B},
    "clutter": {
        "alice.ipynb": A,
        ".ipynb_checkpoints/alice-checkpoint.ipynb": C,
        "__MACOSX/._alice.ipynb": b"\0",
        ".DS_Store": b"\0",
        "data/rows.csv": "1",
        "bob/stats.ipynb": B,
        "bob/.ipynb_checkpoints/stats-checkpoint.ipynb": C,
    },
}


def contents(*paths):
    return {student: submission.content for student, submission in take(*paths)[0].items()}


@pytest.mark.parametrize("layout", CLASSES)
@pytest.mark.parametrize("name", ["submissions", "monday", "submissions.zip", "monday.zip"])
def test_a_class_in_any_layout(tmp_path, layout, name):
    files = CLASSES[layout]
    write(tmp_path, {name: zipped(files)}) if name.endswith(".zip") else write(tmp_path / name, files)
    assert contents(tmp_path / name) == {"alice": A, "bob": B}


@pytest.mark.parametrize(
    "files",
    [
        {"alice.ipynb": A},
        {"alice/stats.ipynb": A, "alice/tools.py": "x = 1"},
        {"alice/stats (1).ipynb": A, "alice/old/stats.ipynb": HANDOUT},
        {"alice/alice_hw1_final.ipynb": A},
        {"alice.zip": zipped({"stats.ipynb": A, **OTTER})},
        {"alice.zip": zipped({"Desktop/ML course/stats.ipynb": A})},
        {"alice.zip": zipped({"stats.ipynb": A, "kernels.ipynb": OTHER})},
        {"alice.zip": zipped({"stats.ipynb": A, "kernels.ipynb": OTHER, "plots.ipynb": OTHER})},
        {"alice.zip": zipped({"inner.zip": zipped({"stats.ipynb": A})})},
    ],
)
def test_a_name_is_the_same_alone_in_a_class_and_after_late_work(tmp_path, files):
    folder = write(tmp_path / "monday", files)
    (own,) = folder.iterdir()
    assert contents(own) == contents(folder) == {"alice": A}
    write(folder, {"bob.ipynb": B, "carol/stats.ipynb": C})
    assert contents(folder) == contents(*folder.iterdir()) == {"alice": A, "bob": B, "carol": C}


@pytest.mark.parametrize(
    "stems",
    [
        ["stats", "stats (1)", "HW"],
        ["1", "2", "3"],
        ["s01", "s02", "s03"],
        ["hw_1_2_alice", "hw_1_2_bob", "hw_1_2_carol"],
        ["stats_2027_11_12T10_00_00_1", "stats_2027_11_12T10_00_00_2", "ann_2027_1_2_x"],
        ["Doe, Jane", "=1+1", "李雷"],
    ],
)
def test_each_file_of_a_class_is_a_student(tmp_path, stems):
    expected = dict(zip(stems, [A, B, C], strict=True))
    assert contents(write(tmp_path / "subs", {f"{stem}.ipynb": text for stem, text in expected.items()})) == expected


@pytest.mark.parametrize(
    "files",
    [
        {"solution.ipynb": A},
        {"solution.ipynb": A, "blank.ipynb": HANDOUT},
        {"stats.ipynb": A, "stats (1).ipynb": B},
        {"trial1.ipynb": A, "trial2.ipynb": B},
        {"solution/stats.ipynb": A, "draft/stats.ipynb": B},
    ],
)
def test_a_folder_with_any_name_can_hold_a_few_trials(tmp_path, files):
    expected = {name.partition("/")[0].removesuffix(".ipynb"): content for name, content in files.items()}
    assert contents(write(tmp_path / "trial", files)) == expected


def test_a_folder_of_several_students_is_split_and_held_if_it_lies_among_single_students(tmp_path):
    files = {
        f"{day}/{name}.ipynb": work(name) for day, name in zip("mmmff", ("ann", "ben", "cy", "dee", "eli"), strict=True)
    }
    found = receipts(write(tmp_path, files))
    assert {name: receipt.doubt for name, receipt in found.items()} == dict.fromkeys(
        ["ann", "ben", "cy", "dee", "eli"], ""
    )
    found = receipts(write(tmp_path, {"zed.ipynb": A}))
    assert [name for name in found if "may be one student's folder" not in found[name].doubt] == ["zed"]


@pytest.mark.parametrize(
    ("layout", "senders"),
    [
        ("files", ["ann", "ben", "cy_101_9001_a"]),
        ("folders", ["cy_101_9001_a", "monday"]),
        ("single", ["subs"]),
        ("canvas", ["ann", "ben", "cy_101"]),
    ],
)
def test_a_layout_that_staff_name_is_used_without_doubt(tmp_path, layout, senders):
    write(tmp_path / "subs", {"monday/ann.ipynb": A, "monday/ben.ipynb": B, "cy_101_9001_a.ipynb": C})
    found = receipts(tmp_path / "subs", layout=layout)
    assert (list(found), {receipt.doubt for receipt in found.values()}) == (senders, {""})


def test_namesakes_in_two_folders_are_two_attempts(tmp_path):
    write(tmp_path, {"subs/sam.ipynb": A, "subs/late/sam.ipynb": B})
    assert {submission.content for _, submission in found_in(tmp_path / "subs")[0]} == {A, B}


def test_one_name_twice_in_a_folder_is_one_attempt_and_the_report_says_which_file(tmp_path):
    found, _ = take(write(tmp_path / "subs", {"sam.ipynb": HANDOUT, "sam.zip": zipped({"stats.ipynb": A})}))
    assert found["sam"].content == A
    assert "sam.ipynb is the handout" in found["sam"].notes[0].message


def test_pdfs_and_photos_come_along(tmp_path):
    files = {"ann.ipynb": A, "ann.pdf": "1", "ben/stats.ipynb": B, "ben/scans/Page.JPG": "2", "ben/data/cat.png": "3"}
    found, intake = take(write(tmp_path, files))
    assert [each.attachments for each in found.values()] == [{"ann.pdf": b"1"}, {"Page.JPG": b"2"}]
    assert not intake.warnings


def test_a_path_given_twice_is_one_student(tmp_path):
    folder = write(tmp_path / "subs", {"alice.ipynb": A})
    assert contents(folder, folder, folder / "alice.ipynb") == {"alice": A}


@pytest.mark.parametrize(
    ("other", "why", "kind"),
    [
        (HANDOUT, "is the handout", "skipped"),
        (OTHER, "is not this assignment", "skipped"),
        (A[:50], "can't be read", "skipped"),
        (work("a long draft\n    x = 1\n    y = 2", spread=STUB), "leaves more questions unanswered", "attention"),
    ],
)
@pytest.mark.parametrize("names", [("stats.ipynb", "stats (1).ipynb"), ("stats (1).ipynb", "stats.ipynb")])
def test_of_two_notebooks_the_one_with_the_work_is_graded(tmp_path, other, why, kind, names):
    submission = take(write(tmp_path, {f"alice/{names[0]}": A, f"alice/{names[1]}": other}))[0]["alice"]
    (note,) = submission.notes
    assert (submission.content, note.kind) == (A, kind)
    assert note.message.startswith(f"Graded alice/{names[0]}, because alice/{names[1]} {why}")


def test_a_script_is_graded_when_it_holds_the_work(tmp_path):
    files = {"ann.py": EXPORT, "ben/stats.py": EXPORT, "ben/a.py": "x = 1", "cy/s.py": EXPORT, "cy/s.ipynb": HANDOUT}
    assert contents(write(tmp_path, files | {"dee/s.py": EXPORT, "dee/s.ipynb": A})) == {
        "ann": EXPORT,
        "ben": EXPORT,
        "cy": EXPORT,
        "dee": A,
    }


def test_modules_come_along_but_nothing_that_the_grader_supplies(tmp_path):
    kept = {"tools.py": b"x = 1", "lib/__init__.py": b"", "extra.ipynb": OTHER}
    dropped = ["autograder/__init__.py", "autograder.py", "data/a.py", "test_public.py", "plots.py", "weights.npy"]
    files = {"stats.ipynb": A, **kept, **dict.fromkeys(dropped, b"x = 2")}
    write(tmp_path, {"alice.zip": zipped({f"hw/{name}": content for name, content in files.items()})})
    assert take(tmp_path / "alice.zip")[0]["alice"].files == kept


def test_a_loose_module_reaches_only_those_who_import_it_and_replaces_no_library(tmp_path):
    files = {"alice.ipynb": notebook("import numpy, tools"), "bob.ipynb": B, "tools.py": "x = 1", "numpy.py": "x = 2"}
    found, intake = take(write(tmp_path, files))
    assert {student: found[student].files for student in found} == {"alice": {"tools.py": b"x = 1"}, "bob": {}}
    assert "tools.py" in intake.warnings[0]


def test_what_is_not_a_notebook_is_never_dropped_in_silence(tmp_path):
    files = {"alice.ipynb": A, "bob.pdf": "%PDF", "carol/report.pdf": "%PDF", "dan.rar": "Rar!", "out/x.ipynb": B}
    found, intake = take(write(tmp_path, files), ignore=[tmp_path / "out"])
    assert list(found) == ["alice", "carol", "dan"]
    assert "only report.pdf" in found["carol"].problem
    assert "Submit a .zip" in found["dan"].problem
    assert "bob.pdf" in intake.warnings[0]
    assert (found["carol"].filename, found["carol"].content) == ("report.pdf", b"%PDF")


def test_no_submissions_is_an_error(tmp_path):
    with pytest.raises(UserError, match="no submissions"):
        take(tmp_path)
    with pytest.raises(UserError, match=r"no submissions.*notes\.pdf"):
        take(write(tmp_path, {"notes.pdf": "%PDF"}))
    with pytest.raises(UserError, match="no file or folder"):
        take(tmp_path / "typo")
