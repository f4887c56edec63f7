"""Submission times, as platforms and spreadsheets write them."""

import re
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

_ISO = re.compile(r"(\d{4}-\d\d-\d\d)[T ](\d\d?:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d(?::?\d\d)?|[A-Za-z][\w/+-]+)?")
# Moodle's grading worksheet, in British and American English.
_SPELT = ["%A, %d %B %Y, %I:%M %p", "%A, %B %d, %Y, %I:%M %p", "%A, %d %B %Y, %H:%M"]
# nbgrader writes the abbreviation of its exchange's zone.
_OFFSETS = {"EDT": "-04", "CDT": "-05", "MDT": "-06", "PST": "-08", "PDT": "-07", "CEST": "+02"}


def read_time(text: str, zone: tzinfo | None = UTC) -> datetime | None:
    """None if it is not a time, or could be two. `zone` is for a time that names none."""
    text = " ".join(text.split())
    if found := _ISO.fullmatch(text):
        day, clock, named = found.groups("")
        named = _OFFSETS.get(named, named)
        try:
            if len(named) > 1 and named[0].isalpha():
                zone, named = ZoneInfo(named), ""
            return _zoned(datetime.fromisoformat(f"{day}T{'0' * (clock[1] == ':')}{clock}{named}"), zone)
        except (ValueError, KeyError, OSError):
            return None
    for form in _SPELT:
        try:
            return _zoned(datetime.strptime(text, form), zone)
        except ValueError:
            continue
    return None


def _zoned(time: datetime, zone: tzinfo | None) -> datetime | None:
    if time.tzinfo:
        return time
    return time.replace(tzinfo=zone) if zone else None
