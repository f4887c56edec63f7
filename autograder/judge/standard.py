"""What is learnt from the reference, once a batch, and holds for every submission."""

import ast
from dataclasses import dataclass, field

from autograder.course.assignment import Assignment
from autograder.errors import UserError
from autograder.judge.tape import Tape
from autograder.notebook.statements import statements_of
from autograder.testing.suite import Test

HEADROOM = 5  # a limit is at least this many times what the reference needs


@dataclass
class Standard:
    tests: dict[str, list[Test]]  # by question, public first
    tested: frozenset[str]  # every name that a test might read
    stubs: frozenset[str]  # the handout's unfinished statements
    cell_seconds: float
    test_seconds: dict[str, float]  # by test
    touched: dict[str, set[str]] = field(default_factory=dict)  # the names that each question's tests did read
    peeks: dict[str, tuple[str, ...]] = field(default_factory=dict)
    forbidden: dict[str, tuple[str, ...]] = field(default_factory=dict)
    broken: dict[str, str] = field(default_factory=dict)  # the tests that the reference fails, and how
    errors: dict[str, float] = field(default_factory=dict)  # the reference's error on each target
    learning: bool = False
    tape: Tape = field(default_factory=Tape)

    @classmethod
    def before_the_reference(cls, assignment: Assignment, tests: list[Test]) -> "Standard":
        config = assignment.config
        for test in tests:
            if test.question not in config.autograded:
                known = ", ".join(config.autograded)
                raise UserError(f"{test.where}: there is no autograded question `{test.question}`. Try: {known}.")
        return cls(
            tests={name: [test for test in tests if test.question == name] for name in config.autograded},
            tested=_names_in_tests(assignment),
            stubs=frozenset(s.source for s in statements_of(assignment.handout) if s.is_unfinished),
            cell_seconds=config.limits.cell_seconds,
            test_seconds={
                test.name: config.questions[test.question].test_seconds or config.limits.test_seconds for test in tests
            },
        )


def _names_in_tests(assignment: Assignment) -> frozenset[str]:
    names = set()
    for path in (*assignment.folder.glob("test_*.py"), *assignment.folder.glob("conftest.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Attribute(value=ast.Name(id="student" | "reference"), attr=name):
                    names.add(name)
                case ast.Call(func=ast.Name(id="getattr" | "hasattr"), args=[_, ast.Constant(value=str(name)), *_]):
                    names.add(name)
    return frozenset(names)
