"""What every view needs: this request's gradebook, and a page in the site's layout."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from flask import current_app, g, request, url_for

from autograder.gradebook.scores import scheme_of
from autograder.gradebook.store import Entry, Gradebook
from autograder.reports.pages import render
from autograder.review.jobs import Publisher
from autograder.review.seats import Seats

FOLDER = Path(__file__).parent
STUDENT = "/students/<int(max=1000000000):number>"


@dataclass(frozen=True)
class Site:
    folder: Path
    author: str  # for the log, when a change does not come from a browser
    publisher: Publisher
    seats: Seats = field(default_factory=Seats)
    term: bool = False  # it is one of several assignments that are served together


def site() -> Site:
    return current_app.extensions["site"]


def gradebook() -> Gradebook:
    if "book" not in g:
        g.book = Gradebook.open(site().folder)
    return g.book


def close_gradebook(_: BaseException | None) -> None:
    if "book" in g:
        g.pop("book").close()


def viewer() -> str:
    """Tells one browser from another."""
    return request.cookies.get("viewer", "")[:40]


def author() -> str:
    """For the log. Several TAs may share the server, so one who has given no name is known by their browser."""
    name = unquote(request.cookies.get("author", "")).strip()[:60]
    return name or (f"Unnamed TA {viewer()[:4]}" if viewer() else site().author)


def names_shown() -> bool:
    return request.cookies.get("names") == "shown"


def label(entry: Entry) -> str:
    return entry.identity.name if names_shown() else f"Student {entry.number}"


def page(template: str, **values: object) -> str:
    return render(
        template,
        FOLDER,
        config=scheme_of(gradebook()).config,
        site=site(),
        url=url_for,
        label=label,
        new_id=lambda: secrets.token_hex(6),
        names_shown=names_shown(),
        **values,
    )
