"""What holds for every submission: the tests, and what the reference showed about them."""

import ast
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.errors import UserError
from autograder.judge.reference_cache import ReferenceCache
from autograder.notebook.plan import Expected
from autograder.notebook.split import statements_of
from autograder.testing.suite import Test

HEADROOM = 5  # a limit is at least this many times what the reference needs
UNTESTED = "No test with any weight decides this question's marks."


@dataclass
class Baseline:
    assignment: Assignment
    tests: dict[str, list[Test]]  # by question, public first
    expected: Expected
    cell_seconds: float
    test_seconds: dict[str, float]  # by test

    # The rest is filled in from the reference's run, if there is a reference.
    is_learning: bool = False  # that run is going on
    reference_seconds: dict[str, float] = field(default_factory=dict)  # by test
    reference_errors: dict[str, float] = field(default_factory=dict)  # by target
    faulty_tests: dict[str, str] = field(default_factory=dict)  # how the reference fails each
    names_read: dict[str, set[str]] = field(default_factory=dict)  # by question
    forbidden: dict[str, tuple[str, ...]] = field(default_factory=dict)  # library names, likewise
    # The questions whose tests only read plain values, with those values' names.
    value_questions: dict[str, tuple[str, ...]] = field(default_factory=dict)
    cache: ReferenceCache = field(default_factory=ReferenceCache)

    @classmethod
    def before_the_reference(cls, assignment: Assignment, tests: list[Test]) -> "Baseline":
        config = assignment.config
        by_question: dict[str, list[Test]] = {question: [] for question in config.autograded}
        test_seconds = {}
        for test in tests:
            if test.question not in by_question:
                raise UserError(
                    f"{test.where}: there is no autograded question `{test.question}`. Try: {', '.join(by_question)}.",
                )
            by_question[test.question].append(test)
            own_limit = config.questions[test.question].test_seconds
            test_seconds[test.name] = own_limit or config.limits.test_seconds
        handout = statements_of(assignment.handout)
        expected = Expected(
            names=dict.fromkeys(by_question, _names_in_tests(assignment.folder)),
            stubs={statement.source for statement in handout if statement.is_unfinished},
        )
        return cls(assignment, by_question, expected, config.limits.cell_seconds, test_seconds)

    def tests_to_run(self, question: str) -> list[Test]:
        """All but a public target, which is slow and only tells students their likely tier."""
        tests = self.tests[question]
        if all(test.public for test in tests):
            return tests
        return [test for test in tests if test.weight or not (test.public and test.measures)]

    def is_untested(self, question: str) -> bool:
        if self.assignment.config.questions[question].points == 0:
            return False
        return not any(test.weight for test in self.tests[question])

    def faulty_questions(self) -> dict[str, str]:
        """For each question whose scores can't be trusted, why not."""
        faulty = {}
        for question, tests in self.tests.items():
            for test in tests:
                if (test.weight or test.required) and test.name in self.faulty_tests:
                    faulty[question] = self.faulty_tests[test.name]
            if self.is_untested(question):
                faulty[question] = UNTESTED
        return faulty


def _names_in_tests(folder: Path) -> frozenset[str]:
    """Every name that a test might read, from the tests' text."""
    names = set()
    for path in (*folder.glob("test_*.py"), *folder.glob("conftest.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Attribute(value=ast.Name(id="student" | "reference")):
                    names.add(node.attr)
                case ast.Call(ast.Name(id="getattr" | "hasattr"), [_, ast.Constant(str(name)), *_]):
                    names.add(name)
    return frozenset(names)
