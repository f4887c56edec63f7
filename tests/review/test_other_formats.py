"""Written answers in handouts that the real otter-grader and nbgrader made."""

import copy
import re

import pytest
from support import peers
from support.commands import autograder
from support.marking import app_for, encoded, page_data, picture, signed_in, text
from support.peers import cell, nbgrader_cell, otter_question, otter_test

from autograder.gradebook.store import Gradebook

PROMPTS = {"first": "Why does it rise?", "second": "Why does it fall?"}
TABLE = "| k | error |\n|---|---|\n| 1 | 0.2 |"


def from_nbgrader(folder):
    cells = [cell("markdown", TABLE)]
    for name, prompt in PROMPTS.items():
        cells += [cell("markdown", prompt), nbgrader_cell("markdown", "So.", name, "solution", "grade", points=2)]
    cells.append(nbgrader_cell("code", "### BEGIN SOLUTION\nx = 1\n### END SOLUTION", "x", "solution"))
    cells.append(nbgrader_cell("code", "assert x == 1", "test_x", "grade", points=1))
    peers.save(folder / "source/hw/hw.ipynb", peers.notebook(cells))
    return folder / "source/hw", peers.nbgrader_release(folder, "hw")["hw.ipynb"]


def from_otter(folder):
    cells = [cell("raw", "# ASSIGNMENT CONFIG\nname: hw\ngenerate: true"), cell("markdown", TABLE)]
    for name, prompt in PROMPTS.items():
        cells += otter_question(f"name: {name}\nmanual: true\npoints: 2", cell("markdown", "So."), (), prompt)
    cells += otter_question("name: x", cell("code", "x = 1 # SOLUTION"), [otter_test("x", "1")])
    master = peers.save(folder / "hw.ipynb", peers.notebook(cells))
    return master, peers.otter_assign(master)[1]


@pytest.mark.parametrize("release", [from_nbgrader, from_otter])
def test_each_answer_is_shown_whole_under_its_own_prompt(tmp_path, release):
    source, handout = release(tmp_path)
    for colour in ("red", "blue"):
        work = copy.deepcopy(handout)
        first, second = (each for each in work["cells"] if "answer here" in each["source"].lower())
        first |= text("![](attachment:image.png)", picture(colour))
        second |= text(TABLE.replace("0.2", "0.75"))
        peers.save(tmp_path / "class" / colour / "hw.ipynb", work)
    autograder(tmp_path, "grade", source, "class", "--out", "out", "--jobs", "1")

    with Gradebook.open(tmp_path / "out") as book:
        client, red = signed_in(app_for(book)), book.entry("red").number
        pages = {name: client.get(f"/mark?question={name}&student={red}").text for name in PROMPTS}
        assert encoded(picture("red")) in client.get(f"/students/{red}").text
    assert [len(page_data(page)["state"]["answers"]) for page in pages.values()] == [2, 1]
    assert [re.findall(r"Why does it \w+\?", page) for page in pages.values()] == [[each] for each in PROMPTS.values()]
    assert [encoded(picture("red")) in page for page in pages.values()] == [True, False]
    assert ["<td>0.75</td>" in page for page in pages.values()] == [False, True]
