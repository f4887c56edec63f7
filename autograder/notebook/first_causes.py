"""Traces each failure back to the first one that led to it, so that a cause is reported once."""

from autograder.notebook.faults import Fault
from autograder.notebook.log import RunLog
from autograder.notebook.statements import Statement


class FirstCauses:
    def __init__(self, log: RunLog) -> None:
        self._log = log
        self._dependencies = log.plan.dependencies
        # Each name or file that should have been made and wasn't, with the failure to blame.
        self._missing: dict[str, Statement] = {}
        # The same for data that was made, but from something that the surroundings lacked.
        self._spoiled: dict[str, Statement] = {}
        self._first: dict[Statement, Statement] = {}
        if log.undone:
            for statement in log.plan.statements:
                self._follow(statement)

    def follows_from_another(self, statement: Statement) -> bool:
        return self._first.get(statement, statement) is not statement

    def why_missing(self, name: str) -> str:
        """The first cause of a name's absence, if a failure kept it from being set."""
        culprit = self._missing.get(name)
        if culprit is None:
            return ""
        lead = f"`{name}` was not set, because cell {culprit.cell}"
        if stop := self._log.omissions.stops.get(culprit):
            return f"{lead} {stop.cause}."
        return f"{lead} failed. {self._log.faults[culprit].explain(in_full=True)}"

    def _follow(self, statement: Statement) -> None:
        made = statement.binds | statement.changes
        culprit = self._log.undone.get(statement)
        if culprit is None:
            source = self._spoiled_input(statement)
            for name in statement.binds:
                self._missing.pop(name, None)
                self._spoiled.pop(name, None)
            if source and not statement.is_definition:
                self._spoil(made, source)
            return
        if culprit not in self._first:
            self._first[culprit] = self._earlier_cause(culprit) or culprit
        first = self._first[culprit]
        self._missing |= dict.fromkeys(statement.binds | statement.files, first)
        fault = self._log.faults.get(first)
        if fault and fault.lacks_surroundings:
            self._spoil(made, first)

    def _spoil(self, names: frozenset[str], first: Statement) -> None:
        for name in names:
            if not self._dependencies.is_module(name):
                self._spoiled[name] = first

    def _earlier_cause(self, statement: Statement) -> Statement | None:
        fault: Fault | None = self._log.faults.get(statement)
        if fault is None:
            return None
        if fault.name in self._missing:
            return self._missing[fault.name]
        if fault.kind is NameError and "*" in self._missing:
            return self._missing["*"]
        return self._spoiled_input(statement)

    def _spoiled_input(self, statement: Statement) -> Statement | None:
        if not self._spoiled:
            return None
        for name in sorted(self._dependencies.through_calls(statement.uses)):
            if name in self._spoiled:
                return self._spoiled[name]
        return None
