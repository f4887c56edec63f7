"""A notebook's code in the order that it runs, and which of its experiments an answer needs."""

import ast
import functools
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field

from autograder.errors import Unreadable
from autograder.notebook import names
from autograder.notebook.cells import Notebook
from autograder.notebook.dependencies import Dependencies
from autograder.notebook.faults import Sources
from autograder.notebook.slicing import Effect, backward_slice
from autograder.notebook.split import split_cell
from autograder.notebook.statements import Statement

MAX_STATEMENTS = 20_000
# A handout's last cell. It has no part in a run of the notebook.
FINAL_CHECK = "from autograder import check_notebook\n\ncheck_notebook()"
_EXPERIMENT = re.compile(r"\s*(%%.*\n\s*)?#\s*EXPERIMENT\b")
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign)


def is_experiment(source: str) -> bool:
    return bool(_EXPERIMENT.match(source))


@dataclass(frozen=True)
class Expected:
    """What the assignment expects of a notebook."""

    names: Mapping[str, Set[str]]  # for each question, the names that its tests read
    typed_in: Set[str] = frozenset()  # the answers that are typed in, such as a choice
    stubs: Set[str] = frozenset()  # the text of the handout's unfinished statements

    @functools.cached_property
    def all_names(self) -> frozenset[str]:
        return frozenset().union(*self.names.values())


@dataclass(frozen=True, eq=False)
class Block:
    """A code cell, or code that the adapter of another tool's format runs beside a cell."""

    cell: int
    source: str
    is_added: bool = False
    statements: tuple[Statement, ...] = field(default=(), repr=False)

    @functools.cached_property
    def is_experiment(self) -> bool:
        return is_experiment(self.source)

    @functools.cached_property
    def whole(self) -> Statement:
        """Stands for the block where no one statement is to blame."""
        return Statement(self.cell, 1, self.source)


class Plan:
    def __init__(self, notebook: Notebook, expected: Expected, files: Mapping[str, bytes]) -> None:
        """`files` are those that came with the notebook. Raises Unreadable."""
        self.expected = expected
        self.blocks = tuple(_blocks(notebook))
        self.statements: list[Statement] = []
        for block in self.blocks:
            self.statements += block.statements
        if len(self.statements) > MAX_STATEMENTS:
            raise Unreadable(
                f"The notebook has {len(self.statements)} top-level statements; the limit is {MAX_STATEMENTS}.",
            )
        self.dependencies = Dependencies(self.statements)
        self.sources = _sources(self.blocks, files)
        self.experiments = frozenset(block.cell for block in self.blocks if block.is_experiment)

    def position(self, statement: Statement) -> int:
        return self._positions[statement]

    def checks_of(self, question: str) -> list[Statement]:
        return [statement for statement in self.statements if question in statement.checks]

    def is_stub(self, statement: Statement) -> bool:
        return statement.source in self.expected.stubs or statement.only_raises

    def answers_to(self, name: str) -> list[Statement]:
        """The statements that set a name, without the stubs."""
        binders = self.dependencies.binders(name)
        return [statement for statement in binders if not self.is_stub(statement)]

    def is_typed_in(self, name: str) -> bool:
        """Whether this answer could be a guess: the reference or the student gives a constant."""
        return name in self.expected.typed_in or self.dependencies.is_typed_in(name)

    def experiments_among(self, statements: Iterable[Statement]) -> frozenset[int]:
        return self.experiments.intersection(statement.cell for statement in statements)

    @functools.cached_property
    def first_experiments(self) -> frozenset[int]:
        """The experiments that even the first run includes. The rest wait until marks are lost.

        They are those that set a name which is used later, and those that could affect a typed-in
        answer, since that gets only one guess.
        """
        if not self.experiments:
            return frozenset()
        effects = [self._effect_of(block) for block in self.blocks]
        tested = self.dependencies.through_calls(self.expected.all_names)
        cells = {self.blocks[index].cell for index in backward_slice(effects, [*tested, "*"])}
        typed_in = filter(self.is_typed_in, self.expected.all_names)
        return self.experiments & cells | self.experiments_among(
            self.dependencies.sources(typed_in),
        )

    def _effect_of(self, block: Block) -> Effect:
        reads: set[str] = set()
        writes: set[str] = set()
        replaces: set[str] = set()
        always = not block.is_experiment or "sys.path" in block.source
        for statement in block.statements:
            reads |= self._read_at_once(statement) - replaces
            writes |= statement.binds | statement.changes
            is_certain = isinstance(statement.node, (ast.Assign, *names.DEFINITIONS))
            if is_certain and not self.is_stub(statement):
                replaces |= statement.binds
            always |= bool(statement.checks)
        return Effect(reads, writes - self._imported_outside_experiments, replaces, always)

    def _read_at_once(self, statement: Statement) -> set[str]:
        if isinstance(statement.node, ast.FunctionDef):
            return set(names.mentioned(statement.node.args))
        reads = set(statement.uses)
        if not isinstance(statement.node, _ASSIGNMENTS):
            reads -= statement.binds  # a loop's own variables
        for question in statement.checks:
            reads |= self.expected.names.get(question, frozenset())
        return self.dependencies.through_calls(reads)

    @functools.cached_property
    def _imported_outside_experiments(self) -> set[str]:
        imported: set[str] = set()
        for statement in self.statements:
            if statement.is_import and statement.cell not in self.experiments:
                imported |= statement.binds
        return imported - {"*"}

    @functools.cached_property
    def _positions(self) -> dict[Statement, int]:
        positions: dict[Statement, int] = {}
        count = 0
        for block in self.blocks:
            positions[block.whole] = count
            for statement in block.statements:
                positions[statement] = count
                count += 1
        return positions


def _blocks(notebook: Notebook) -> Iterator[Block]:
    for number, cell in enumerate(notebook, 1):
        if cell.before.strip():
            yield Block(number, cell.before, True, split_cell(number, cell.before))
        if cell.kind == "code" and cell.source.strip() not in ("", FINAL_CHECK):
            yield Block(number, cell.source, False, split_cell(number, cell.source))
        if cell.after.strip():
            yield Block(number, cell.after, True, split_cell(number, cell.after))


def _sources(blocks: Iterable[Block], files: Mapping[str, bytes]) -> Sources:
    cells = {block.cell: block.source for block in blocks if not block.is_added}
    modules = {}
    for name, content in files.items():
        if name.endswith(".py"):
            modules[name] = content.decode(errors="replace")
    return Sources(cells, modules)
