"""Recognises a notebook that was written for another assignment."""

from collections.abc import Iterable

from autograder.judge.baseline import Baseline
from autograder.notebook.plan import Plan
from autograder.notebook.split import statements_of
from autograder.notebook.statements import Statement


def why_another_assignment(plan: Plan, baseline: Baseline) -> str:
    """It sets at most half of the tested names, and most of what it names is not in the handout."""
    assignment = baseline.assignment
    tested = baseline.expected.all_names
    answered = [name for name in tested if plan.dependencies.binders(name)]
    if not tested or len(answered) > len(tested) / 2:
        return ""
    if plan.sources.modules and plan.dependencies.binders("*"):
        return ""  # the answers may come from the student's own modules
    known = {*tested, *assignment.config.questions, *_vocabulary(statements_of(assignment.handout))}
    own = _vocabulary(plan.statements)
    strange = sorted(own - known)
    if len(strange) <= len(own & known):
        return ""
    examples = ", ".join(f"`{name[:40]}`" for name in strange[:3])
    return (
        f"This looks like another assignment's notebook, not {assignment.config.title}: it sets "
        f"{len(answered)} of the {len(tested)} names that are tested, and has others: {examples}."
    )


def _vocabulary(statements: Iterable[Statement]) -> set[str]:
    """The names that the code sets, and the questions that it checks."""
    words: set[str] = set()
    for statement in statements:
        if not statement.is_import:
            words.update(statement.binds, statement.checks)
    return words
