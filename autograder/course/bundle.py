"""An assignment as one self-contained value, for a machine that shares no disk with the course."""

import dataclasses
import io
import zipfile
from pathlib import Path

from pydantic import TypeAdapter

from autograder.course.assignment import Assignment


def secret_files(assignment: Assignment) -> dict[str, Path]:
    """Every file of the assignment's folder that its tests might read."""
    files = {path.relative_to(assignment.folder): path for path in sorted(assignment.folder.rglob("*"))}
    return {
        name.as_posix(): path
        for name, path in files.items()
        if path.is_file() and not any(part == "__pycache__" or part.startswith(".") for part in name.parts)
    }


def pack(assignment: Assignment) -> bytes:
    supplied = {name: Path(name) for name in assignment.supplied}
    portable = dataclasses.replace(assignment, folder=Path(), supplied=supplied, secrets=())
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("assignment.json", TypeAdapter(Assignment).dump_json(portable))
        for folder, files in (("tests", secret_files(assignment)), ("supplied", assignment.supplied)):
            for name, path in files.items():
                archive.writestr(f"{folder}/{name}", path.read_bytes())
    return packed.getvalue()


def unpack(data: bytes, folder: Path) -> Assignment:
    """Writes the files into `folder`, which only its owner may then enter."""
    (folder / "tests").mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        archive.extractall(folder)
    portable = TypeAdapter(Assignment).validate_json((folder / "assignment.json").read_bytes())
    supplied = {name: folder / "supplied" / name for name in portable.supplied}
    return dataclasses.replace(portable, folder=folder / "tests", supplied=supplied, secrets=(folder,))
