"""Starts a course or an assignment from the starter."""

import base64
import hashlib
import importlib.metadata
import re
from pathlib import Path

from autograder import __version__
from autograder.authoring.build import files_in, handout_files, write_folder, write_zip
from autograder.course.load import SETTINGS, load_assignment
from autograder.errors import UserError

STARTER = "neighbours"
_HERE = Path(__file__).parent


def new_assignment(course: Path, name: str) -> Path:
    if not re.fullmatch(r"\w[\w-]{0,63}", name):
        raise UserError(f"`{name}` can't name an assignment. Use letters, digits, _ and -, as in `k-means`.")
    folder = course / "solutions" / name
    if folder.exists():
        raise UserError(f"{folder} exists already. Choose another name.")
    files = files_in(_HERE / "starter")
    if name != STARTER:
        title = re.sub(r"[-_]+", " ", name).capitalize().encode()
        for file in (SETTINGS, "notebook.py"):
            files[file] = files[file].replace(b"Nearest neighbours", title, 1)
    write_folder(folder, files)
    write_folder(course / "assignments" / name, handout_files(load_assignment(folder)))
    return folder


def new_course(course: Path) -> None:
    if (course / "solutions").exists() or course.is_file():
        raise UserError(
            f"{course} is a file or a course already. In a course, `autograder new NAME` adds an assignment."
        )
    wheel = f"vendor/ml_autograder-{__version__}-py3-none-any.whl"
    templates = files_in(_HERE / "scaffolding")
    files = {
        "README.md": templates["README.md"],
        "course.toml": templates["course.toml"],
        ".gitignore": templates["gitignore"],
        ".github/workflows/validate.yml": templates["validate.yml"],
        "requirements.txt": f"./{wheel}\n".encode(),
        "data/.gitkeep": b"",
    }
    for name, content in files.items():
        if not (course / name).exists():
            (course / name).parent.mkdir(parents=True, exist_ok=True)
            (course / name).write_bytes(content)
    write_zip(course / wheel, _own_wheel())
    new_assignment(course, STARTER)


def _own_wheel() -> dict[str, bytes]:
    """This very copy of the grader, so that the course's CI and its TAs run the version that its author did."""
    installed, info = importlib.metadata.distribution("ml-autograder"), f"ml_autograder-{__version__}.dist-info"
    files = {f"autograder/{name}": content for name, content in files_in(_HERE.parent).items()}
    for name in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    rows = [
        f"{name},sha256={base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip('=')},{len(content)}"
        for name, content in files.items()
    ]
    return files | {f"{info}/RECORD": "\n".join([*rows, f"{info}/RECORD,,\n"]).encode()}
