"""`autograder validate`."""

import textwrap
from typing import Annotated

import typer

from autograder.cli import terminal
from autograder.cli.terminal import Names, NoSandboxOption, SandboxChoice, SandboxOption
from autograder.errors import UserError


def validate(
    names: Names = None,
    seeds: Annotated[
        int, typer.Option(min=1, max=1000, help="Try the reference and alternatives under this many seeds.")
    ] = 1,
    sandbox: SandboxOption = SandboxChoice.auto,
    no_sandbox: NoSandboxOption = False,
) -> None:
    """Prove that the reference passes, mistakes are caught, alternatives are accepted and nothing leaks."""
    from autograder.authoring.validate import Validation
    from autograder.authoring.validate import validate as prove
    from autograder.course.load import assignment_folders, find_course, load_assignment
    from autograder.judge.grader import MissingPackage
    from autograder.testing.targets import format_error

    rows, failed = [], False
    for folder in assignment_folders(find_course(), names or []):
        counts, verdict = ["", "", ""], "sound"
        try:
            assignment = load_assignment(folder)
            kinds = [variant.kind for variant in assignment.variants]
            counts = [
                str(n) for n in (len(assignment.config.questions), kinds.count("mistake"), kinds.count("alternative"))
            ]
            with terminal.progress_bar(f"Validating {folder.name}") as progress:
                found = prove(assignment, seeds, terminal.sandbox_for_own_code(sandbox, no_sandbox), progress)
        except UserError as error:
            found = Validation([str(error)])
            if isinstance(error, MissingPackage) and not names:
                terminal.warn(str(error))
                found, verdict = Validation(), "skipped"
        for problem in found.problems:
            first, _, rest = terminal.plain(problem).partition("\n")
            typer.echo(f"✗ {first}\n{textwrap.indent(rest, '    ')}".rstrip(), err=True)
        targets = []
        for runs in found.targets.values():
            ends = [format_error(runs[0].metric, pick(run.value for run in runs)) for pick in (min, max)]
            targets.append(
                f"{' to '.join(dict.fromkeys(ends))} (top tier {format_error(runs[0].metric, runs[0].tiers[-1][0])})"
            )
        failed |= bool(found.problems)
        rows.append(
            [folder.name, f"FAILED ({len(found.problems)})" if found.problems else verdict, *counts, "\n".join(targets)]
        )
    terminal.table(["Assignment", "Result", "Questions", "Mistakes", "Alternatives", "Reference's targets"], rows)
    raise typer.Exit(int(failed))
