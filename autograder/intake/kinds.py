"""What a file's name says about its kind."""

import re

_NOTEBOOK = re.compile(r"(\.ipynb)+( ?\(\d+\))?(\.json|\.txt)?$", re.IGNORECASE)
_OTHER_ARCHIVE = re.compile(r"\.(7z|rar|tgz|tar|tar\.\w+)$", re.IGNORECASE)
_ATTACHMENT = re.compile(r"\.(pdf|png|jpe?g|gif|webp|heic)$", re.IGNORECASE)
_ENDING = re.compile(rf"(\.ipynb)*(\.(py|zip|json|txt)$|{_OTHER_ARCHIVE.pattern}|{_ATTACHMENT.pattern})", re.IGNORECASE)


def is_notebook(name: str) -> bool:
    return bool(_NOTEBOOK.search(name))


def is_script(name: str) -> bool:
    return name.lower().endswith(".py")


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_other_archive(name: str) -> bool:
    return bool(_OTHER_ARCHIVE.search(name))


def is_attachment(name: str) -> bool:
    """A PDF or a photo, which may hold a written answer."""
    return bool(_ATTACHMENT.search(name))


def may_hold_work(name: str) -> bool:
    return is_notebook(name) or is_zip(name) or is_other_archive(name)


def stem(name: str) -> str:
    return (_NOTEBOOK if is_notebook(name) else _ENDING).sub("", name) or name
