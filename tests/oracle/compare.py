"""Compares the grader's scores for one notebook with the kernel's."""

from dataclasses import dataclass

from oracle.cells import sources_of
from oracle.grading import forged, grader_result
from oracle.kernel import kernel_verdict

Scores = dict[str, float | None]


@dataclass(frozen=True)
class Comparison:
    kernel: Scores
    grader: Scores  # with no saved outputs
    with_outputs: tuple[Scores, ...]  # with the real ones, and with forged ones, if that was tried
    notes: tuple[str, ...]  # the grader's own account

    @property
    def below(self) -> list[str]:
        """The questions that lost a mark to the grader. No score at all counts as a loss."""
        return [name for name, score in self.kernel.items() if self._earned(name) < score]

    @property
    def above(self) -> list[str]:
        return [name for name, score in self.kernel.items() if self._earned(name) > score]

    @property
    def outputs_matter(self) -> bool:
        return any(scores != self.grader for scores in self.with_outputs)

    def _earned(self, question):
        return self.grader.get(question) or 0


def compare(cells, grader, cache=None, try_outputs=True) -> Comparison:
    sources = sources_of(cells)
    verdict = kernel_verdict(sources, cache)
    result = grader_result(grader, sources)
    saved = [verdict.outputs, forged(verdict.outputs)] if try_outputs else []
    return Comparison(
        kernel=verdict.scores,
        grader=result.scores,
        with_outputs=tuple(grader_result(grader, sources, outputs).scores for outputs in saved),
        notes=tuple(note.message for note in result.notes),
    )
