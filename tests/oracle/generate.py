"""Writes a notebook from a seed, as a student with the habits in habits.toml might.

Every answer rests on one whole number, which is right or wrong. The number passes through a
random chain of habits on its way to the answer. The student then checks the answer, and may come
back to it later. Last, accidents happen to whole cells.
"""

import random
import re
import string
import textwrap
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path

from oracle.cells import Cell, Statement

HABITS = tomllib.loads(Path(__file__).with_name("habits.toml").read_text(encoding="utf-8"))
STUB = "the handout's stub"

_NAME_STEMS = ("best", "data", "loss", "model", "result", "score", "step", "tmp")
_AWKWARD_NAMES = ("t", "np", "test", "check", "input", "sum", "résultat")
# A line starts a statement unless it is indented, continues a block, or follows a decorator.
_STATEMENT = re.compile(r"(?:@.*\n)*.+(?:\n(?: |else|except|finally).*)*")


@dataclass(frozen=True)
class Question:
    name: str
    kind: str  # its table of answers in habits.toml
    number: int  # the number that makes an answer right
    stub: str
    from_data: str = ""  # an expression for that number
    rule: str = ""


_UNFINISHED = "\n    # Your code here\n    raise NotImplementedError"
QUESTIONS = (
    Question("amount", "number", 42, "amount = ...", from_data="sum(readings)"),
    Question("scale", "function", 3, f"def scale(x):{_UNFINISHED}", rule="x *"),
    Question("shift", "function", 4, f"def shift(x):{_UNFINISHED}", rule="scale(x) +"),
    Question("largest", "list", 2, "largest = ...", from_data="min(readings)"),
    Question("choice", "letter", 1, "choice = ..."),
    Question("Line", "class", 5, "class Line:\n    # Your code here\n    ..."),
)


def generate(seed: int) -> list[Cell]:
    return Student(seed).write_notebook()


class Student:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.cells = [[]]
        self.names = []
        self.question = ""
        self.later_changes = {}  # by question: a habit's name, a template and its blanks
        # Some students are tidy, so that a notebook with no error at all is common too.
        self.clumsiness = self.random.choice([0, 0.02, 0.06])
        self.longest_chain = self.random.choice([1, 2, 3])

    def write_notebook(self):
        self.write("the handout", "import csv\nfrom autograder import check\n---")
        habit = self.pick(HABITS["loading"])[0] if self.chance(0.2) else "the handout's path"
        self.write(habit, HABITS["loading"][habit])
        for done, question in enumerate(QUESTIONS, 1):
            self.work_on(question)
            if self.chance(0.3):
                self.come_back_to(self.random.choice(QUESTIONS[:done]))
            while self.chance(0.3):
                self.write_scratch(self.random.choice(QUESTIONS[:done]))
        return self.rearrange([self.disturb(cell) for cell in self.cells if cell])

    def work_on(self, question):
        self.question = question.name
        if self.chance(0.08):
            self.write(STUB, question.stub)
        else:
            self.answer(question, right=self.chance(0.8))
        if self.chance(0.1):
            self.come_back_to(question)
        if self.chance(0.85):
            self.check(question)

    def check(self, question):
        self.write("a check", f'check("{question.name}")')

    def answer(self, question, right):
        number = self.work_out(question, right)
        habit, template = self.pick(HABITS["answers"][question.kind])
        code, _, change = template.partition("\n=> ")
        blanks = Blanks(self, name=question.name, rule=question.rule, v=number)
        self.write(habit, blanks.fill(code))
        self.later_changes[question.name] = habit, change, blanks

    def work_out(self, question, right):
        """Writes the code that leads to an answer's number, and returns an expression for it."""
        number = str(question.number if right else question.number + self.random.randint(1, 3))
        if self.chance(0.08):
            number = self.hand_on(number, HABITS["sources"])
        elif right and question.from_data and self.chance(0.6):
            number = question.from_data
        for _ in range(self.random.randint(0, self.longest_chain)):
            number = self.hand_on(number, HABITS["carriers"])
        return number

    def hand_on(self, number, table):
        habit, template = self.pick(table)
        code, _, expression = Blanks(self, v=number).fill(template).partition("\n=> ")
        self.write(habit, code)
        return expression

    def come_back_to(self, question):
        """Fixes an earlier answer, or spoils it."""
        self.question = question.name
        right = self.chance(0.5)
        if self.chance(0.1):
            self.write(STUB, question.stub)
        elif self.chance(0.4) or question.name not in self.later_changes:
            self.answer(question, right)
        else:
            habit, change, blanks = self.later_changes[question.name]
            blanks["v"] = self.work_out(question, right)
            if self.chance(0.25):
                self.write("an error above a change", "---\n" + self.error())
                self.add(blanks.fill(change), f"{habit}, changed later")
                self.end_cell()
            else:
                self.write(f"{habit}, changed later", blanks.fill(change))
        if self.chance(0.25):
            self.check(question)

    def write_scratch(self, question):
        self.question = ""
        habit, template = self.pick(HABITS["scratch"])
        self.write(habit, Blanks(self, name=question.name).fill(template))

    def write(self, habit, code):
        """Adds code, in a new cell or at the end of the current one."""
        if self.chance(0.65):
            self.end_cell()
        first, *others = re.split(r"(?m)^---$", code)
        self.add(first, habit)
        for text in others:
            self.end_cell()
            self.add(text, habit)

    def add(self, text, habit):
        text = text.strip("\n")
        if text.startswith(("%%", "# EXPERIMENT")):
            self.end_cell()
        # The body of a cell magic need not be Python, so it stays in one piece.
        sources = [text] if text.startswith("%%") else _STATEMENT.findall(text)
        self.cells[-1] += [Statement(source, habit, self.question) for source in sources]

    def end_cell(self):
        self.cells.append([])

    def disturb(self, cell):
        """May put a statement in a block, an error in the cell, or a header on top of it."""
        if cell[0].is_header or cell[0].habit == "the handout":
            return cell
        cell = list(cell)
        if self.chance(0.04):
            position = self.random.randrange(len(cell))
            _, opening = self.pick(HABITS["blocks"])
            block = f"{opening}\n{textwrap.indent(cell[position].source, '    ')}"
            cell[position] = replace(cell[position], source=block)
        if self.chance(self.clumsiness):
            position = self.random.randint(0, len(cell))
            cell.insert(position, Statement(self.error(), "an error in a cell"))
        if self.chance(0.08):
            habit, header = self.pick(HABITS["headers"])
            cell.insert(0, Statement(header, habit))
        return cell

    def rearrange(self, cells):
        """May copy a cell to a lower place, and may swap two cells."""
        if self.chance(0.2):
            position = self.random.randrange(len(cells))
            copy = [replace(statement) for statement in cells[position]]
            cells.insert(self.random.randint(position, len(cells)), copy)
        if self.chance(0.15):
            position = self.random.randrange(2, len(cells))
            cells[position - 1], cells[position] = cells[position], cells[position - 1]
        return cells

    def new_name(self):
        if self.names and self.chance(0.04):
            return self.random.choice(self.names)
        if self.chance(0.015):
            return self.random.choice(_AWKWARD_NAMES)
        self.names.append(f"{self.random.choice(_NAME_STEMS)}{len(self.names)}")
        return self.names[-1]

    def error(self):
        return self.pick(HABITS["errors"])[1]

    def pick(self, table):
        return self.random.choice(list(table.items()))

    def chance(self, probability):
        return self.random.random() < probability


class Blanks(dict):
    """What fills a template. The student makes up whatever is not given, once."""

    def __init__(self, student, **given):
        super().__init__(given)
        self.student = student

    def __missing__(self, blank):
        self[blank] = self.student.error() if blank == "error" else self.student.new_name()
        return self[blank]

    def fill(self, template):
        return string.Template(template).substitute(self)
