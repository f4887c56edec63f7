"""A digest of the software that grades, since another version could give another result."""

import hashlib
import os
import sys
from collections.abc import Iterable
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_JUDGING = ("course", "foreign", "judge", "notebook", "sandbox", "testing")


def digest_of(parts: Iterable[bytes | str]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        digest.update(len(data).to_bytes(8))
        digest.update(data)
    return digest.hexdigest()[:32]


def environment_key() -> str:
    """This machine's Python, its installed libraries, and the code that judges."""
    installed = [
        name for path in filter(os.path.isdir, sys.path) for name in os.listdir(path) if name.endswith("-info")
    ]
    code = [path.read_bytes() for part in _JUDGING for path in sorted((_PACKAGE / part).rglob("*.py"))]
    return digest_of([str(sys.version_info), *sorted(set(installed)), *code])
