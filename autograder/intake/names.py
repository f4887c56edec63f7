"""What a file's or folder's name says about its kind, and about whose it is."""

import re
import unicodedata

_NOTEBOOK = re.compile(r"(\.ipynb)+( ?\(\d+\))?(\.json|\.txt)?$", re.IGNORECASE)
_ENDING = re.compile(r"(\.ipynb)*(\.py|\.zip|\.json|\.txt|\.7z|\.rar|\.tgz|\.tar|\.tar\.\w+)$", re.IGNORECASE)
_OTHER_ARCHIVE = re.compile(r"\.(7z|rar|tgz|tar|tar\.\w+)$", re.IGNORECASE)
_OTTER_TIME = re.compile(r"_\d{4}_\d\d_\d\dT[\d_]+")


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


DRAFT_WORDS = _set("backup bak blank checkpoint draft old original scratch starter template untitled")
_COURSE_WORDS = _set("assignment assignments exercise homework hw lab project ps pset")
_CLASS_WORDS = _COURSE_WORDS | _set(
    "all batch class download downloads export in inbox late section students submission submissions submitted subs "
    "upload uploads"
)
_WORK_WORDS = (DRAFT_WORDS | _COURSE_WORDS) | _set(
    "answers attempt code completed copy desktop documents done downloads files final fixed handout ipynb main my "
    "new notebook notebooks of part problem solution solutions solved src submission v version work"
)


def is_notebook(name: str) -> bool:
    return bool(_NOTEBOOK.search(name))


def is_script(name: str) -> bool:
    return name.lower().endswith(".py")


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_other_archive(name: str) -> bool:
    return bool(_OTHER_ARCHIVE.search(name))


def stem(name: str) -> str:
    return (_NOTEBOOK if is_notebook(name) else _ENDING).sub("", name) or name


def words(text: str) -> list[str]:
    """Runs of letters or digits, without case or accents."""
    if not text.isascii():
        text = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return re.findall(r"[^\W\d_]+|\d+", text.casefold())


class Vocabulary:
    """Tells names that any student might use ("hw1 final") from names that pick out one student."""

    def __init__(self, *assignment_names: str) -> None:
        self._assignment = frozenset(word for name in assignment_names for word in words(name))

    def personal(self, name: str, owner: str = "") -> str:
        """The part of a name that could be a student's, besides the name of the folder's owner."""
        return self._without(_OTTER_TIME.sub("", stem(name)), _WORK_WORDS | set(words(owner)))

    def is_homework(self, name: str, owner: str) -> bool:
        """Whether it names the assignment or the folder's owner, or is what Jupyter calls a new notebook."""
        telling = self._assignment | _COURSE_WORDS | {"untitled", *words(owner)}
        return not telling.isdisjoint(words(stem(name)))

    def is_class(self, name: str) -> bool:
        """Whether it is a name like "submissions" or "section 2"."""
        return any(word.isalpha() for word in words(stem(name))) and not self._without(stem(name), _CLASS_WORDS)

    def _without(self, name: str, common: frozenset[str]) -> str:
        found = words(name)
        if all(word.isdigit() for word in found):
            return " ".join(found)
        # A short number counts copies or homeworks, unless it is part of a name such as "s01".
        left = [word for word in found if word not in common and word not in self._assignment]
        return " ".join(left) if any(not word.isdigit() or len(word) > 2 for word in left) else ""


def listed(items: list[str], most: int = 10) -> str:
    """For a message, which stays short however many there are."""
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if len(items) > most else "")
