"""Cuts a notebook down to the statements that make a question score below the kernel."""

from oracle.cells import sources_of, without
from oracle.grading import grader_result
from oracle.kernel import kernel_verdict


def shrink(cells, question, grader, cache=None):
    score = grader_result(grader, sources_of(cells)).scores.get(question)

    def still_below(smaller):
        sources = sources_of(smaller)
        if grader_result(grader, sources).scores.get(question) != score:
            return False
        return kernel_verdict(sources, cache).scores[question] == 1

    # Large groups go first, because each try may cost a kernel.
    for group_of in (_by_question, _by_habit, id):
        for group in reversed(_groups(cells, group_of)):
            smaller = without(cells, lambda statement, by=group_of, key=group: by(statement) == key)
            if still_below(smaller):
                cells = smaller
    return cells


def _by_question(statement):
    return statement.question


def _by_habit(statement):
    return statement.question, statement.habit


def _groups(cells, group_of):
    return dict.fromkeys(group_of(statement) for cell in cells for statement in cell)
