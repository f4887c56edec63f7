"""`autograder build`."""

from typing import Annotated

import typer

from autograder.cli.terminal import Names, plain
from autograder.errors import UserError


def build(
    names: Names = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and fail if a handout is out of date.")
    ] = False,
    zip_: Annotated[bool, typer.Option("--zip", help="Also write the self-contained handout, dist/NAME.zip.")] = False,
    solutions: Annotated[
        bool, typer.Option("--solutions", help="Also write dist/NAME-solution/, to run the reference in Jupyter.")
    ] = False,
) -> None:
    """Write each assignment's handout into assignments/NAME/."""
    from autograder.authoring import build as handouts
    from autograder.authoring.leaks import find_leaks
    from autograder.course.load import assignment_folders, find_course, load_assignment

    course, stale = find_course(), []
    for assignment in map(load_assignment, assignment_folders(course, names or [])):
        name, files = assignment.name, handouts.handout_files(assignment)
        folder = course / "assignments" / name
        if check:
            stale += [str(folder / file) for file in handouts.stale_files(folder, files)]
            continue
        if leaks := find_leaks(assignment, files):
            raise UserError("\n".join([f"{name} was not built.", *leaks]))
        handouts.write_folder(folder, files)
        written = [folder]
        if zip_:
            written.append(course / "dist" / f"{name}.zip")
            handouts.write_zip(written[-1], handouts.self_contained(assignment))
        if solutions:
            written.append(course / "dist" / f"{name}-solution")
            handouts.write_folder(written[-1], handouts.solution_files(assignment))
        typer.echo(plain(f"Wrote {', '.join(map(str, written))}"))
    if stale:
        raise UserError("\n  ".join(["These are out of date. Run `autograder build`.", *stale]))
    if check:
        typer.echo("The handouts are up to date.")
    elif zip_:
        typer.echo("Run `autograder validate` before you hand it out: that finds an answer which was left unmarked.")
