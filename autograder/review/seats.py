"""Remembers which answers each TA has open, so that two who mark one question are sent to different ones."""

import time

HOLD_SECONDS = 300


class Seats:
    def __init__(self) -> None:
        self._open: dict[str, tuple[str, int, float]] = {}

    def take(self, viewer: str, question: str, group: int) -> None:
        if viewer:
            self._open[viewer] = question, group, time.monotonic()

    def taken(self, viewer: str, question: str) -> set[int]:
        """The groups that others opened a short while ago."""
        since = time.monotonic() - HOLD_SECONDS
        seats = [seat for other, seat in self._open.copy().items() if other != viewer]
        return {group for name, group, at in seats if name == question and at > since}
