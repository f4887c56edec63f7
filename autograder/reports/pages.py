"""Fills in the HTML templates. Every value is escaped unless it is already Markup."""

import re
from datetime import datetime
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

_REPORTS = Path(__file__).parent
_CODE = re.compile(r"`([^`\n]+)`")


def render(template: str, folder: Path = _REPORTS, /, **values: object) -> str:
    """Renders a template from folder/templates, which may also use those of the reports."""
    return environment(folder).get_template(template).render(values)


@cache
def environment(folder: Path) -> Environment:
    made = Environment(
        loader=FileSystemLoader([folder / "templates", _REPORTS / "templates"]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    made.filters.update(points=points, percent=percent, prose=prose, signed=signed, when=when, count=count, error=error)
    made.globals.update(style=lambda name: _style(folder, name), base_style=_style(_REPORTS, "base.css"))
    return made


@cache
def _style(folder: Path, name: str) -> Markup:
    own = folder / "styles" / name
    return Markup((own if own.exists() else _REPORTS / "styles" / name).read_text(encoding="utf-8"))


def points(value: float | None) -> str:
    return "–" if value is None else f"{round(value, 2):.10g}".replace("-", "−")


def signed(value: float) -> str:
    return f"+{points(value)}" if value > 0 else points(value)


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


def error(value: float, metric: str) -> str:
    return f"{100 * value:.3g}%" if metric == "error" else f"{value:.4g}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def when(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y, %H:%M %Z}".strip()


def prose(text: str) -> Markup:
    """Text in which `backticks` mark code, and nothing else is markup."""
    return Markup(_CODE.sub(r"<code>\1</code>", str(escape(text))))
