"""Compares the grader's scores for one notebook with the kernel's."""

from dataclasses import dataclass

from oracle.cells import sources_of
from oracle.grading import forged, grader_scores
from oracle.kernel import kernel_verdict

Scores = dict[str, float | None]


@dataclass(frozen=True)
class Comparison:
    kernel: Scores
    grader: Scores  # with no saved outputs
    with_real_outputs: Scores
    with_forged_outputs: Scores

    @property
    def below(self) -> list[str]:
        """The questions that lost a mark to the grader. No score at all counts as a loss."""
        return [name for name, score in self.kernel.items() if self._earned(name) < score]

    @property
    def above(self) -> list[str]:
        return [name for name, score in self.kernel.items() if self._earned(name) > score]

    @property
    def outputs_matter(self) -> bool:
        return not self.grader == self.with_real_outputs == self.with_forged_outputs

    def _earned(self, question):
        return self.grader.get(question) or 0


def compare(cells, grade, cache=None) -> Comparison:
    sources = sources_of(cells)
    verdict = kernel_verdict(sources, cache)
    return Comparison(
        kernel=verdict.scores,
        grader=grader_scores(grade, sources),
        with_real_outputs=grader_scores(grade, sources, verdict.outputs),
        with_forged_outputs=grader_scores(grade, sources, forged(verdict.outputs)),
    )
