"""Answers that are typed and pasted into a real JupyterLab, graded for real, and read in a real browser."""

import pytest
from playwright.sync_api import expect
from support.commands import autograder, eventually
from support.marking import encoded, jupyterlab, picture, press
from support.notebooks import copy_of_kit, kit

from autograder.notebook.write import write_notebook

TYPED = r"""a) The **mean** is $\bar{x} = \frac{1}{n} \sum_i x_i$.
b) It is gone.

| k | $P(a|b)$ |
|---|---|
| 1 | 0.25 |

$$\sigma^2 = \mathbb{E}[x^2]$$

"""
COLOURS = {"red": [255, 0, 0], "blue": [0, 0, 255]}
COPY = """async (png) => {
  const blob = new Blob([Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0))], { type: "image/png" });
  await navigator.clipboard.write([new ClipboardItem({ "image/png": blob })]);
}"""
COLOUR = """async (image) => {
  await image.decode();
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  canvas.drawImage(image, 0, 0);
  return [...canvas.getImageData(0, 0, 1, 1).data].slice(0, 3);
}"""


def answer_in_lab(page, path, colour):
    cell = page.locator(".jp-MarkdownCell", has_text="Your answer to")
    cell.locator(".jp-RenderedMarkdown").dblclick(timeout=120_000)
    cell.locator(".cm-line").last.click(click_count=3)
    page.keyboard.insert_text(TYPED)
    page.evaluate(COPY, encoded(picture(colour, size=(240, 120))))
    page.keyboard.press("Control+v")
    expect(cell).to_contain_text("attachment:")

    def is_saved():
        page.keyboard.press("Control+s")
        page.wait_for_timeout(500)
        return '"image/png"' in path.read_text()

    eventually(is_saved)


@pytest.fixture
def course(tmp_path, browser):
    course = copy_of_kit(tmp_path / "course")
    (tmp_path / "lab").mkdir()
    with jupyterlab(tmp_path / "lab") as address_of:
        for colour in COLOURS:
            path = tmp_path / "lab" / f"{colour}.ipynb"
            path.write_bytes(write_notebook(kit().handout))
            window = {"width": 1200, "height": 4000}
            with browser.new_context(permissions=["clipboard-read", "clipboard-write"], viewport=window) as context:
                page = context.new_page()
                page.goto(address_of(path.name))
                answer_in_lab(page, path, colour)
    autograder(course, "grade", "kit", *(tmp_path / "lab").glob("*.ipynb"), "--out", "out", "--jobs", "1")
    return course


def shown_colour(answer):
    """Checks that the answer is whole, and returns its picture's colour."""
    expect(answer.locator("strong")).to_have_text("mean")
    expect(answer.locator("td")).to_have_text(["1", "0.25"])
    expect(answer.locator("math")).to_have_count(3)
    assert "\nb) It is gone." in answer.inner_text() and "\\frac" not in answer.inner_text()
    top, bottom = (answer.locator("mfrac > *").nth(index).bounding_box() for index in range(2))
    assert top["y"] + top["height"] <= bottom["y"]
    return answer.locator("img").evaluate(COLOUR)


def test_a_table_maths_and_a_pasted_picture_are_shown_everywhere(course, serve, new_page):
    server = serve(course / "out")
    page = new_page(server.address)
    page.get_by_text("Mark", exact=True).click()
    seen = []
    for place in ("1 of 2", "2 of 2"):
        expect(page.locator("#place")).to_have_text(place)
        seen.append(shown_colour(page.locator("#card .rich")))
        press(page, "f", "Enter")
    assert sorted(seen) == sorted(COLOURS.values())

    for number in (1, 2):
        page.goto(f"{server.root}/students/{number}")
        page.locator("#question-essay > summary").click()
        assert shown_colour(page.locator("#question-essay .rich")) in seen
        assert page.locator("#notebook img").evaluate(COLOUR) in seen
    assert server.stop() == 0
    for name, colour in COLOURS.items():
        report = new_page((course / f"out/reports/{name}.html").as_uri())
        assert shown_colour(report.locator("#question-essay .rich")) == colour
        assert report.locator("script").count() == 0
