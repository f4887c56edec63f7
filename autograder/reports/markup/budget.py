"""Limits on one answer or notebook as a whole, so that no file can stall a page by repeating what is allowed once."""

from dataclasses import dataclass, field


@dataclass
class Limit:
    left: int

    def allows(self, amount: int) -> bool:
        """If it does, the amount is spent."""
        if amount > self.left:
            return False
        self.left -= amount
        return True


@dataclass(frozen=True)
class Budget:
    pictures: Limit = field(default_factory=lambda: Limit(300))
    picture_bytes: Limit = field(default_factory=lambda: Limit(80 * 2**20))
    pixels: Limit = field(default_factory=lambda: Limit(300_000_000))
    markdown: Limit = field(default_factory=lambda: Limit(250_000))  # characters; the rest is shown plain
    printed: Limit = field(default_factory=lambda: Limit(2_000_000))  # characters of saved outputs
