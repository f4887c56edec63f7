"""The judge's side of a converted case: it has each step run, and decides what the outcome is worth."""

import contextlib
import functools
import marshal
import math
import re
import reprlib
import types
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from autograder.foreign.inside import operands, pristine, probe
from autograder.foreign.records import Case, Step
from autograder.foreign.suite import read_cases
from autograder.testing.attempt import CheckFailed, current
from autograder.testing.probes import beside

_WRONG = "Your code didn't give the expected result."
# NumPy 2 shows a scalar with its type, though it is the same value.
_NUMPY_SCALAR = re.compile(r"\bnp\.(?:(?:float|u?int)\d+|str_)\(([^()]{0,200})\)|\bnp\.(True|False)_")
# For each form of the reference's value, the forms that could pass only by accident.
_VACUOUS = {"one": ("empty",), "many": ("empty", "one")}
_short = reprlib.Repr()
_short.maxstring = _short.maxother = 300
_short.maxlist = _short.maxtuple = _short.maxdict = _short.maxset = 20


@functools.cache
def _compiled(source: str, mode: str) -> types.CodeType:
    return compile(source, "<test>", mode, dont_inherit=True)


def _sent(source: str, mode: str = "exec") -> bytes:
    return marshal.dumps(_compiled(source, mode))


class Cases:
    """An assignment's cases, as its generated test files use them."""

    def __init__(self, folder: Path) -> None:
        self._cases = read_cases(folder)
        # The forms of the reference's values, in each comparison where they were plain data.
        self._forms: dict[tuple[int, int], list[str]] = {}

    def parameters(self, *, public: bool) -> list[Any]:
        chosen = [(number, case) for number, case in enumerate(self._cases) if case.public == public]
        return [pytest.param(number, marks=_marker(case), id=f"{case.question}-{number}") for number, case in chosen]

    def run(self, student: Any, number: int) -> None:
        case = self._cases[number]
        in_a_file = case.script.scope == "file"
        names = tuple(name for name in case.script.names if not (in_a_file and name == "env"))
        current().names.update(names)
        # In a later run, an answer keeps the value that it had at the check, so that nobody gets two guesses.
        for name in current().pinned.intersection(names):
            setattr(student, name, getattr(student, name))
        # Public cases ran first, but a crash since may have cost the snapshot that they left their mark on.
        needs = [n for n, other in enumerate(self._cases[:number]) if other.question == case.question and other.public]
        try:
            if waiting := self._begin(student, number, [] if case.public else needs):
                for earlier in (n for n in needs if n in waiting):
                    with contextlib.suppress(Exception):
                        self._begin(student, earlier, [])
                        self._steps(student, earlier)
                self._begin(student, number, [])
            self._steps(student, number)
        except Exception:
            # Reading the names tells the judge what a second chance would depend on, and finds unanswered ones.
            for name in beside(probe.cheap_to_fetch, student, names, in_a_file):
                if name in names:
                    getattr(student, name)
            raise

    def _begin(self, student: Any, number: int, needs: list[int]) -> list[int]:
        script = self._cases[number].script
        reads, prelude = script.names if script.scope == "file" else (), [_sent(code) for code in script.prelude]
        waiting = beside(
            probe.begin, student, number, needs, script.scope, reads, script.library, script.patches, prelude
        )
        if type(waiting) is not list:
            raise CheckFailed("The notebook that holds this question was not submitted.")
        return waiting

    def _steps(self, student: Any, number: int) -> None:
        case = self._cases[number]
        for place, step in enumerate(case.script.steps):
            try:
                if step.kind == "compare":
                    self._compare(student, step, (number, place))
                elif step.kind == "output":
                    _check_output(step, *beside(probe.output, student, _sent(step.code, "single"), bool(step.raises)))
                elif step.kind == "score":
                    _give_credit(beside(probe.score, student, _sent(step.code, "eval")), case.points)
                else:
                    beside(probe.run, student, _sent(step.code))
            except Exception as error:
                if step.kind != "setup":
                    raise _explained(error, step) from None

    def _compare(self, student: Any, step: Step, key: tuple[int, int]) -> None:
        learning = current().learning
        forms = None if learning else self._forms.get(key)
        values = beside(probe.operands, student, _sent(step.code, "eval"), forms is not None)
        if values is None and forms is None:
            # Only the objects themselves know how they compare.
            outcome = beside(probe.compare, student, _sent(step.comparison, "eval"), step.want in ("true", ""))
        else:
            if learning:
                self._forms[key] = [_form(value) for value in values]
            for want, got in zip(forms or (), map(_form, values), strict=False):
                if (got == "nan" != want) or (step.elementwise and got in _VACUOUS.get(want, ())):
                    raise CheckFailed(_WRONG, detail=_got(values), observed=values)
            outcome = _compare_here(step, values)
        if step.want == "true":
            passed = bool(outcome)
        else:
            passed = not step.want or (type(outcome) in (bool, np.bool_) and str(outcome) == step.want)
        if not passed:
            raise CheckFailed(_WRONG, detail=_got(values), observed=values)


def _marker(case: Case) -> pytest.MarkDecorator:
    return pytest.mark.question(
        case.question, weight=case.weight, title=case.title, hint=case.hint, required=case.required
    )


def _compare_here(step: Step, values: tuple[Any, ...]) -> Any:
    ours = types.SimpleNamespace(
        held=values,
        given=pristine.resolve,
        intact=pristine.resolve,
        paired=operands.paired,
        vet=lambda value: value,
        sound=lambda value, _: value,
    )
    try:
        outcome = eval(_compiled(step.comparison, "eval"), {"__grading__": ours})
        return bool(outcome) if step.want == "true" else outcome
    except Exception as error:
        detail = f"{_got(values)} {type(error).__name__}: {error}"
        raise CheckFailed(_WRONG, detail=detail, observed=values) from None


def _form(value: Any) -> str:
    if isinstance(value, float | np.floating) and math.isnan(value):
        return "nan"
    if isinstance(value, np.ndarray | list | tuple):
        size = value.size if isinstance(value, np.ndarray) else len(value)
        return "many" if size > 1 else "one" if size else "empty"
    return "one"


def _got(values: tuple[Any, ...] | None) -> str:
    return f"Got {' and '.join(map(_short.repr, values))}." if values else ""


def _check_output(step: Step, everything: str, own: str, raised: str | None) -> None:
    import doctest

    def matches(want: str, got: str) -> bool:
        plain = [_NUMPY_SCALAR.sub(lambda match: match[1] or match[2] or "", text) for text in (want, got)]
        return any(doctest.OutputChecker().check_output(a, b, step.options) for a, b in ((want, got), plain))

    got = [text if not text or text.endswith("\n") else text + "\n" for text in (everything, own)]
    if raised is None:
        # The second leaves out what the student's own code printed.
        passed = step.raises is None and any(matches(step.want, text) for text in got)
    elif step.options & doctest.IGNORE_EXCEPTION_DETAIL:
        passed = len({re.split(r"[:\n]", text)[0].rpartition(".")[2] for text in (step.raises or "", raised)}) == 1
    else:
        passed = step.raises is not None and matches(step.raises, raised)
    if not passed:
        want, shown = ((text.strip()[:1000] or "nothing") for text in (step.raises or step.want, raised or everything))
        raise CheckFailed(_WRONG, detail=f"Expected {want}; got {shown}.", observed=shown)


def _give_credit(score: float | None, points: float) -> None:
    """As in nbgrader, anything but a number from 0 up earns all the points."""
    if score is None or not points or score < 0:
        return
    if not score <= points:
        raise CheckFailed(_WRONG, detail=f"The test gave {score} out of {points:g}.", observed=score)
    current().credit = score / points
    if score < points:
        current().shortfall = CheckFailed("The test gave only part of its points.", observed=score)


def _explained(error: Exception, step: Step) -> Exception:
    """Adds the step's text, where only public cases and staff will show it."""
    fault = vars(error).get("fault")
    source = f"The check was: {step.source[:600]}"
    if isinstance(error, CheckFailed):
        return CheckFailed(error.message, detail=f"{error.detail}\n{source}".strip(), observed=error.observed)
    if fault and fault.kind is AssertionError and not fault.cell:
        return CheckFailed(_WRONG, detail=f"{error}\n{source}".strip(), observed=fault.text)
    return error
