"""Finds the pieces of code that some names depend on, from what each piece reads and writes."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass


@dataclass(frozen=True)
class Effect:
    """What one piece of code does to names."""

    reads: Set[str] = frozenset()
    writes: Set[str] = frozenset()
    replaces: Set[str] = frozenset()  # it sets these whatever happens, so earlier values are lost
    always: bool = False  # it is kept whether or not anything needs it


def backward_slice(effects: Sequence[Effect], names: Iterable[str]) -> list[int]:
    """The indexes of the pieces that give these names their last values, in order."""
    wanted = set(names)
    kept = []
    for index in reversed(range(len(effects))):
        effect = effects[index]
        if effect.always or not wanted.isdisjoint(effect.writes):
            kept.append(index)
            wanted -= effect.replaces
            wanted |= effect.reads
    return kept[::-1]


def connected_slice(effects: Sequence[Effect], names: Iterable[str]) -> list[int]:
    """The same in any order, since a function or an alias can reach what is below it."""
    wanted = set(names)
    while True:
        kept = backward_slice(effects, wanted)
        count = len(wanted)
        for index in kept:
            wanted |= effects[index].reads
        if len(wanted) == count:
            return kept


def closure(
    start: Iterable[str],
    leads_to: Mapping[str, Set[str]],
    stop_at: Iterable[str] = (),
) -> set[str]:
    """The names, and all that they lead to. Those in `stop_at` are included, and not followed."""
    found = set(stop_at)
    pending = list(set(start) - found)
    found.update(pending)
    while pending:
        new = leads_to.get(pending.pop(), frozenset()) - found
        found |= new
        pending += new
    return found
