"""The keys of assignment.toml."""

from pydantic import Field

from autograder.course.deadline import Deadline
from autograder.results import Record


class Limits(Record):
    cell_seconds: float = Field(default=30, gt=0, allow_inf_nan=False)
    test_seconds: float = Field(default=10, gt=0, allow_inf_nan=False)
    memory_mb: int = Field(default=2048, ge=64)
    disk_mb: int = Field(default=256, ge=1)
    processes: int = Field(default=64, ge=8)


class RubricItem(Record):
    text: str
    points: float = Field(allow_inf_nan=False)


class Question(Record):
    points: float = Field(ge=0, allow_inf_nan=False)
    title: str = ""
    extra: bool = False
    written: bool = False
    rubric: tuple[RubricItem, ...] = ()
    given: tuple[str, ...] = ()  # earlier functions that the reference's may stand in for
    test_seconds: float | None = Field(default=None, gt=0, allow_inf_nan=False)


class Config(Record):
    title: str = Field(min_length=1)
    questions: dict[str, Question] = Field(min_length=1)
    data: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()  # importable packages that the grader doesn't bring, such as "torch"
    limits: Limits = Limits()
    deadline: Deadline | None = None

    @property
    def autograded(self) -> list[str]:
        return [name for name, question in self.questions.items() if not question.written]
