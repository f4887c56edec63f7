"""Turns what the runs of a notebook showed into the records of a result."""

import dataclasses
from collections.abc import Iterator
from pathlib import PurePosixPath

from autograder.judge.baseline import UNTESTED, Baseline
from autograder.judge.evidence import fingerprint
from autograder.judge.questionrun import QuestionRun
from autograder.judge.scoring import Scoring, Standing
from autograder.notebook.log import RunLog
from autograder.notebook.remarks import Remark, remarks_on, value_set_again
from autograder.results import Note, QuestionResult, TestResult

_FAULTY = "This test is itself faulty, which is not your doing. Staff have been told."


def question_result(
    question: str,
    tests: QuestionRun,
    baseline: Baseline,
    mistake: str = "",
) -> QuestionResult:
    results = tuple(_beside_the_reference(run.result, baseline) for run in tests.tests)
    error = UNTESTED if baseline.is_untested(question) else ""
    for run, result in zip(tests.tests, results, strict=True):
        if result.outcome == "error" and (run.test.weight or run.test.required):
            error = baseline.faulty_tests[result.name]
            break
    if error:
        return QuestionResult(id=question, score=None, tests=results, error=error)
    points = baseline.assignment.config.questions[question].points
    return QuestionResult(
        id=question,
        score=round(points * tests.share, 6),
        tests=results,
        mistake=mistake,
        fingerprint="" if mistake else fingerprint(tests.failures),
    )


def public_results(tests: QuestionRun, baseline: Baseline) -> tuple[TestResult, ...]:
    public = [run.result for run in tests.tests if run.test.public]
    return tuple(_beside_the_reference(result, baseline) for result in public)


def notes_on_runs(logs: list[RunLog], baseline: Baseline) -> list[Note]:
    supplied = {PurePosixPath(name).name for name in baseline.assignment.supplied}
    return list(map(_note, remarks_on(logs, supplied)))


def notes_on_scoring(scoring: Scoring, baseline: Baseline) -> list[Note]:
    """What happened in the runs that counted, then which run and which value counted."""
    logs = [scoring.faithful_log]
    remarks: list[Remark] = []
    for standing in scoring.standings.values():
        if standing.best is not standing.first and standing.best.log not in logs:
            logs.append(standing.best.log)
        remarks += _which_counted(standing, scoring.faithful_log)
    return [*notes_on_runs(logs, baseline), *map(_note, remarks)]


def doubts(scoring: Scoring) -> str:
    """Why staff must look before these scores count, or nothing."""
    found = []
    for question, standing in scoring.standings.items():
        found += [f"`{question}` {run.doubt}." for run in standing.best.tests.tests if run.doubt]
    return " ".join(dict.fromkeys(found))


def _which_counted(standing: Standing, log: RunLog) -> Iterator[Remark]:
    question, best = standing.question, standing.best
    if explanation := best.kind.explain(question):
        yield Remark("repaired", explanation)
    if best.given:
        names = ", ".join(f"`{name}`" for name in best.given)
        how = f"with a right {names} standing in for yours, so that one bug costs marks once"
        yield Remark("repaired", f"`{question}` was judged {how}.")
    if not standing.is_perfect:
        loss = standing.loss
        for name in sorted(loss.names - loss.objects - loss.missing):
            if remark := value_set_again(log, question, name):
                yield remark
    if best.tests.share:
        for name in standing.unsettled:
            doubt = f"`{name}` is given several values, and had none at the check of `{question}`"
            yield Remark("attention", f"{doubt}. The best one counted; staff may look at this.")


def _beside_the_reference(result: TestResult, baseline: Baseline) -> TestResult:
    if result.outcome == "failed" and result.name in baseline.faulty_tests:
        faulty = {"outcome": "error", "message": _FAULTY, "hint": "", "choice": None}
        return result.model_copy(update=faulty)
    if result.measurement:
        reference = baseline.reference_errors.get(result.name)
        measurement = result.measurement.model_copy(update={"reference": reference})
        return result.model_copy(update={"measurement": measurement})
    return result


def _note(remark: Remark) -> Note:
    return Note(**dataclasses.asdict(remark))
