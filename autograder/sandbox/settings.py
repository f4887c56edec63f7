"""All that the fork server is told. None of it is secret."""

from dataclasses import dataclass

KINDS = ("namespaces", "landlock", "uid")

# The two requests that the fork server takes.
FORK = b"f"
PRELOAD = b"p"


@dataclass(frozen=True)
class Settings:
    kind: str  # one of KINDS, "auto" for the strongest that works, or "none"
    folder: str  # ours to fill and to delete; its supplied/ holds the assignment's files
    readable: tuple[str, ...]
    preload: tuple[str, ...]
    cache: str
    memory_mb: int
    disk_mb: int
    processes: int
    landlock_abi: int  # the newest Landlock version to use

    @property
    def supplied(self) -> str:
        return f"{self.folder}/supplied"
