"""Runs slow work in processes of its own: pages stay quick, and grading never forks a threaded server."""

import subprocess
import sys
import threading
from pathlib import Path

from autograder.errors import UserError

SETTLE_SECONDS = 0.5


def run_job(*arguments: str) -> None:
    # -P keeps the working folder, which may hold submissions, off the import path.
    command = [sys.executable, "-P", "-m", "autograder.review.worker", *arguments]
    # In its own session, so that the Ctrl-C that stops the server lets it finish.
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, start_new_session=True)
    if done.returncode:
        raise UserError(done.stderr.strip()[-2000:] or f"The job ended with status {done.returncode}. Try again.")


class Publisher:
    """Keeps grades.csv and the reports in step with the log. Changes that come close together are written once."""

    def __init__(self, folder: Path) -> None:
        self.problem = ""
        self._folder = folder
        self._wanted = threading.Event()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def wake(self) -> None:
        self._wanted.set()

    def close(self) -> None:
        """Returns once every change so far is written."""
        self._closing.set()
        self._wanted.set()
        self._thread.join()

    def _work(self) -> None:
        closing = False
        while not closing:
            self._wanted.wait()
            self._closing.wait(SETTLE_SECONDS)
            self._wanted.clear()
            closing = self._closing.is_set()
            try:
                run_job("publish", str(self._folder))
                self.problem = ""
            except (UserError, OSError) as error:
                self.problem = f"Your changes are saved, but the reports are behind. {error}"
