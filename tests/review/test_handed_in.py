"""PDFs and photos that come with a notebook."""

import re
import zipfile
from io import BytesIO

from PIL import Image
from support.marking import answered, hand_in, picture, queue_of, save_of, send

from autograder.gradebook.scores import grades
from autograder.review import pdf


def scan(*colours):
    first, *rest = (Image.new("RGB", (60, 80), colour) for colour in colours)
    first.save(file := BytesIO(), "PDF", save_all=True, append_images=rest, creationDate=None, modDate=None)
    return file.getvalue()


def test_pdfs_and_photos_are_shown_and_belong_to_the_answer(book, client):
    files = {"work.pdf": scan("red", "blue"), "photo.heic": picture("red", "HEIF", (64, 64)), "bad.pdf": b"%PDF-1"}
    hand_in(book, "a", answered("See my PDF."), attachments=files)
    hand_in(book, "b", answered("See my PDF."), attachments={"work.pdf": scan("green")})
    pages = [
        client.get(address).text
        for address in re.findall(r'data-load="(.*?)"', client.get("/mark?question=why&student=1").text)
    ]
    assert sorted(page.count("<img") for page in pages) == [0, 1, 2] and "damaged" in "".join(pages)
    assert zipfile.ZipFile(BytesIO(client.get("/students/1/download").data)).read("bad.pdf") == b"%PDF-1"

    assert send(client, *(save_of(answer, adjustment=2) for answer in queue_of(client))) == ["", ""]
    hand_in(book, "b", answered("See my PDF."), attachments={"work.pdf": scan("black")})
    assert [grade.scores["why"] for grade in grades(book)] == [2, None]


def test_a_long_or_slow_pdf_says_so(book, client, monkeypatch):
    hand_in(book, "a", answered("A"), attachments={"long.pdf": scan(*["white"] * (pdf.MAX_PAGES + 1))})
    hand_in(book, "b", answered("B"), attachments={"slow.pdf": scan("grey")})
    assert "first 40 of 41 pages" in client.get("/students/1/files/0").text
    monkeypatch.setattr(pdf, "MAX_SECONDS", 0)
    assert "took over" in client.get("/students/2/files/0").text
