"""Remembers which answer each TA has open, so that two who mark one question are sent to different ones."""

import time

HOLD_SECONDS = 60  # an open page renews its hold every few seconds


class Seats:
    def __init__(self) -> None:
        self._open: dict[str, tuple[str, str, float]] = {}

    def take(self, viewer: str, question: str, answer: str) -> None:
        if viewer:
            self._open[viewer] = question, answer, time.monotonic()

    def taken(self, viewer: str, question: str) -> set[str]:
        """The answers that others have open."""
        since = time.monotonic() - HOLD_SECONDS
        seats = [seat for other, seat in self._open.copy().items() if other != viewer]
        return {answer for name, answer, at in seats if name == question and at > since}
