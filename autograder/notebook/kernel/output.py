"""Where a notebook's printed text goes."""

import io
from typing import Any

KEPT_OUTPUT = 4000


class Tail(io.TextIOBase):
    """Standard output that keeps only its last few lines, however much is printed."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.text = ""
        self.buffer = io.FileIO(1, "wb", closefd=False)

    def write(self, text: str) -> int:
        self.text = (self.text + text[-KEPT_OUTPUT:])[-KEPT_OUTPUT:]
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def close(self) -> None:
        pass

    def reconfigure(self, **_: Any) -> None:
        pass

    def take(self) -> str:
        text, self.text = self.text, ""
        return text
