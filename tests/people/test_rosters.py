import io
from datetime import datetime, timedelta, timezone

import openpyxl
import pytest
from support.downloads import SAVED_AS, resaved, write

from autograder.errors import UserError
from autograder.people.roster import read_roster, submission_times
from autograder.submission import Person

ROSTER = (
    "Name,Username,Student ID,Email\n"
    '"Doe, Jane",jdoe,00501,jane@example.edu\n'
    "José Núñez,jnunez,00502,jose@example.edu\n"
    "Min Park,mpark,00503,\n"
)
PEOPLE = [
    Person(name="Doe, Jane", login="jdoe", id="00501", email="jane@example.edu"),
    Person(name="José Núñez", login="jnunez", id="00502", email="jose@example.edu"),
    Person(name="Min Park", login="mpark", id="00503"),
]


def read(tmp_path, content):
    return read_roster(write(tmp_path, {"roster": content}) / "roster")


def people(tmp_path, content):
    return [member.person for member in read(tmp_path, content).members]


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_roster_however_it_was_saved(tmp_path, form):
    assert people(tmp_path, resaved(ROSTER, **SAVED_AS[form])) == PEOPLE


def test_a_workbook_with_a_title_numbers_dates_and_a_sheet_of_notes(tmp_path):
    rows = [
        ["Spring"],
        [],
        ["Name", "ID", "Submitted at"],
        ["Иван Петров", 501, datetime(2027, 4, 3, 9, 30)],
        [],
        ["Bo", 502.0],
    ]
    roster = read(tmp_path, workbook(Notes=[["Ask about rooms"]], Class=rows))
    assert [member.person for member in roster.members] == [
        Person(name="Иван Петров", id="501"),
        Person(name="Bo", id="502"),
    ]
    assert submission_times(roster, None) == [datetime(2027, 4, 3, 9, 30), None]


def test_a_bare_list_of_names(tmp_path):
    assert [person.name for person in people(tmp_path, "ann\nben\n\ncy\n")] == ["ann", "ben", "cy"]


def test_a_bare_list_with_family_names_first_and_a_count_below_it(tmp_path):
    assert [person.name for person in people(tmp_path, "Doe, Jane\nNúñez, José\nTotal: 2\n")] == [
        "Doe, Jane",
        "Núñez, José",
    ]


def test_a_student_in_two_sections_is_one_person(tmp_path):
    (member,) = read(tmp_path, "name,id,section\nAnn Fox,1,A\nAnn Fox,1,B\n").members
    assert [row.line for row in member.rows] == [2, 3]


@pytest.mark.parametrize(
    ("column", "first"),
    [
        (["3/14/2027 11:59 PM"], datetime(2027, 3, 14, 23, 59)),
        (["14.03.2027 23:59"], datetime(2027, 3, 14, 23, 59)),
        (["2027/04/02 09:30"], datetime(2027, 4, 2, 9, 30)),
        (["2 Apr 2027 09:30"], datetime(2027, 4, 2, 9, 30)),
        (["2027-03-14 11:59 PM"], datetime(2027, 3, 14, 23, 59)),
        (["2027-04-02 09:30", "14/03/2027 10:00"], datetime(2027, 4, 2, 9, 30)),
        (["03/04/27 9:00", "14/03/27 10:00"], datetime(2027, 4, 3, 9)),
        (["03/04/2027 9:00", "3/14/2027 10:00"], datetime(2027, 3, 4, 9)),
        (["4/4/2027 9:00"], datetime(2027, 4, 4, 9)),
        (["2027/04/02 9:30:00 AM GMT-5"], datetime(2027, 4, 2, 9, 30, tzinfo=timezone(timedelta(hours=-5)))),
        (["2027-07-02 9:30 Europe/Paris"], datetime(2027, 7, 2, 9, 30, tzinfo=timezone(timedelta(hours=2)))),
    ],
)
def test_dates_as_people_write_them(tmp_path, column, first):
    roster = read(tmp_path, "name,submitted at\n" + "".join(f"s{n},{text}\n" for n, text in enumerate(column)))
    assert submission_times(roster, None)[0] == first


@pytest.mark.parametrize(
    ("roster", "cause"),
    [
        (b"", "is empty"),
        (b"PK\x03\x04...", "not an .xlsx workbook"),
        (b"\xd0\xcf\x11\xe0...", "Save it as .xlsx"),
        (workbook(A=[["name"], ["ann"]], B=[["name"], ["ben"]]), "several sheets .*: A, B"),
        ("name,id\nAnn,1\nИван Петров,2\n".encode("cp1251"), "line 3: its encoding"),
        (b"colour,size\nred,4\n", "no column that says who"),
        (b"name,id\n", "lists no students"),
        (b'name,id\n"Ann,1\nBen,2\n', "line 2: a quotation mark"),
        (b"name,id\nAnn,1\nBen,1\n", "lines 2 and 3: both have the id 1"),
        (b"name\nSam Lee\nBen\nsam lee\n", "lines 2 and 4: both have the name"),
        (b"name,id\nAnn,1.23457E+11\n", "line 2: a spreadsheet has rounded"),
        (b"name,submitted at\nann,03/04/2027 10:00\n", "line 2: '03/04/2027 10:00' could be day/month"),
        (b"name,submitted at\na,1/2/2027 1:00\nb,13/2/2027 1:00\nc,2/13/2027 1:00\n", "line 2"),
        (b"name,submitted at\nann,2027-03-04\n", "line 2: .* in full"),
        (b"name,submitted at\nann,March 4 10:00\n", "line 2: .* in full"),
        (b"name,submitted at\nann,46460.9\n", "line 2: .* not a date"),
    ],
)
def test_a_roster_that_cannot_be_read_names_the_cause(tmp_path, roster, cause):
    with pytest.raises(UserError, match=cause):
        submission_times(read(tmp_path, roster), None)
