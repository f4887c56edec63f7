"""Names the rule by which the grader gave a point that the kernel did not.

Each rule is written as an edit of the notebook. It explains the point if the edited notebook earns
that point in the kernel. So the grader's own account of what it did is not needed.
"""

import itertools

from oracle.cells import Statement, sources_of, without
from oracle.generate import STUB
from oracle.kernel import kernel_verdict

UNEXPLAINED = "no known rule"
_RIGHT_SCALE = Statement("def scale(x):\n    return x * 3", "a stand-in")


def skip_experiments(cells):
    return [cell for cell in cells if not cell[0].source.startswith("# EXPERIMENT")]


def split_cells(cells):
    lone_headers = ("# EXPERIMENT", "%%time", "%%capture")
    statements = without(cells, lambda statement: statement.source in lone_headers)
    return [[statement] for cell in statements for statement in cell]


def drop_stubs(cells):
    return without(cells, lambda statement: statement.habit == STUB)


def stand_in(cells):
    def with_right_scale(statement):
        is_check = statement.habit == "a check" and statement.question == "shift"
        return [_RIGHT_SCALE, statement] if is_check else [statement]

    edited = [[new for old in cell for new in with_right_scale(old)] for cell in cells]
    return [*edited, [_RIGHT_SCALE]]


def run_twice(cells):
    return cells + cells


RULES = {
    "experiments are skipped": skip_experiments,
    "each statement runs on its own": split_cells,
    "a copy of the stub is passed over": drop_stubs,
    "what came too early is run again": run_twice,
}
_RULES_FOR_GIVEN = {"a right function stands in for a given one": stand_in}


def rule_for(cells, question, cache=None):
    def earns_the_point(edited):
        return kernel_verdict(sources_of(edited), cache).scores[question] == 1

    rules = RULES | (_RULES_FOR_GIVEN if question == "shift" else {})
    for name, edit in rules.items():
        if earns_the_point(edit(cells)):
            return name
    for (first, edit), (second, next_edit) in itertools.combinations(rules.items(), 2):
        if earns_the_point(next_edit(edit(cells))):
            return f"{first}, and {second}"
    return UNEXPLAINED


_STATED = {
    "standing in": "a right function stands in for a given one",
    "forgiving run": "the forgiving run",
    "at the notebook's end": "the faithful run, at the notebook's end",
}


def stated_rule(notes, question):
    """The rule according to the grader's own notes, which costs no run of the kernel."""
    about_it = [note for note in notes if note.startswith(f"`{question}` was judged")]
    for words, rule in _STATED.items():
        if any(words in note for note in about_it):
            return rule
    if any(note.startswith("Experiments were not run") for note in notes):
        return "the faithful run, with experiments skipped"
    return "the faithful run, with its surroundings stood in for"
