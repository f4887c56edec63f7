"""`autograder doctor`."""

import typer

from autograder.cli.terminal import SandboxChoice, SandboxOption, table


def doctor(sandbox: SandboxOption = SandboxChoice.auto) -> None:
    """Say which of the sandbox's promises hold on this host, by trying each against a decoy."""
    from autograder.sandbox.doctor import WEAK_SPOTS, diagnose

    found = diagnose(sandbox.value)
    typer.echo(f"Sandbox: {found.kind}\n")
    table(
        ["Student code", "Here"], [(promise, "holds" if held else "BROKEN") for promise, held in found.promises.items()]
    )
    typer.echo("\n  - ".join(["\nWeak spots of this setting:", *WEAK_SPOTS[found.kind]]))
    raise typer.Exit(0 if all(found.promises.values()) else 1)
