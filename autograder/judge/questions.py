"""Judges each question of one notebook, giving it the second chances that honest work is owed."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from autograder.course.config import Config
from autograder.judge.bench import Bench
from autograder.judge.evidence import Evidence
from autograder.judge.trial import Examiner, Trial
from autograder.results import Note
from autograder.testing.suite import Test

_MAX_STOPS = 2  # after this many hangs or crashes, a question's other tests aren't waited for


@dataclass(frozen=True)
class Round:
    """One run of all of a question's tests."""

    trials: tuple[Trial, ...]
    notes: tuple[str, ...] = ()
    given: tuple[str, ...] = ()  # the stand-ins that it needed
    at_check: tuple[Trial, ...] = ()  # the public tests' first run, if this is a second chance

    @property
    def share(self) -> float:
        total = sum(trial.result.weight for trial in self.trials)
        earned = sum(trial.result.weight * trial.result.credit for trial in self.trials)
        return earned / total if total and not any(trial.fatal for trial in self.trials) else 0.0

    @property
    def perfect(self) -> bool:
        weighted = [trial for trial in self.trials if trial.result.weight] or self.trials
        return all(trial.result.credit >= 1 for trial in weighted) and not any(trial.fatal for trial in self.trials)

    @property
    def failures(self) -> dict[str, Evidence | None]:
        return {t.result.name: t.evidence for t in self.trials if t.result.credit < 1 and t.result.weight}


class Sitting:
    """All of the judging of one notebook."""

    def __init__(
        self, config: Config, examiner: Examiner, bench: Bench, why_missing: Callable[[str], str], rehearsals: bool
    ) -> None:
        self.config, self.examiner, self.bench, self.why_missing = config, examiner, bench, why_missing
        self.tests = {
            question: [test for test in examiner.standard.tests[question] if rehearsals or not self._rehearsal(test)]
            for question in bench.stops
        }
        self.rounds: dict[str, Round] = {}
        self.notes: list[Note] = []

    def _rehearsal(self, test: Test) -> bool:
        has_hidden = any(not other.public for other in self.examiner.standard.tests[test.question])
        return test.public and not test.weight and test.measures and has_hidden

    def run(self, *, second_chances: bool = True) -> Iterator[tuple[str, Round]]:
        # Public tests show everything, so they all run before the sandbox has seen one hidden input.
        public = {q: self._trials([t for t in tests if t.public], self.bench) for q, tests in self.tests.items()}
        for question, tests in self.tests.items():
            hidden = self._trials([test for test in tests if not test.public], self.bench, public[question])
            best = Round(hidden)
            if second_chances and not best.perfect:
                best = self._with_stand_ins(question, best, self.bench)
            if second_chances and not best.perfect:
                best = self._at_the_end(question, Round(hidden), best)
            if best.trials is not hidden:
                best = replace(best, at_check=public[question])
            self.rounds[question] = best
            self.notes += [Note(kind="repaired", message=note) for note in best.notes]
            yield question, best
            # Only now, since asking a finished snapshot for its modules would run the whole notebook again.
            self.bench.finish(question)

    def _trials(
        self,
        tests: list[Test],
        bench: Bench,
        earlier: tuple[Trial, ...] = (),
        given: tuple[str, ...] = (),
        pinned: dict[str, list[Any]] | None = None,
    ) -> tuple[Trial, ...]:
        trials = list(earlier)
        for test in tests:
            stopped = [trial for trial in trials if trial.stopped and trial.result.public == test.public]
            if len(stopped) < _MAX_STOPS:
                trials.append(self.examiner.run(test, bench, self.why_missing, given, pinned))
            else:
                same = {"name": test.name, "title": test.title, "weight": test.weight, "hint": "", "measurement": None}
                trials.append(Trial(stopped[-1].result.model_copy(update=same), stopped=True, fatal=test.required))
        return tuple(trials)

    def _with_stand_ins(
        self, question: str, first: Round, bench: Bench, pinned: dict[str, list[Any]] | None = None
    ) -> Round:
        """Tries again with the reference's version of each function that has already cost marks."""
        touched = self.examiner.standard.touched
        faulty: dict[str, None] = {}
        for name in self.config.questions[question].given:
            for done in (done for other, done in self.rounds.items() if name in touched.get(other, ())):
                faulty |= dict.fromkeys(done.given if done.perfect else (name, *done.given))
        given = tuple(faulty)
        if not given or self.examiner.reference is None:
            return first
        if bench.tainted and any(trial.result.public and trial.result.credit < 1 for trial in first.trials):
            bench.close()  # so that a failing public test can be explained in full
        names = ", ".join(f"`{name}`" for name in given)
        note = f"`{question}` was judged with a right {names} standing in for yours, so that one bug costs marks once."
        second = Round(self._trials(self.tests[question], bench, (), given, pinned), first.notes)
        if second.share > first.share:
            return replace(second, notes=(*first.notes, note), given=given)
        return second if second.share == first.share else first

    def _at_the_end(self, question: str, first: Round, best: Round) -> Round:
        """Tries again at the notebook's end, if the first run may have lacked something that the student had."""
        plan, journal, stop = self.bench.plan, self.bench.journal, self.bench.stops[question]
        later = () if stop is None else plan.statements[stop:]
        retried = () if stop is None else [statement for statement, _ in journal.repairs]
        lacking = plan.reach(frozenset().union(*(trial.lacking for trial in first.trials)))
        needed = plan.reach(frozenset().union(*(trial.touched for trial in first.trials)))
        redefined = any(plan.redefines(statement, needed) for statement in (*later, *journal.withheld))
        moved = redefined or any(statement.binds & lacking for statement in (*later, *retried))
        if not (moved or (any(trial.called for trial in first.trials) and plan.sets_state)):
            return best
        # An answer that was already given keeps its value, so that nobody gets two guesses.
        pinned = {name: reply for trial in first.trials for name, reply in trial.answers}
        with contextlib.closing(self.bench.at_the_end(question, keep_state=not moved)) as bench:
            why = "because part of its answer comes further down" if moved else "with your folder and error settings"
            note = f"`{question}` was judged at the notebook's end, {why}."
            second = Round(self._trials(self.tests[question], bench, pinned=pinned), (note,))
            if not second.perfect:
                second = self._with_stand_ins(question, second, bench, pinned)
        answered = not any(trial.lacking for trial in second.trials) and bool(lacking)
        return second if second.share > best.share or (second.share == best.share and answered) else best
