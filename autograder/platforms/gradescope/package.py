"""Writes the zip that staff upload to Gradescope."""

import re
import sys
import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

import autograder
from autograder.course.assignment import Assignment
from autograder.course.bundle import pack
from autograder.errors import UserError
from autograder.files import whole
from autograder.platforms.gradescope.settings import BUNDLE, SETTINGS, Settings

_SCRIPTS = Path(__file__).parent / "scripts"
_CODE = Path(autograder.__file__).parent
# Student code can read the installed package, and a new course's first assignment is a copy of this one.
_WITH_SOLUTIONS = _CODE / "authoring" / "starter"


def write_package(assignment: Assignment, out: Path, settings: Settings, requirements: Path | None = None) -> None:
    """`requirements` is a pip requirements file, whose lines replace ours for the packages that it names."""
    files = {name: (_SCRIPTS / name).read_bytes() for name in ("setup.sh", "run_autograder", "install_python.py")}
    files[BUNDLE] = pack(assignment)
    files[SETTINGS] = settings.model_dump_json(indent=2).encode()
    files["python-version"] = f"{sys.version_info.major}.{sys.version_info.minor}\n".encode()
    files["requirements.txt"] = _requirements(assignment, requirements).encode()
    for path in sorted(_CODE.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts and not path.is_relative_to(_WITH_SOLUTIONS):
            files[f"package/autograder/{path.relative_to(_CODE).as_posix()}"] = path.read_bytes()
    with whole(out) as partial, zipfile.ZipFile(partial, "w") as zipped:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            zipped.writestr(member, content, zipfile.ZIP_DEFLATED)


def _requirements(assignment: Assignment, path: Path | None) -> str:
    """The versions that the assignment was validated with here, so that Gradescope gives the same scores."""
    try:
        added = path.read_text(encoding="utf-8-sig").splitlines() if path else []
    except (OSError, UnicodeError) as error:
        raise UserError(f"{path} can't be read ({error}). Give a pip requirements file, saved as UTF-8.") from None
    replaced = {_project(line) for line in added}
    ours = {_project(line): line for line in _needed(assignment, replaced)}
    return "".join(f"{line}\n" for line in [*(ours[name] for name in sorted(ours.keys() - replaced)), *added])


def _needed(assignment: Assignment, replaced: set[str]) -> Iterator[str]:
    for line in metadata.requires("ml-autograder") or []:
        if "extra ==" not in line:
            yield _pinned(_project(line)) or line
    providers = metadata.packages_distributions() if assignment.config.requires else {}
    for module in assignment.config.requires:
        found = providers.get(module.partition(".")[0], [])
        if not found and not replaced:
            raise UserError(
                f"{assignment.name} requires {module}, which is not installed here, so its version is not known. "
                "Install it, or list it in a file and give that to --requirements."
            )
        yield from filter(None, map(_pinned, found))


def _project(line: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", line.strip())[0]).lower()


def _pinned(project: str) -> str | None:
    try:
        # A local label, as in 2.4.0+cpu, names a build that the package index doesn't have.
        return f"{project}=={metadata.version(project).partition('+')[0]}"
    except metadata.PackageNotFoundError:
        return None
