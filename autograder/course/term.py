"""course.toml: the rules that hold across a term's assignments."""

from dataclasses import dataclass
from pathlib import Path
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator

from autograder.course.toml import read_toml
from autograder.results import Record
from autograder.times import UnclearTime, zone_named

COURSE_SETTINGS = "course.toml"
RESULTS = "results"


class Weighting(Record):
    weight: float = Field(default=1, ge=0, allow_inf_nan=False)
    column: str = ""  # its heading in the platform's sheet, if that is not its title


class Accommodation(Record):
    extra_days: int = Field(ge=0, le=365)


class Policy(Record):
    title: str = ""
    timezone: str = ""
    roster: str = ""
    slip_days: int = Field(default=0, ge=0)
    drop_lowest: int = Field(default=0, ge=0)
    assignments: dict[str, Weighting] = {}
    students: dict[str, Accommodation] = {}  # by a login, an id, an email or a full name

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            return name and zone_named(name).key
        except UnclearTime as why:
            raise ValueError(f"{name!r} {why}.") from None


@dataclass(frozen=True)
class Course:
    folder: Path
    policy: Policy

    @property
    def settings(self) -> Path:
        return self.folder / COURSE_SETTINGS

    @property
    def zone(self) -> ZoneInfo | None:
        return zone_named(self.policy.timezone) if self.policy.timezone else None

    @property
    def roster(self) -> Path | None:
        return self.folder / self.policy.roster.replace("\\", "/") if self.policy.roster else None


def course_around(*paths: Path) -> Course | None:
    """The course that the first of these paths lies in: the nearest folder with course.toml or solutions/."""
    for path in paths:
        for folder in (path.resolve(), *path.resolve().parents):
            if (folder / COURSE_SETTINGS).is_file():
                return Course(folder, read_toml(folder / COURSE_SETTINGS, Policy, [Weighting, Accommodation]))
            if (folder / "solutions").is_dir():
                return Course(folder, Policy())
    return None


def zone_around(path: Path) -> ZoneInfo | None:
    course = course_around(path)
    return course.zone if course else None


def results_folder() -> Path:
    """Where this course keeps its gradebooks."""
    course = course_around(Path.cwd())
    return (course.folder if course else Path.cwd()) / RESULTS
