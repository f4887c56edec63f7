"""Dates and times, as platforms, spreadsheets and people write them. Nothing unclear is guessed."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

EXAMPLE = "2027-03-14 23:59"

_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)[./-] ?(\d\d?)[./-] ?(\d\d|\d{4})\b")
_ZONE_NAME = re.compile(r" ([A-Za-z]+/[A-Za-z][\w/+-]*)$")
# People mean five hours behind UTC by "GMT-5". dateutil follows POSIX, which means the opposite.
_UTC_BEFORE_OFFSET = re.compile(r"(?:UTC|GMT) ?(?=[+-]\d)")
_UNLIKE_DEFAULTS = (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1))


class UnclearTime(ValueError):
    """The message says why, and goes after the text: "'3/4/2027 9:00' could be ..."."""


def read_time(text: str, zone: tzinfo | None = None, day_first: bool | None = None) -> datetime:
    """The result has a zone only if the text names one. `zone` settles an abbreviation like CST."""
    text = _UTC_BEFORE_OFFSET.sub("", " ".join(text.split()))
    if named := _ZONE_NAME.search(text):
        clock = read_time(text[: named.start()], day_first=day_first)
        return in_zone(clock, zone_named(named[1]))
    clock, abbreviation = _parsed(text, _is_day_first(text, day_first))
    if abbreviation:
        return clock.replace(tzinfo=timezone(_offset_of(abbreviation, clock, zone)))
    return clock


def in_zone(time: datetime, zone: tzinfo | None) -> datetime:
    """A time with no zone is read in this one. The offset is fixed, so that subtraction is exact."""
    if time.tzinfo:
        return time
    return time.replace(tzinfo=timezone((zone or UTC).utcoffset(time) or timedelta()))


def column_is_day_first(texts: Iterable[str]) -> bool | None:
    """Whether 3/4/2027 is in April, if the column's other dates show it beyond doubt."""
    shown = set()
    for found in filter(None, map(_DAY_AND_MONTH.search, texts)):
        if int(found[1]) > 12:
            shown.add(True)
        if int(found[2]) > 12:
            shown.add(False)
    return shown.pop() if len(shown) == 1 else None


@cache
def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        typed = name.strip().replace(" ", "_").casefold()
    for known in available_timezones():
        if known.casefold() == typed:
            return ZoneInfo(known)
    raise UnclearTime("names no known time zone. Use a name like America/Chicago")


def _is_day_first(text: str, column: bool | None) -> bool:
    found = _DAY_AND_MONTH.search(text)
    if found is None or int(found[1]) == int(found[2]):
        return False
    day_first = column_is_day_first([text])
    if day_first is None:
        day_first = column
    if day_first is None:
        raise UnclearTime(f"could be day/month or month/day. Write it like {EXAMPLE}")
    return day_first


def _parsed(text: str, day_first: bool) -> tuple[datetime, str]:
    """The time, and any abbreviation of a zone that came with no offset."""
    from dateutil import parser

    abbreviations = [""]

    def zone_of(abbreviation: str | None, seconds: int | None) -> tzinfo | None:
        if seconds is not None:
            return timezone(timedelta(seconds=seconds))
        abbreviations.append(abbreviation or "")
        return None

    try:
        first, second = (
            parser.parse(text, default=default, dayfirst=day_first, tzinfos=zone_of) for default in _UNLIKE_DEFAULTS
        )
    except (ValueError, OverflowError):
        raise UnclearTime(f"is not a date and time. Write it like {EXAMPLE}") from None
    # What the text leaves out comes from the default, and so differs between the two readings.
    if first != second or not 1970 < first.year < 9999:
        raise UnclearTime(f"is not a date and time in full. Write it like {EXAMPLE}")
    return first, abbreviations[-1]


def _offset_of(abbreviation: str, clock: datetime, zone: tzinfo | None) -> timedelta:
    """CST is Chicago's and Shanghai's. The meaning is the only one, or the one near our zone."""
    offsets = _offsets_called(abbreviation, clock.year)
    if zone and len(offsets) > 1:
        ours = zone.utcoffset(clock) or timedelta()
        near = {offset for offset in offsets if abs(offset - ours) <= timedelta(hours=1)}
        own = _offsets_in(zone, abbreviation, clock.year)
        offsets = own or near
    if len(offsets) != 1:
        raise UnclearTime(
            f"is in {abbreviation}, which is not the name of one time zone. "
            "Set `timezone` in course.toml, or give an offset like -06:00"
        )
    return min(offsets)


@cache
def _offsets_called(abbreviation: str, year: int) -> set[timedelta]:
    zones = map(ZoneInfo, available_timezones())
    return {offset for zone in zones for offset in _offsets_in(zone, abbreviation, year)}


def _offsets_in(zone: tzinfo, abbreviation: str, year: int) -> set[timedelta]:
    seasons = (datetime(year, 1, 15), datetime(year, 7, 15))
    return {zone.utcoffset(day) or timedelta() for day in seasons if zone.tzname(day) == abbreviation}
