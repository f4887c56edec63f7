"""Finds the person whose name or id staff have typed."""

import difflib
from collections.abc import Mapping

from autograder.errors import UserError, listed
from autograder.people.names import joined, spells, words
from autograder.people.roster import same_id
from autograder.submission import Person


def find_person(typed: str, people: Mapping[str, Person], where: str) -> str:
    """The label of the one person with this label, id or full name. `where` names the list."""
    if typed in people:
        return typed
    found = [label for label, person in people.items() if _is_called(typed, label, person)]
    if len(found) == 1:
        return found[0]
    if found:
        raise UserError(f"{typed} could be {listed(found)}. Name one of those.")
    labels = {person.name: label for label, person in people.items()} | {label: label for label in people}
    close = [labels[name] for name in difflib.get_close_matches(typed, labels)]
    advice = f"Did you mean {listed(list(dict.fromkeys(close)))}?" if close else "Give a full name, a login or an id."
    raise UserError(f"{where} has no student {typed}. {advice}")


def fits_search(typed: str, label: str, person: Person) -> bool:
    """Whether each typed word is part of the person's name or of one of their ids."""
    known = [joined(text) for text in (label, person.name, *person.ids.values())]
    return all(any(word in text for text in known) for word in words(typed))


def _is_called(typed: str, label: str, person: Person) -> bool:
    if any(same_id(typed.strip(), value) for value in (label, *person.ids.values())):
        return True
    return bool(person.name) and spells(joined(typed), words(person.name))
