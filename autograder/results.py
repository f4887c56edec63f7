"""What the judge finds out about one submission. Fields marked secret never go into a student's report."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Measurement(Record):
    """A target as the judge measured it. Lower is better; an error rate is a fraction."""

    metric: Literal["error", "rmse"]
    value: float
    low: float  # low to high is the 95% interval
    high: float
    rows: int
    tiers: tuple[tuple[float, float], ...]  # (highest error, share of the marks), loosest first
    training: float | None = None
    claimed: float | None = None
    reference: float | None = None


class Choice(Record):
    """A concept question's answer."""

    chosen: str
    misconception: str = ""
    key: str = ""  # secret until staff reveal answers
    explanation: str = ""  # secret until staff reveal answers


class TestResult(Record):
    __test__ = False

    name: str  # secret: a parametrized test's id can hold its inputs
    title: str
    public: bool
    weight: float
    outcome: Literal["passed", "partial", "failed", "error"]
    credit: float  # the share of this test's weight that was earned
    message: str = ""
    hint: str = ""
    detail: str = ""  # secret: values, traceback and printed text
    timed_out: bool = False
    measurement: Measurement | None = None
    choice: Choice | None = None


class WrittenAnswer(Record):
    text: str  # Markdown as the student typed it; empty if none was found
    cells: tuple[int, ...] = ()  # numbers of the cells that hold it, whose saved plots belong to it
    starts: tuple[int, ...] = ()  # where each of those cells begins in the text


class QuestionResult(Record):
    id: str
    score: float | None  # None for a written question, and where the grader or a test is at fault
    tests: tuple[TestResult, ...] = ()
    mistake: str = ""  # the feedback of the known mistake that the outputs match
    fingerprint: str = ""  # equal for students with the same wrong outputs that no known mistake explains
    error: str = ""  # secret: why an autograded question has no score
    answer: WrittenAnswer | None = None
    # The public tests as they first ran, if they were run again. Only these tell nothing of the hidden ones.
    at_check: tuple[TestResult, ...] = ()


class Note(Record):
    """Something that the grader repaired, skipped or saw fail."""

    kind: Literal["repaired", "skipped", "failed", "timed-out", "attention"]
    message: str
    cell: int | None = None  # counted from 1 over all cells, Markdown included
    code: str = ""  # the student's own lines that it concerns
    file: str = ""  # the submitted notebook that starts at `cell`, where several are graded as one


class Result(Record):
    # "needs-review" here means that the scores can't be trusted, as with another assignment's notebook.
    status: Literal["graded", "needs-review", "unreadable", "error"]
    cause: str = ""
    questions: tuple[QuestionResult, ...] = ()
    notes: tuple[Note, ...] = ()
    cpu_seconds: float = 0.0
    memory_mb: float = 0.0

    @property
    def scores(self) -> dict[str, float | None]:
        """Each question's points. None where they are not known, as for a written answer."""
        return {question.id: question.score for question in self.questions}
