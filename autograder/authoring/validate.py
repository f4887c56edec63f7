"""Proves an assignment sound before any student sees it."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from autograder.api import Grader
from autograder.authoring.build import files_in, handout_files, solution_files, write_folder
from autograder.authoring.leaks import find_leaks
from autograder.course.assignment import Assignment, Variant
from autograder.course.load import SETTINGS
from autograder.course.source import locate, source_path
from autograder.course.variants import apply_variant
from autograder.judge.grader import cores
from autograder.judge.messages import Job, Outline
from autograder.notebook.dependencies import Dependencies
from autograder.notebook.split import split_cell, statements_of
from autograder.results import Measurement, QuestionResult, Result
from autograder.sandbox.launch import ONE_THREAD

ROOM = 0.02  # how far under its top tier a target must stay on every seed


@dataclass
class Validation:
    problems: list[str] = field(default_factory=list)
    targets: dict[str, list[Measurement]] = field(default_factory=dict)  # the reference's, one for each seed


def validate(assignment: Assignment, seeds: int, sandbox: str, progress: Callable[[int, int], None]) -> Validation:
    with Grader(assignment, sandbox=sandbox) as grader:
        built = files_in(assignment.folder.parents[1] / "assignments" / assignment.name)
        problems = [*_check_cells(assignment), *find_leaks(assignment, built | handout_files(assignment))]
        validator = _Validator(assignment, grader, grader.outline)
        validator.found.problems = [*problems, *validator.tests(), *validator.reference(0)]
        # With a faulty reference, every variant would only repeat its faults.
        if len(validator.found.problems) == len(problems):
            checks = validator.checks(seeds)
            with ThreadPoolExecutor(cores()) as threads:
                futures = [threads.submit(list, check()) for check in checks]
                try:
                    for done, _ in enumerate(as_completed(futures), 1):
                        progress(done, len(futures))
                except KeyboardInterrupt:
                    threads.shutdown(wait=False, cancel_futures=True)
                    grader.close()
                    raise
            validator.found.problems += [problem for future in futures for problem in future.result()]
            validator.found.problems += validator.room() if seeds > 1 else []
    return validator.found


def _check_cells(assignment: Assignment) -> Iterator[str]:
    reference, path = assignment.reference or (), source_path(assignment.folder)
    checks = {name: statement for statement in statements_of(reference) for name in statement.checks}
    for name, statement in checks.items():
        if name not in assignment.config.questions:
            where = locate(path, reference, statement.cell - 1, statement.line - 1)
            yield f"{where}: `{name}` is checked, but assignment.toml has no such question."
    for name in assignment.config.autograded:
        if name not in checks:
            yield f'{path}: there is no check("{name}") cell. Add one after its answer.'


def _first_failure(question: QuestionResult) -> str:
    failed = [test for test in question.tests if test.outcome != "passed"]
    first = next((test for test in failed if test.weight), failed[0] if failed else None)
    if first is None:
        return question.error
    message = "Either it or this test is wrong." if first.outcome == "error" else first.message
    return f"{first.name}. {message}\n{first.detail}"


class _Validator:
    def __init__(self, assignment: Assignment, grader: Grader, outline: Outline) -> None:
        self.assignment, self.grader, self.outline = assignment, grader, outline
        self.notebook = assignment.reference or ()
        self.found = Validation()

    def checks(self, seeds: int) -> list[Callable[[], Iterator[str]]]:
        checks: list[Callable[[], Iterator[str]]] = [self.public_tests, self.handout]
        checks += [partial(self.reference, seed) for seed in range(1, seeds)]
        for variant in self.assignment.variants:
            if variant.kind == "mistake":
                checks.append(partial(self.mistake, variant))
            else:
                checks += [partial(self.alternative, variant, seed) for seed in range(seeds)]
        return checks

    def tests(self) -> Iterator[str]:
        for test in self.outline.tests:
            if test.public and test.uses_reference:
                yield f"{test.where}: a public test can't use `reference`, which students don't have."
        touched = set().union(*self.outline.names_read.values())
        for name in self.assignment.config.autograded:
            if not any(test.weight for test in self.outline.tests if test.question == name):
                yield f"{self.assignment.folder}: `{name}` has no test with any weight. Add one to test_hidden.py."
            for given in set(self.assignment.config.questions[name].given) - touched:
                yield (
                    f"{self.assignment.folder / SETTINGS}: `{name}` is given `{given}`, which no question's tests use. "
                    "`given` takes the names of functions, not the ids of questions."
                )

    def reference(self, seed: int) -> Iterator[str]:
        result = self.grader.run(Job(self.notebook, seed=seed)) if seed else self.outline.reference
        assert result
        path, under = source_path(self.assignment.folder), f" under seed {seed}" if seed else ""
        for note in result.notes:
            if note.kind in ("failed", "timed-out"):
                where = locate(path, self.notebook, (note.cell or 1) - 1, 0)
                hint = f" Is the file listed under `data` in {SETTINGS}?" if "FileNotFoundError" in note.message else ""
                yield f"{where}: the reference fails in this cell{under}. {note.message}{hint}"
        yield from self._unjudged(result)
        for question in result.questions:
            if any(test.outcome != "passed" for test in question.tests):
                yield (
                    f"{path}: the reference doesn't earn full marks for `{question.id}`{under}. "
                    f"It fails {_first_failure(question)}"
                )
            for test in question.tests:
                if test.measurement:
                    self.found.targets.setdefault(test.name, []).append(test.measurement)

    def room(self) -> list[str]:
        worst = {name: max(runs, key=lambda run: run.value) for name, runs in self.found.targets.items()}
        return [
            f"{self.assignment.folder}: {name} leaves too little room. The reference reaches {run.value:.4g} "
            f"on one seed, and the top tier is {run.tiers[-1][0]:.4g}. Improve the reference or ease the tier."
            for name, run in worst.items()
            if run.value > (1 - ROOM) * run.tiers[-1][0]
        ]

    def handout(self) -> Iterator[str]:
        result = self.grader.run(Job(self.assignment.handout))
        yield from self._unjudged(result)
        for question in result.questions:
            if question.score:
                passed = next(test.name for test in question.tests if test.credit and test.weight)
                yield (
                    f"{source_path(self.assignment.folder)}: the untouched handout earns {question.score:g} points for "
                    f"`{question.id}`, by passing {passed}. "
                    "Either a solution has leaked, unmarked, or that test is too easy."
                )

    def public_tests(self) -> Iterator[str]:
        """As a student would run them: with the handout's own files, and none of the secret ones."""
        with tempfile.TemporaryDirectory() as folder:
            write_folder(Path(folder), solution_files(self.assignment))
            command = [sys.executable, "-m", "autograder", "check", "--tests-only", f"{self.assignment.name}.ipynb"]
            environment = os.environ | ONE_THREAD | {"PYTHONSAFEPATH": ""}
            run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        if run.returncode:
            said = run.stdout + run.stderr
            yield f"{self.assignment.folder}: the reference fails the public tests in the handout.\n{said}"

    def mistake(self, variant: Variant) -> Iterator[str]:
        result = self.grader.run(Job(apply_variant(self.notebook, variant), (variant.question,)))
        yield from self._unjudged(result, variant)
        for question in (question for question in result.questions if question.id == variant.question):
            if all(test.outcome == "passed" for test in question.tests if test.weight):
                yield (
                    f"{self._at(variant)}: the tests of `{question.id}` let this mistake through. "
                    "Add a test that catches it."
                )
            elif question.mistake != variant.feedback:
                named = f'is taken for "{question.mistake}"' if question.mistake else "leaves no output to know it by"
                yield f"{self._at(variant)}: this mistake is caught, but {named}. It fails {_first_failure(question)}"

    def alternative(self, variant: Variant, seed: int) -> Iterator[str]:
        notebook = apply_variant(self.notebook, variant)
        dependencies = Dependencies(statements_of(notebook))
        edited = {
            name
            for statement in split_cell(0, variant.source)
            for name in statement.binds | statement.changes
            if not statement.is_import
        }
        affected = [name for name, read in self.outline.names_read.items() if dependencies.reach(read) & edited]
        result = self.grader.run(Job(notebook, (variant.question, *affected), seed))
        yield from self._unjudged(result, variant)
        for question in result.questions:
            if any(test.outcome != "passed" for test in question.tests):
                under = f" under seed {seed}" if seed else ""
                yield (
                    f"{self._at(variant)}: a test of `{question.id}` rejects this right alternative{under}: "
                    f"{_first_failure(question)}"
                )

    def _at(self, variant: Variant) -> str:
        return f"{self.assignment.folder / 'variants.py'}:{variant.line}"

    def _unjudged(self, result: Result, variant: Variant | None = None) -> Iterator[str]:
        if result.status != "graded":
            yield f"{self._at(variant) if variant else self.assignment.folder}: {result.cause}"
        for note in result.notes:
            if variant and note.kind in ("failed", "timed-out") and note.code.removesuffix(" …") in variant.source:
                yield f"{self._at(variant)}: this variant doesn't run. {note.message}"
