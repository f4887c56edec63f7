"""Names as lists of words, compared without regard to case, accents or order."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache

MAX_NAME_WORDS = 8

# Unicode has no accent to take off these letters.
_PLAIN_LETTERS = str.maketrans("øłđıħ", "oldih")
_ACCENTS = re.compile("[\u0300-\u036f]")
_OTTER_TIME = re.compile(r"_\d{4}_\d\d_\d\dT[\d_]+")


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


DRAFT_WORDS = _set("backup bak blank checkpoint draft old original scratch starter template untitled")
_COURSE_WORDS = _set("ai assignment assignments cs exercise homework hw lab ml project ps pset")
_CLASS_WORDS = _COURSE_WORDS | _set(
    "all batch class download downloads export in inbox late section students submission "
    "submissions submitted subs upload uploads"
)
_WORK_WORDS = (DRAFT_WORDS | _COURSE_WORDS) | _set(
    "answers attempt code completed copy desktop documents done downloads files final fixed handout "
    "ipynb main my new notebook notebooks of part problem solution solutions solved src submission "
    "v version work"
)


@lru_cache(maxsize=2**16)
def words(text: str) -> tuple[str, ...]:
    """Runs of letters and digits. Vowel signs, as in Hindi and Thai, stay: they tell names apart."""
    if text.isascii():
        return tuple(re.findall("[a-z0-9]+", text.lower()))
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())).translate(_PLAIN_LETTERS)
    kept = (char if unicodedata.category(char)[0] in "LMN" else " " for char in text)
    return tuple("".join(kept).split())


def joined(text: str) -> str:
    """As Canvas writes a name: "O'Neil, Seán" is "oneilsean"."""
    return "".join(words(text))


def spells(text: str, name: Sequence[str]) -> bool:
    """Whether the joined text is all of a name's words, in any order."""
    if not name or len(name) > MAX_NAME_WORDS:
        return text == "".join(name)
    for word in set(name):
        rest = list(name)
        rest.remove(word)
        if text.startswith(word) and spells(text.removeprefix(word), rest):
            return True
    return False


def shared_names(names: Iterable[str]) -> set[str]:
    """Those that more than one person has, in any spelling or order."""
    spellings = defaultdict(list)
    for name in filter(None, names):
        spellings[frozenset(words(name))].append(name)
    return {name for alike in spellings.values() if len(alike) > 1 for name in alike}


def unused(name: str, taken: Container[str]) -> str:
    free, number = name, 1
    while free in taken:
        number += 1
        free = f"{name} ({number})"
    return free


class Vocabulary:
    """Tells words that any student might use ("hw1 final") from words that pick out one student."""

    def __init__(self, *assignment_names: str) -> None:
        self._assignment = _letters(" ".join(assignment_names))
        self._ordinary = self._assignment | _WORK_WORDS | _CLASS_WORDS

    def is_ordinary(self, word: str) -> bool:
        # A short number counts copies or homeworks. A long one may be an id.
        if word.isdigit():
            return len(word) <= 2
        return _letters(word) <= self._ordinary

    def personal(self, name: str, owner: str = "") -> str:
        """The words of a name that could be a student's, besides those of its folder's name."""
        found = file_words(name)
        if not all(map(str.isdigit, found)):
            found = [word for word in found if not self.is_ordinary(word) and word not in words(owner)]
        return " ".join(found)

    def parted(self, name: str) -> list[str]:
        """A file's words, with a homework's number taken off the front of one: "HW1MaxRoy" has two."""
        parts: list[str] = []
        for word in file_words(name):
            found = re.fullmatch(r"(\D+)(\d\d?)(\D{3}.*)", word)
            if found and found[1] in self._assignment | _COURSE_WORDS:
                parts += [found[1] + found[2], found[3]]
            else:
                parts.append(word)
        return parts

    def is_homework(self, name: str, owner: str) -> bool:
        """Whether it names the assignment or its folder, or is what Jupyter calls a new notebook."""
        return not _letters(name).isdisjoint(self._assignment | _COURSE_WORDS | _letters(f"untitled {owner}"))

    def is_class(self, name: str) -> bool:
        """Whether it is a name like "submissions" or "section 2"."""
        return bool(_letters(name)) and _letters(name) <= _CLASS_WORDS | self._assignment


def file_words(name: str) -> list[str]:
    """Without the time that otter puts in the name of a student's zip."""
    return list(words(_OTTER_TIME.sub("", name)))


def _letters(text: str) -> set[str]:
    return set(re.findall(r"[^\d ]+", " ".join(words(text))))
