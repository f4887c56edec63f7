"""Works out which packages an assignment needs, since the other tools' formats have no reliable list."""

import importlib.util
import re
import sys
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from autograder.foreign.records import Conversion
from autograder.notebook.split import imports_in

# The sandbox stands in for these, or has no use for them.
_NOT_NEEDED = frozenset({"autograder", "otter", "google", "pip", "__main__"})
_INFRASTRUCTURE = re.compile(r"python|pip|otter_grader|nb_conda_kernels|ipykernel|notebook|jupyter\w*")


def needed(made: Conversion, supplied: Mapping[str, Path], own: set[str]) -> tuple[tuple[str, ...], list[str]]:
    """The installed packages that the notebooks, tests and supplied modules use, and then the missing ones."""
    code = [cell.source for cell in (*made.handout, *(made.reference or ())) if cell.kind == "code"]
    names = _packages([*made.preload, *made.libraries, *(module for text in code for module in imports_in(text))])
    for path in [supplied[f"{name}.py"] for name in names if f"{name}.py" in supplied]:
        names |= _packages(imports_in(path.read_text("utf-8-sig", "replace")))
    others = sorted(names - own - sys.stdlib_module_names - _NOT_NEEDED)
    # The sandbox's path leaves out the current folder, which `python -m` puts on ours.
    missing = [name for name in others if not _is_installed(name)]
    return tuple(name for name in others if name not in missing), missing


def _is_installed(module: str) -> bool:
    spec = importlib.util.find_spec(module)
    places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
    return bool(places) and not any(place and Path(place).parent == Path.cwd() for place in places)


def in_environment(path: Path) -> tuple[str, ...]:
    """A module for each package in a conda environment file. One that isn't installed goes by its own name."""
    import yaml

    try:
        listed = yaml.safe_load(path.read_bytes())["dependencies"]
        lines = [line for entry in listed for line in (entry["pip"] if isinstance(entry, dict) else [entry])]
    except (OSError, yaml.YAMLError, LookupError, TypeError):
        return ()
    matches = [re.match(r"(?:[\w-]+::)?([A-Za-z][\w.-]*)(?:$|[\s\[=<>!~;])", str(line)) for line in lines]
    projects = {name for match in matches if match and not _INFRASTRUCTURE.fullmatch(name := _plain(match[1]))}
    modules: dict[str, str] = {}
    for module, owners in sorted(metadata.packages_distributions().items()) if projects else ():
        for project in map(_plain, owners if module.isidentifier() and not module.startswith("_") else ()):
            modules[project] = module if _plain(module) == project else modules.get(project, module)
    return tuple(sorted(modules.get(project, project) for project in projects))


def _plain(project: str) -> str:
    return re.sub(r"[-_.]+", "_", project).lower()


def _packages(modules: list[str]) -> set[str]:
    return {module.partition(".")[0] for module in modules}
