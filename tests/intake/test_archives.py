import os
import random
import stat
import subprocess
import sys
import zipfile

import pytest
from support.downloads import take, work, write, zipped

from autograder.intake import choose, contents, tree

A, B = work("alice"), work("bob")


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


def patched(content, offset, value):
    """With a field changed in the first entry of the zip's index."""
    at = content.index(b"PK\x01\x02") + offset
    return content[:at] + value + content[at + len(value) :]


def nested(depth):
    return zipped({"stats.ipynb": A} if depth == 1 else {"inner.zip": nested(depth - 1)})


GOOD = zipped({"stats.ipynb": A})
BAD = {
    "cut short": (GOOD[:-30], "damaged zip"),
    "empty": (b"", "damaged zip"),
    "bad checksum": (patched(GOOD, 16, b"\0\0\0\0"), "damaged zip"),
    "understated size": (patched(GOOD, 24, (10).to_bytes(4, "little")), "damaged zip"),
    "huge size": (patched(GOOD, 24, (2**31).to_bytes(4, "little")), "limit of 250 MB"),
    "password": (patched(GOOD, 8, b"\1"), "password"),
    "bzip2": (zipped({"stats.ipynb": A}, zipfile.ZIP_BZIP2), "compression"),
    "climbs": (zipped({"stats.ipynb": A, "../../tools.py": ""}), "leads out of the zip"),
    "climbs to a dot file": (zipped({"stats.ipynb": A, "..\\.profile": ""}), "leads out of the zip"),
    "absolute": (zipped({"/tmp/stats.ipynb": A}), "leads out of the zip"),
    "link": (zipped({"stats.ipynb": A, link("tools.py"): "../notebook.py"}), "is a link"),
    "deep folders": (zipped({"a/" * 2000 + "stats.ipynb": A}), "40 folders deep"),
    "deep zips": (nested(4), "limit of 3 zips"),
    "many files": (zipped({"stats.ipynb": A} | {f"{n}.csv": "" for n in range(5000)}), "limit of 5,000"),
    "many notebooks": (zipped({f"stats ({n}).ipynb": A for n in range(51)}), "the limit is 50"),
    "swollen inner zip": (zipped({"inner.zip": bytes(2**21)}), "100 times its size"),
    "nothing": (zipped({}), "no notebook"),
}


@pytest.mark.parametrize("kind", BAD)
def test_a_bad_zip_is_refused_with_its_cause_and_stops_nobody_else(tmp_path, kind):
    content, cause = BAD[kind]
    found, _ = take(write(tmp_path / "subs", {"alice.zip": content, "bob.ipynb": B}))
    assert list(found) == ["alice", "bob"]
    assert cause in found["alice"].problem
    assert (found["alice"].content, found["bob"].content) == (content, B)
    assert cause in take(tmp_path / "subs/alice.zip")[0]["alice"].problem
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["alice.zip", "bob.ipynb", "subs"]


def test_zips_nest_up_to_the_limit(tmp_path):
    assert take(write(tmp_path, {"alice.zip": nested(3)}))[0]["alice"].content == A


def test_in_a_class_zip_only_the_student_with_the_bad_path_is_refused(tmp_path):
    write(tmp_path, {"class.zip": zipped({"alice/stats.ipynb": A, "alice/../../x.py": "", "bob/stats.ipynb": B})})
    found, _ = take(tmp_path / "class.zip")
    assert "leads out" in found["alice"].problem
    assert found["bob"].content == B


def test_inner_zips_count_towards_one_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(choose, "MAX_UNPACKED", 2**20)
    part = zipped({"zeros": bytes(400_000)})
    write(tmp_path, {"alice.zip": zipped({"stats.ipynb": A, "1.zip": part, "2.zip": part, "3.zip": part})})
    assert "limit of 1 MB" in take(tmp_path)[0]["alice"].problem


def test_a_zip_past_the_limit_is_refused_before_anything_in_it_is_read(tmp_path, monkeypatch):
    for module in (choose, contents):
        monkeypatch.setattr(module, "MAX_UNPACKED", 1000)
    monkeypatch.setattr(tree.Archives, "_read", lambda _, archive, member: pytest.fail(f"{member.filename} was read"))
    write(tmp_path, {"alice.zip": zipped(dict.fromkeys(["a.py", "b.txt", "c.ipynb", "d.ipynb", "e.ipynb"], A))})
    assert "unpacks past the limit" in take(tmp_path)[0]["alice"].problem


def test_zips_of_other_things_do_not_make_a_student_a_class(tmp_path):
    extras = {f"{name}.zip": zipped({"rows.csv": "1"}) for name in ("images", "weights", "logs")}
    write(tmp_path, {"subs/alice.zip": zipped({"regression.ipynb": A} | extras)})
    for path in (tmp_path / "subs", tmp_path / "subs/alice.zip"):
        assert {name: submission.content for name, submission in take(path)[0].items()} == {"alice": A}


@pytest.mark.parametrize(("limit", "value"), [("MAX_ZIP_INDEX", 1000), ("MAX_ZIP_FILES", 50)])
def test_a_zip_with_too_long_an_index_is_not_listed(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(tree, limit, value)
    write(tmp_path, {"alice.zip": zipped({f".git/{n}": "" for n in range(100)} | {"stats.ipynb": A})})
    assert "in one zip" in take(tmp_path)[0]["alice"].problem


def test_links_and_pipes_on_disk_are_not_read(tmp_path):
    folder = write(tmp_path, {"key.ipynb": B, "subs/alice/stats.ipynb": A}) / "subs"
    (folder / "bob.ipynb").symlink_to(tmp_path / "key.ipynb")
    (folder / "alice/data").symlink_to(tmp_path)
    os.mkfifo(folder / "carol.ipynb")
    found, _ = take(folder)
    assert found["alice"].content == A
    assert "is a link" in found["bob"].problem
    assert found["carol"].problem


def test_names_from_macos_and_windows_are_spelt_alike(tmp_path):
    content = zipped({"JoseXX.ipynb": A, "bob\\stats.ipynb": B}).replace(b"XX", "\u0301".encode())
    assert list(take(write(tmp_path, {"class.zip": content}))[0]) == ["José", "bob"]


def test_damage_anywhere_in_a_zip_never_raises(tmp_path):
    random_bytes = random.Random(0)
    original = zipped({"hw/stats.ipynb": A, "hw/tools.py": "x = 1", "hw/more.zip": GOOD})
    for number in range(400):
        damaged = bytearray(original)
        for _ in range(3):
            damaged[random_bytes.randrange(len(damaged))] = random_bytes.randrange(256)
        write(tmp_path, {f"student{number}.zip": bytes(damaged)})
    found, _ = take(tmp_path)
    assert len(found) == 400
    assert all(submission.problem or submission.content in (A, b"x = 1") for submission in found.values())


def test_intake_imports_nothing_heavy():
    code = "import sys, autograder.intake.find; print(*{'numpy', 'pandas', 'yaml', 'bs4'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""
