"""`autograder demo`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.grade import summarise
from autograder.cli.term import term
from autograder.cli.terminal import NoSandboxOption, SandboxChoice, SandboxOption, progress_bar, sandbox_for_own_code


def demo(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="This course's assignments to show.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets a folder for each assignment.")] = Path("demo"),
    students: Annotated[int, typer.Option(min=1, max=10_000, help="The size of the class.")] = 30,
    sandbox: SandboxOption = SandboxChoice.auto,
    no_sandbox: NoSandboxOption = False,
) -> None:
    """Grade a made-up class, and say where the reports are. Outside a course, it uses a small built-in assignment."""
    from concurrent.futures import ThreadPoolExecutor

    from autograder.authoring.demo import demo_assignments, write_class
    from autograder.authoring.demo_term import make_up_marks, write_course_files
    from autograder.batch.run import Options, grade_class

    options = Options(sandbox=sandbox_for_own_code(sandbox, no_sandbox))
    folders = demo_assignments(names or [], out)
    write_course_files(out, students)
    # The next class is made up while this one is graded.
    with ThreadPoolExecutor(1) as ahead:
        classes = ahead.map(lambda f: write_class(f, students, out / f.name / "submissions", options.sandbox), folders)
        for folder in folders:
            results = out / folder.name
            typer.echo(f"\nMaking up a class of {students} for {folder.name}.")
            with progress_bar(f"Grading {folder.name}") as progress:
                next(classes)
                batch = grade_class(str(folder), [results / "submissions"], results, options, progress)
            make_up_marks(results)
            summarise(batch)
    typer.echo()
    term(out)
