"""Whatever a student adds in an answer's place reaches the TA, and a mark is tied to all of it."""

import html
import json
import re
import struct
import tempfile
import zlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.gradebooks import MARKUP, notebook, plot_cell
from support.marking import (
    HANDOUT,
    LABEL,
    answered,
    app_for,
    book_with_handout,
    encoded,
    hand_in,
    picture,
    queue_of,
    save_of,
    send,
    signed_in,
    text,
)

from autograder.gradebook.scores import grades
from autograder.notebook.cells import Cell
from autograder.notebook.written import MAX_ANSWER, find_answers

RED, BLUE = picture("red"), picture("blue")
PASTED = "![image.png](attachment:image.png)"


def card(client, number=1):
    """The answer as the marking page shows it, without what is folded away."""
    page = client.get(f"/mark?question=why&student={number}").text
    shown = page.partition('<div id="card">')[2].partition("</article>")[0]
    return re.sub(r"<details>.*</details>", "", shown, flags=re.DOTALL)


def visible(page):
    return html.unescape(re.sub(r"<[^>]*>", "", page))


def everywhere(client):
    return [card(client), client.get("/students/1").text, client.get("/students/1/report").text]


# Each of these holds a word or a picture of the student's where the braces are.
HANDOUT_LINES = [line for cell in HANDOUT for line in cell.source.split("\n") if line]
WORDS_IN = [
    "{}", "**{}**", "- {}", "> {}", "# {}", "    {}", "`{}`", "```\n{}", "$\\text{{{}}}$", "$$\\frac{{ {}",
    "| a | b |\n|---|---|\n| {} | 1 |", "| a |\n|---|\n| 1 | {} |", "<!-- {}", "<!-- {} -->", "<{}>", "<script>{}",
    "<div hidden>{}</div>", "<style>{}</style>", "[x]: {}", "[see]({})", "![{}](nowhere.png)", "a<b {}>c",
]  # fmt: skip
words = st.tuples(st.just("word"), st.sampled_from(WORDS_IN))
others = st.tuples(st.sampled_from(["pasted", "tag", "inline", "unused", "plot", "code", "printed", "raw"]), st.none())
noise = st.sampled_from(["", *HANDOUT_LINES, *(cell.source for cell in HANDOUT)]) | st.text(max_size=12)
additions = st.lists(st.tuples(noise, words | others, noise), min_size=1, max_size=4)
places = st.sampled_from(["instead", "below", "above", "under the label", "in the prompt", "in the next cell"])


def added_cell(addition, index):
    """Returns the cell, and the word or the picture that must reach the TA."""
    above, (kind, pattern), below = addition
    word, png = f"zq{index}word", picture((index, 9, 9))

    def prose(middle, pasted=None):
        return text(f"{above}\n\n{middle}\n\n{below}", pasted)

    return {
        "word": (prose((pattern or "").format(word)), word),
        "pasted": (prose(PASTED, png), encoded(png)),
        "tag": (prose('<img src="attachment:image.png" width=50>', png), encoded(png)),
        "inline": (prose(f"![](data:image/png;base64,{encoded(png)})"), encoded(png)),
        "unused": (prose("See below.", png), encoded(png)),
        "plot": (plot_cell(encoded(png)), encoded(png)),
        "code": ({"cell_type": "code", "source": f"{above}\n{word}"}, word),
        "printed": ({"cell_type": "code", "source": "print(x)", "outputs": [{"text": word}]}, word),
        "raw": ({"cell_type": "raw", "source": f"{above}\n{word}"}, word),
    }[kind]


def placed(cells, place):
    document = json.loads(answered(*cells))
    given_cells, first = document["cells"], cells[0]
    untouched = text(HANDOUT[4].source)
    if place == "below":
        given_cells.insert(4, untouched)
    elif place == "above":
        given_cells.insert(4 + len(cells), untouched)
    elif first["cell_type"] != "markdown":
        pass
    elif place == "under the label":
        given_cells[4]["source"] = f"{LABEL}\n\n{first['source']}"
    elif place == "in the prompt":
        given_cells[3:5] = [first | {"source": f"{HANDOUT[3].source}\n\n{first['source']}"}]
    elif place == "in the next cell":
        given_cells[4 + len(cells)] = first | {"source": f"{first['source']}\n\n{HANDOUT[5].source}"}
        del given_cells[4]
    return notebook(*given_cells)


@settings(max_examples=250)
@given(additions, places, st.integers(0, 3))
def test_all_that_is_added_reaches_the_ta_and_changing_it_unmarks(additions, place, changed):
    cells, wanted = zip(*(added_cell(each, index) for index, each in enumerate(additions)), strict=True)
    with tempfile.TemporaryDirectory() as folder, book_with_handout(Path(folder)) as book:
        client = signed_in(app_for(book))
        hand_in(book, "a", placed(cells, place))
        shown = card(client)
        for each in wanted:
            assert each in (visible(shown) if each.startswith("zq") else shown)

        assert send(client, save_of(queue_of(client)[0], adjustment=1)) == [""]
        hand_in(book, "a", placed(cells, place).replace(b"x + 2", b"x * 2"))
        assert next(grades(book)).scores["why"] == 1

        changed %= len(cells)
        other = [*cells[:changed], added_cell(additions[changed], 99)[0], *cells[changed + 1 :]]
        hand_in(book, "a", placed(other, place))
        assert next(grades(book)).scores["why"] is None


def found(handout, cells, **answer_cells):
    as_cells = [[Cell("markdown", each) if isinstance(each, str) else each for each in row] for row in (cells, handout)]
    return {name: answer.text for name, answer in find_answers(*map(tuple, as_cells), answer_cells).items()}


def test_answers_stay_apart_where_the_handout_repeats_itself():
    stub, solved = Cell("code", "def f(x):\n    ..."), Cell("code", "def f(x):\n    return x")
    handout = ["Explain.", "YOUR ANSWER HERE", stub, "Explain.", "YOUR ANSWER HERE", "The end"]
    work = ["Explain.", "One", solved, "Explain.", "YOUR ANSWER HERE\n\nTwo", "The end"]
    assert found(handout, work, first=1, second=4) == {"first": "One", "second": "Two"}
    assert found(handout, handout, first=1, second=4) == {"first": "", "second": ""}


@pytest.mark.parametrize(
    ("cell", "typed"),
    [
        ("| k | error |\n|---|---|", "| k | error |\n|---|---|\n| 1 | 0.2 |"),
        ("| k | error |\n|---|---|\n| 1 | ? |", "| k | error |\n|---|---|\n| 1 | 0.2 |"),
        ("a)\n\nb)", "a) Bias\n\nb) Variance"),
    ],
)
def test_a_form_that_was_filled_in_is_shown_with_its_headings(cell, typed):
    assert found(["Why?", cell, "Next"], ["Why?", typed, "Next"], why=1) == {"why": typed}


@pytest.mark.parametrize(
    "work",
    [
        ["Why?\n\nYour answer: Because\n\nNext part"],
        ["Next part", "Why?", "Because"],
        ["Because", "Next part"],
        ["Why?", "Next part", "Your answer: Because"],
        ["Why?", "Because", "Why?", "Your answer:", "Next part"],
    ],
    ids=["merged", "reordered", "prompt deleted", "moved", "copied"],
)
def test_an_answer_is_found_after_cells_were_rearranged(work):
    assert "Because" in found(["Why?", "Your answer:", "Next part"], work, why=1)["why"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (text(PASTED, RED), text(PASTED, BLUE)),
        ("The training error rises as k grows.", "The validation error rises as k grows."),
        ("It rises with k, as we expect.", "It falls with k, as we expect."),
        ("The slope is 0.6 here.", "The slope is −0.6 here."),
        ("It is `P - Y` for each row.", "It is `Y - P` for each row."),
        ("Left is bias, right is variance.", "Right is bias, left is variance."),
        ("It is $x$.", "It is $X$."),
        ("```\nfor a in b:\n    f()\n    g()\n```", "```\nfor a in b:\n    f()\ng()\n```"),
    ],
)
def test_only_identical_answers_share_a_mark_and_similar_ones_show_their_differences(book, client, first, second):
    for student, answer in zip("abcde", [first, "Unrelated", second, first, "Another thing"], strict=True):
        hand_in(book, student, answered(answer))
    numbers = [[student["number"] for student in answer["students"]] for answer in queue_of(client)]
    assert numbers[0] == [1, 4] and [3] in numbers
    assert 'class="differences"' in card(client, 3) and numbers[1] == [3]


def test_a_large_inline_picture_hides_none_of_the_words_after_it(book, client):
    large = picture("red", "BMP", (600, 600))
    hand_in(book, "a", answered(f"Before ![](data:image/bmp;base64,{encoded(large)}) and after."))
    for page in everywhere(client):
        assert "and after." in page and 'width="600"' in page and encoded(large)[:200] not in page


def test_an_answer_past_the_limit_says_so_and_its_end_still_counts(book, client):
    for student, end in zip("ab", ["yes", "nay"], strict=True):
        hand_in(book, student, answered("word " * (MAX_ANSWER // 4) + end))
    assert len(queue_of(client)) == 2 and "past the limit" in card(client)


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + RED[24:29]
    return RED[:12] + header + struct.pack(">I", zlib.crc32(header)) + RED[33:]


def svg(body):
    drawing = f'<svg xmlns="http://www.w3.org/2000/svg">{body}</svg>'
    return f"![](data:image/svg+xml;base64,{encoded(drawing.encode())})"


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (text(PASTED, RED[:60]), "damaged"),
        (text(PASTED, MARKUP.encode()), "damaged"),
        (text(PASTED, picture("red", "JPEG", (300, 300))[:-900]), "damaged"),
        (text(PASTED, png_claiming(9000, 9000)), "million pixels"),
        (text(PASTED, png_claiming(10**5, 10**5)), "million pixels"),
        (text(PASTED) | {"attachments": {"image.png": {"image/png": "é!"}, "other": 7}}, "damaged"),
        (text(PASTED), "not in the notebook"),
        (text("![](https://example.invalid/a.png)"), "not in the notebook"),
        (text(svg("<g")), "damaged"),
        (text(svg('<g id="a"><use href="#b"/></g><use href="#a"/>')), "copies of copies"),
        (text(PASTED * 400, RED), "past the limit"),
        (text(PASTED * 6, png_claiming(7900, 7900)), "past the limit"),
        (text(r"$\frac{1$"), "shown as typed"),
        (text(r"$\def\a{\a\a}\a$"), "defines a command"),
        (text("$" + "{" * 10_000 + "$"), "over 4,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_picture_or_formula_becomes_a_message(book, client, cell, message):
    hand_in(book, "a", answered(cell, "The rest is **fine**."))
    for page in everywhere(client):
        assert message in visible(page) and "<strong>fine</strong>" in page


@pytest.mark.parametrize(
    "latex",
    [
        r"$\text{train_error} = 5%$",
        r"\begin{equation}\begin{split}a &= b \\ &= c\end{split}\tag{1}\end{equation}",
        r"\begin{eqnarray}a &=& b\end{eqnarray}",
        "$$\na\n- b \\\\ c\n$$",
        r"\\(a_1 * b_2 * c\\)",
        r"$\mbox{a}$",
        r"$\Large \pmb{w} \hbox{a}$",
        r"$0 \text{ if $k$ is $n$, or more}$",
        r"$$0 \text{ if $k = 1$}$$",
    ],
)
def test_maths_that_jupyter_draws_is_drawn(book, client, latex):
    hand_in(book, "a", answered(f"It costs \\$5 and `$x$`: {latex}"))
    shown = card(client)
    assert shown.count("<math") == 1 and "merror" not in shown and "$5 and <code>$x$</code>" in shown


@pytest.mark.parametrize("place", [0, 3, len(HANDOUT)], ids=["at the top", "above the prompt", "at the end"])
def test_an_answer_outside_its_place_is_not_marked_with_the_blank_ones(book, client, place):
    cells = json.loads(answered(HANDOUT[4].source))["cells"]
    hand_in(book, "a", notebook(*cells[:place], text(f"It overfits. {PASTED}", RED), *cells[place:]))
    hand_in(book, "b", notebook(*cells))
    assert len(queue_of(client)) == 2
    shown = card(client)
    assert "added elsewhere" in shown and "It overfits." in shown and encoded(RED) in shown
    assert "added elsewhere" not in card(client, 2)


def test_an_empty_place_does_not_borrow_another_answer():
    handout = ["Why?", "First answer:", "How?", "Second answer:", "The end"]
    work = ["Why?", "First answer: Because", "How?", "Second answer:", "The end"]
    assert found(handout, work, why=1, how=3) == {"why": "Because", "how": ""}


@pytest.mark.parametrize("typed", ["2*3*4", "x**2 + y**2", "(a+b)*c*(d+e)", "σ*σ/k*n"])
def test_stars_between_terms_stay(book, client, typed):
    hand_in(book, "a", answered(f"**So** it is *just* {typed}"))
    assert f"<strong>So</strong> it is <em>just</em> {typed}" in card(client)


@pytest.mark.parametrize("surplus", ["a", "p", "td"])
def test_a_table_loses_no_word_that_also_stands_elsewhere(book, client, surplus):
    hand_in(book, "a", answered(f"Take a look.\n\n| term |\n|---|\n| P(x|{surplus}) |"))
    assert f"P(x|{surplus})" in visible(card(client))


def test_a_list_keeps_the_numbers_of_the_parts_that_were_answered(book, client):
    hand_in(book, "a", answered("1. Bias\n3. Noise\n\nAnd:\n\n1. One\n1. Two"))
    assert re.findall("<li.*?>", card(client)) == ["<li>", '<li value="3">', "<li>", "<li>"]
