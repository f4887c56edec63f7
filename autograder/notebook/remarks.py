"""What a student is told about the runs of their notebook."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from typing import Literal

from autograder.notebook.faults import Fault
from autograder.notebook.first_causes import FirstCauses
from autograder.notebook.kernel.messages import Repaired
from autograder.notebook.kernel.repairs import Repair
from autograder.notebook.log import RunLog
from autograder.notebook.omissions import Omissions
from autograder.notebook.statements import Statement

Kind = Literal["repaired", "skipped", "failed", "timed-out", "attention"]

_MAX_REMARKS = 25
_MAX_QUOTE = 600
_UNQUOTED_CHOICE = re.compile(r"\w+ *= *[\[{(]?[a-hA-H]( *, *[a-hA-H])*[\]})]?")
_REPAIRS: dict[str, str] = {
    Repair.INSTALL: "Nothing is installed during grading, so this was passed over.",
    Repair.DOWNLOAD: "There is no network during grading, so this download was passed over.",
    Repair.UPLOAD: "Nothing can be uploaded during grading, so the assignment's files were used.",
    Repair.FOLDER: "That folder doesn't exist during grading, so the notebook's own was used.",
    Repair.INPUT: "Nobody can type during grading, so input() returned an empty line.",
    Repair.DEBUGGER: "The debugger was passed over.",
    Repair.COLAB: "This works only in Colab, so it was passed over.",
}


@dataclass(frozen=True)
class Remark:
    kind: Kind
    message: str
    cell: int | None = None
    code: str = ""

    @classmethod
    def on(cls, statement: Statement, kind: Kind, message: str) -> "Remark":
        code = statement.source
        if len(code) > _MAX_QUOTE:
            code = f"{code[:_MAX_QUOTE]} …"
        return cls(kind, message, statement.cell, code)


def remarks_on(logs: Sequence[RunLog], supplied: Set[str]) -> list[Remark]:
    """`logs` are the runs that counted. `supplied` has the names of the assignment's files."""
    repairs: dict[Remark, Statement] = {}
    for log in logs:
        for statement, repair in log.repairs:
            if message := _repair_message(repair, supplied):
                repairs[Remark.on(statement, "repaired", message)] = statement
    remarks = [*repairs, *_failures(logs, set(repairs.values())), *_stops(logs[0].omissions)]
    remarks.sort(key=lambda remark: remark.cell or 0)
    return [*_cuts(logs[0].omissions), *_shortened(remarks), *_skipped_experiments(logs)]


def value_set_again(log: RunLog, question: str, name: str) -> Remark | None:
    """Says which value counted, if a plain answer is given another one below its check."""
    check = log.checks.get(question)
    answers = log.plan.answers_to(name)
    if check is None or not answers:
        return None
    if log.plan.position(answers[-1]) <= log.plan.position(check.statement):
        return None
    message = (
        f"`{name}` is set again here, but the value that counts for `{question}` is the one at its "
        f"check, in cell {check.statement.cell}. To change an answer, change it above the check."
    )
    return Remark.on(answers[-1], "skipped", message)


def _repair_message(event: Repaired, supplied: Set[str]) -> str:
    if event.repair == Repair.FILE and event.file in supplied:
        return f"That path doesn't exist in grading, so the assignment's own {event.file} was used."
    return _REPAIRS.get(event.repair, "")


def _failures(logs: Sequence[RunLog], repaired: Set[Statement]) -> Iterator[Remark]:
    told = set()
    for log in logs:
        causes = FirstCauses(log)
        for statement, fault in log.faults.items():
            if fault.is_unfinished or causes.follows_from_another(statement):
                continue
            if statement in repaired and statement not in logs[-1].faults:
                continue
            origin = fault.kind, fault.name or fault.location or statement
            if origin not in told:
                told.add(origin)
                message = f"{fault.explain(in_full=True)} {_advice(statement, fault, log)}"
                yield Remark.on(statement, "failed", message.strip())


def _advice(statement: Statement, fault: Fault, log: RunLog) -> str:
    if fault.kind is not NameError or not fault.name:
        return ""
    binders = log.plan.dependencies.binders(fault.name)
    if not binders and _UNQUOTED_CHOICE.fullmatch(statement.source):
        return f'Add quotes around a choice, as in "{fault.name}".'
    for binder in binders:
        if log.plan.position(binder) > log.plan.position(statement):
            return f"The notebook works only out of order: cell {binder.cell} sets it. Move that up."
    return ""


def _stops(omissions: Omissions) -> Iterator[Remark]:
    for statement, stop in omissions.stops.items():
        message = f"This {stop.cause}, so the notebook was run again without it."
        yield Remark.on(statement, "timed-out" if stop.timed_out else "failed", message)


def _cuts(omissions: Omissions) -> Iterator[Remark]:
    if omissions.essentials_only:
        cause = "The notebook was too slow or crashed too often"
        yield Remark("timed-out", f"{cause}, so only what your answers need was run.")
    if omissions.last_cell is not None:
        cause = "Too many cells hung or crashed"
        yield Remark(
            "timed-out",
            f"{cause}, so nothing from cell {omissions.last_cell} on was run.",
        )


def _shortened(remarks: list[Remark]) -> list[Remark]:
    rest = remarks[_MAX_REMARKS:]
    if not rest:
        return remarks
    timed_out = [remark for remark in rest if remark.kind == "timed-out"]
    more = Remark("skipped", f"{len(rest)} more cells failed or were repaired.")
    return [*remarks[:_MAX_REMARKS], *timed_out, more]


def _skipped_experiments(logs: Sequence[RunLog]) -> Iterator[Remark]:
    skipped = logs[0].plan.experiments
    for log in logs:
        skipped = skipped.difference(log.script.experiments)
    if skipped:
        noun = "cells" if len(skipped) > 1 else "cell"
        numbers = ", ".join(map(str, sorted(skipped)[:40]))
        yield Remark("skipped", f"Experiments were not run for grading: {noun} {numbers}.")
