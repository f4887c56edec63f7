"""What each platform does with an uploaded sheet or zip: small models of the rules in its importer.

Canvas's and Moodle's follow their source code. Blackboard's and Brightspace's follow their help pages.
`live` is the platform's gradebook, {(student, column): grade}, which an import changes in place.
"""

import csv
import io
import re
import zipfile
from pathlib import PurePosixPath


def canvas_import(content, live):
    """Any cell that differs from the live grade is a change, even a blank one."""
    header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    assert len(header) > 3 and header[:2] == ["Student", "ID"]
    first = header.index("Section") + 1
    assert header[2 : first - 1] in ([], ["SIS Login ID"], ["SIS User ID", "SIS Login ID"])
    for row in rows:
        assert len(row) == len(header)
        for heading, cell in list(zip(header, row, strict=True))[first:] if row[1] else ():
            if not re.search("(Current|Final|Override) (Score|Points|Grade)", heading):
                live[row[1], re.fullmatch(r".* \((\d+)\)", heading)[1]] = cell


def canvas_reupload(content, attachments):
    """Returns each user's file. The first two numbers in a name must be a user and an attachment of theirs."""
    comments = {}
    for name, file in _unzipped(content).items():
        user, attachment = [part for part in PurePosixPath(name).name.split("_") if part.isdigit()][:2]
        assert attachments[attachment] == user and user not in comments
        comments[user] = file
    return comments


def moodle_import(content, live, changed_since):
    """A row is skipped if its grade is blank or out of range, or has changed since the sheet was downloaded."""
    rows = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    assert {"Identifier", "Grade", "Last modified (grade)"} <= set(rows.fieldnames)
    for row in rows:
        key = (row["Identifier"].removeprefix("Participant "), "Grade")
        if row["Grade"] and float(row["Grade"]) <= float(row["Maximum Grade"]) and not changed_since(key, row):
            live[key] = row["Grade"]


def moodle_feedback(content, members):
    """Returns each user's files. `members` has the users behind each number: a participant's, or a team's."""
    files = {}
    for name, file in _unzipped(content).items():
        _, number, *plugin = name.partition("/")[0].split("_")
        assert plugin[:2] == ["assignsubmission", "file"]
        for user in members[number]:
            files.setdefault(user, {})[name.partition("/")[2]] = file
    return files


def blackboard_import(content, live):
    """Rows go by Username, and columns by the id after the bar. A column without one would be made afresh."""
    rows = csv.DictReader(io.StringIO(content.decode("utf-16")), delimiter="\t")
    for row in rows:
        for heading in set(row) - {"Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"}:
            live[row["Username"], re.fullmatch(r".*\|(\d+)", heading)[1]] = row[heading]


def brightspace_import(content, live):
    rows = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    assert rows.fieldnames[0] in ("OrgDefinedId", "Username") and rows.fieldnames[-1] == "End-of-Line Indicator"
    for row in rows:
        assert row["End-of-Line Indicator"] == "#"
        for heading, cell in row.items():
            if item := re.match(r"(.*) Points Grade", heading):
                live[row["Username"].removeprefix("#"), item[1]] = cell


def _unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
