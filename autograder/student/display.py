"""Shows a check's result: as HTML in a notebook, and as text anywhere else."""

import html
import re
import sys
from pathlib import Path
from string import Template

from autograder.student.checked import Checked


def show(checked: Checked) -> None:
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        ipython.display.display(
            {"text/plain": as_text(checked), "text/html": _as_html(checked)},
            raw=True,
        )
    else:
        print(as_text(checked))


def _heading(checked: Checked) -> str:
    passed = sum(line.passed for line in checked.lines)
    return f"{checked.title}: {passed} of {len(checked.lines)} public tests passed" if checked.lines else checked.title


def _rows(checked: Checked) -> list[tuple[str, str, str]]:
    """Each test's mark, title and explanation. A cause that several tests share is given once."""
    rows, seen = [], set()
    for line in checked.lines:
        explanation = "\n".join(filter(None, [line.message, line.hint and f"Hint: {line.hint}"]))
        rows.append(
            ("✓" if line.passed else "✗", line.title, "" if explanation in seen else explanation),
        )
        seen.add(explanation)
    return rows


def as_text(checked: Checked) -> str:
    rows = [f"  {mark} {title}\n{why}".rstrip().replace("\n", "\n      ") for mark, title, why in _rows(checked)]
    return "\n".join(filter(None, [_heading(checked), *rows, checked.remark]))


def _as_html(checked: Checked) -> str:
    def marked(text: str) -> str:
        return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))

    box, row = map(
        Template,
        Path(__file__).with_name("check.html").read_text("utf-8").split("<!-- row -->"),
    )
    colours = {"✓": "#2e9e5b", "✗": "#d9534f"}
    rows = [
        row.substitute(mark=mark, colour=colours[mark], title=marked(title), why=marked(why))
        for mark, title, why in _rows(checked)
    ]
    colour = colours["✓" if all(line.passed for line in checked.lines) else "✗"] if rows else "#888"
    return box.substitute(
        colour=colour,
        heading=marked(_heading(checked)),
        rows="".join(rows),
        remark=marked(checked.remark),
    )
