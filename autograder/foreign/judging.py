"""Runs a converted case, unchanged, and decides what its outcome is worth.

1. It runs in the judge, with the student's names as data and handles. A pass counts.
2. If it can't run there, it runs in place: beside the notebook's variables, as in the other tool.
   That is so if its text says so, or if the reference passes only in place. Without a reference,
   it is so if something could not cross. A pass counts, unless the student's code meddled.
3. After any other failure, it is tried in place, in a copy of the notebook's process. A pass
   there earns nothing yet, and holds the submission for a look.
"""

import contextlib
import functools
import json
import reprlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from autograder.foreign.confinement import confined
from autograder.foreign.expectations import WRONG, check_step
from autograder.foreign.inside import hooks, in_place, requests
from autograder.foreign.inside.steps import Shown, perform
from autograder.foreign.records import Case, Step, Suite, load
from autograder.foreign.remote import CannotCross, Refuted, RemoteNotebook
from autograder.foreign.scope import Scope
from autograder.foreign.suite import FILES
from autograder.foreign.support import mentions
from autograder.notebook.faults import fault_behind
from autograder.testing.attempt import CheckFailed, StartOver, current
from autograder.testing.probes import beside

_ONLY_IN_PLACE = "passes only when its test runs inside the notebook's own process"
_MEDDLED = "was tested beside code that reads its caller's frames, or replaces what the test uses"
_short = reprlib.Repr()
_short.maxstring = _short.maxother = 300
_short.maxlist = _short.maxtuple = _short.maxdict = _short.maxset = 20


class Cases:
    """An assignment's cases, as its generated test files use them."""

    def __init__(self, folder: Path) -> None:
        suite = load(folder, Suite)
        self._cases, self._private = suite.cases, suite.private
        self._files = folder / FILES if (folder / FILES).is_dir() else Path.cwd()
        self._in_place = {case for case in self._cases if case.script.in_place}
        self._shows_operands: dict[Case, bool] = {}  # for each that the reference passed in the judge
        self._scopes: dict[str, Scope] = {}  # as each question's visible lines left it

    def parameters(self, *, public: bool) -> list[Any]:
        found = []
        for number, case in enumerate(self._cases):
            marks = {name: getattr(case, name) for name in ("weight", "title", "hint", "required")}
            marker = pytest.mark.question(case.question, **marks)
            if case.public == public:
                found.append(pytest.param(number, marks=marker, id=f"{case.question}-{number}"))
        return found

    def run(self, student: Any, number: int) -> None:
        case = self._cases[number]
        current().names.update(case.script.names)
        _keep_pinned_values(student, case)
        begun = beside(hooks.begin, student, number)
        if type(begun) is not list:
            raise CheckFailed("The notebook that holds this question was not submitted.")
        # Public cases ran first, but a crash since may have cost the state that they left.
        earlier = [n for n, other in enumerate(self._cases[:number]) if other.question == case.question]
        missed = [self._cases[n] for n in earlier if self._cases[n].public and n not in begun]
        try:
            for other in [] if case.public else missed:
                with contextlib.suppress(Exception):
                    beside(hooks.begin, student, self._cases.index(other))
                    self._run(other)
            self._run(case)
        except Exception:
            _read_answers(student, case)
            raise

    def _run(self, case: Case) -> None:
        """The three rules at the top of this file."""
        if case in self._in_place or current().is_repeat:
            return self._run_in_place(case)
        if not (case.continues and case.question in self._scopes):
            self._scopes[case.question] = Scope()
        notebook = self._scopes[case.question].notebook
        failure = self._failure_in_the_judge(case)
        if failure is None:
            return None
        has_crossed = case in self._shows_operands
        if current().learning or (not has_crossed and _could_not_cross(failure, notebook)):
            # The failed run may have changed the notebook's objects, which could decide this one.
            is_spoiled = notebook.has_run_code and not (current().learning and self._passes_in_a_copy(case))
            if is_spoiled or case.continues:
                raise StartOver
            return self._run_in_place(case)
        if _is_worth_a_second_try(failure, notebook) and self._passes_in_a_copy(case):
            current().doubt = _ONLY_IN_PLACE
        if isinstance(failure, CannotCross):
            raise CheckFailed(WRONG, detail=f"It could not be checked: {failure}.")
        raise failure

    def _failure_in_the_judge(self, case: Case) -> BaseException | None:
        scope = self._scopes[case.question]
        notebook = scope.notebook
        notebook.may_show_operands = self._shows_operands.get(case, True)
        files_read: set[str] = set()

        def run(step: Step) -> Shown:
            with confined(notebook.give_up, files_read):
                return perform(*step.request, scope.names)

        try:
            with contextlib.chdir(self._files), np.printoptions():
                scope.prepare(case.script)
                try:
                    _run_steps(case, run, lambda: notebook.latest)
                finally:
                    is_untried = case not in self._shows_operands
                    if is_untried and files_read and notebook.ask(requests.any_rewritten, list(files_read)):
                        notebook.give_up("the notebook has rewritten a file that the test reads")
        except Refuted:
            if not current().learning:
                raise
            return CannotCross("the solution's own result is refused")
        except (Exception, CannotCross) as error:
            return notebook.obstacle or error
        if current().learning and not notebook.obstacle:
            self._shows_operands[case] = notebook.showed_operands
        return notebook.obstacle

    def _run_in_place(self, case: Case) -> None:
        student = current().student
        self._scopes.pop(case.question, None)
        beside(in_place.enter, student, *self._entry(case, lend=True))
        try:
            _run_steps(case, lambda step: Shown(*beside(in_place.run, student, step.request)))
        finally:
            meddled = beside(in_place.leave, student, case.script.library)
        if current().learning:
            self._in_place.add(case)
        elif meddled:
            current().doubt = _MEDDLED
            raise CheckFailed("Staff need to look at this answer.")

    def _passes_in_a_copy(self, case: Case) -> bool:
        before = self._cases[self._cases.index(case) - 1].script.steps if case.continues else ()
        requests = [step.request for step in (*before, *case.script.steps)]
        text = beside(in_place.try_in_a_copy, current().student, self._entry(case, lend=False), requests)
        try:
            outcomes = iter(json.loads(text)[len(before) :])
            _run_steps(case, lambda step: Shown(*next(outcomes)))
        except Exception:
            return False
        return True

    def _entry(self, case: Case, *, lend: bool) -> tuple[Any, ...]:
        script = case.script
        wanted = [name for name in self._private if lend and mentions(script.text, name)]
        return script.shared, script.builtins, {name: (self._files / name).read_bytes() for name in wanted}


cases_in = functools.cache(Cases)  # the public and the hidden file share one


def _run_steps(case: Case, run: Callable[[Step], Shown], latest: Callable[[], Any] = lambda: None) -> None:
    for step in case.script.steps:
        try:
            check_step(step, run(step), case)
        except Exception as error:
            if step.kind != "setup":
                raise _explained(error, step, latest()) from None


def _is_worth_a_second_try(failure: BaseException, notebook: RemoteNotebook) -> bool:
    """Not if the answer is unwritten, or was only read, as data."""
    fault = fault_behind(failure)
    return not (fault and fault.is_unfinished) and (notebook.has_handles or notebook.has_run_code)


def _could_not_cross(failure: BaseException, notebook: RemoteNotebook) -> bool:
    """Whether a failure is no verdict on the answer, but came of the border between the processes."""
    if isinstance(failure, CannotCross):
        return True
    if fault := fault_behind(failure):  # an exception crosses as its nearest built-in class
        return not fault.text.startswith(fault.kind.__name__)
    return notebook.has_handles and not isinstance(failure, CheckFailed)


def _keep_pinned_values(student: Any, case: Case) -> None:
    """In a later run, an answer keeps its value at the check, so that nobody gets two guesses."""
    for name in current().pinned.intersection(case.script.names):
        pinned = getattr(student, name)
        if requests.fingerprint([pinned]) != requests.fingerprint(beside(requests.look_up, student, name)):
            setattr(student, name, pinned)


def _read_answers(student: Any, case: Case) -> None:
    """Tells the judge what a second chance would depend on. Raises Unanswered for a stub."""
    for name in beside(requests.cheap_to_fetch, student, case.script.names):
        if name in case.script.names:
            getattr(student, name)


def _explained(error: Exception, step: Step, latest: Any) -> Exception:
    """Adds the step's text, where only public cases and staff will show it."""
    fault = fault_behind(error)
    source = f"The check was: {step.source[:600]}"
    if isinstance(error, CheckFailed):
        return type(error)(error.message, detail=f"{error.detail}\n{source}".strip(), observed=error.observed)
    if isinstance(error, AssertionError) and not (fault and fault.location):
        got = "" if latest is None else f"Got {_short.repr(latest)}. "
        return CheckFailed(WRONG, detail=f"{got}{error}\n{source}".strip())
    return error
