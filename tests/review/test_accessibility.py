"""Every page, in light and dark and at a phone's width, as axe-core sees it."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from support.gradebooks import fill_class, png
from support.marking import answered, hand_in, picture, text

from autograder.gradebook.changes import Comment, Drop
from autograder.gradebook.store import Gradebook
from autograder.reports.outputs import write_outputs
from autograder.similarity.compare import compare_class
from autograder.submission import Identity

WIDE = "$$" + " + ".join(f"w_{{{n}}} x_{{{n}}}" for n in range(30)) + "$$\n\n" + "|long" * 20 + "\n" + "|-" * 20
ANSWER = f"The **training** error is $x^2$, and $\\frac{{$ \n\n![](attachment:image.png) ![](gone.png)\n\n{WIDE}"
SCREENS = {"light": ("light", 1280), "dark": ("dark", 1280), "phone": ("light", 360)}


def faults_of(page, root, paths, screen):
    scheme, width = SCREENS[screen]
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 740})
    faults = []
    for path in paths:
        assert page.goto(root + path).ok or path == "/students/99"
        page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == width, path
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)"), path
        for rule in Axe().run(page).response["violations"]:
            if rule["impact"] in ("serious", "critical"):
                faults.append((path, rule["id"], [node["html"][:120] for node in rule["nodes"][:3]]))
    return faults


@pytest.mark.parametrize("screen", SCREENS)
def test_the_review_pages(book, serve, new_page, screen):
    plot = {"source": "plot()", "outputs": [{"data": {"image/png": png()}}, {"text": "Done"}]}
    for student, word in [("a", "training"), ("b", "training"), ("c", "validation")]:
        hand_in(book, student, answered(text(ANSWER.replace("training", word), picture("red", size=(900, 90))), plot))
    book.record_missing(Identity(student="d"))
    book.decide(Comment(text="long" * 50), "a")
    server = serve(book.folder)
    page = new_page(server.address, bypass_csp=True)
    page.goto(f"{server.root}/mark?question=why")
    page.keyboard.type("1cA comment\n")
    page.get_by_text("All saved").wait_for()
    paths = [
        "/",
        "/log",
        "/held?student=1",
        "/students/4",
        "/students/1",
        "/students/1/notebook",
        "/students/1/report",
        "/students/99",
    ]
    marking = [f"/mark?question=why&student={number}" for number in (1, 3)]
    assert faults_of(page, server.root, paths + marking, screen) == []


@pytest.mark.parametrize("screen", SCREENS)
def test_the_reports(tmp_path, serve, new_page, screen):
    with Gradebook.open(fill_class(tmp_path, 8)) as book:
        book.decide(Drop(mode="full-marks", reason="Our fault"), question="cost")
        write_outputs(book)
        compare_class(book, 2)
    server = serve(tmp_path)
    paths = ["/", "/outputs/class.html", "/outputs/reports/s0000.html", "/outputs/similarity.html"]
    assert faults_of(new_page(server.address, bypass_csp=True), server.root, paths, screen) == []
