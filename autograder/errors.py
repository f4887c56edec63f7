"""The errors that are shown to people as a message, with no traceback."""


class UserError(Exception):
    """Something the user can put right. The message says what happened, where, and what to do next."""


class Unreadable(UserError):
    """A submission that can't be opened. The message is the cause, in words fit for the student."""


def listed(items: list[str], most: int = 10) -> str:
    """For a message, which stays short however many there are."""
    separator = "; " if any("," in item for item in items[:most]) else ", "
    shown = separator.join(items[:most])
    if len(items) <= most:
        return shown
    return f"{shown} and {len(items) - most} more"
