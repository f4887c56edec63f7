"""What every view needs: this request's gradebook, and a page in the site's layout."""

from dataclasses import dataclass, field
from pathlib import Path

from flask import current_app, g, request, url_for

from autograder.gradebook.store import Entry, Gradebook
from autograder.reports.pages import render
from autograder.review.jobs import Publisher
from autograder.review.seats import Seats

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Site:
    folder: Path
    author: str  # for the log, until a TA gives their own name
    publisher: Publisher
    seats: Seats = field(default_factory=Seats)


def site() -> Site:
    return current_app.extensions["site"]


def gradebook() -> Gradebook:
    if "book" not in g:
        g.book = Gradebook.open(site().folder)
    return g.book


def close_gradebook(_: BaseException | None) -> None:
    if "book" in g:
        g.pop("book").close()


def names_shown() -> bool:
    return request.cookies.get("names") == "shown"


def label(entry: Entry) -> str:
    return (entry.identity.person.name or entry.identity.student) if names_shown() else f"Student {entry.number}"


def page(template: str, **values: object) -> str:
    return render(
        template,
        FOLDER,
        config=gradebook().assignment().config,
        site=site(),
        url=url_for,
        label=label,
        names_shown=names_shown(),
        **values,
    )
