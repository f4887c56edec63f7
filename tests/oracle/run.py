"""Compares the grader with a real kernel on many generated notebooks. Run it by hand.

    python tests/oracle/run.py --notebooks 2000 --seed 5000 --cache FOLDER

Each notebook has a seed of its own, counting up from --seed, so `--notebooks 1 --seed N` repeats
one. The exit status is 1 if any scored below the kernel, or if saved outputs changed a score.
Empty the cache after a change to probe.py or kernel.py, or an upgrade of IPython.
"""

import argparse
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from oracle.cells import as_text, sources_of
from oracle.compare import compare
from oracle.generate import generate
from oracle.grading import open_grader
from oracle.kernel import kernel_verdict
from oracle.rules import UNEXPLAINED, rule_for, stated_rule
from oracle.shrink import shrink


def parse_arguments():
    keep_lines = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=keep_lines)
    parser.add_argument("--notebooks", type=int, default=200, help="how many to generate")
    parser.add_argument("--seed", type=int, default=0, help="the first notebook's seed")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the kernel's verdicts")
    parser.add_argument("--shrink", type=int, default=10, help="how many failures to shrink")
    parser.add_argument("--jobs", type=int, default=2, help="how many to compare at once")
    parser.add_argument(
        "--outputs-every", type=int, default=1, metavar="N", help="try saved outputs on every Nth notebook"
    )
    parser.add_argument(
        "--audit", type=int, default=0, metavar="N", help="explain N gained points with the kernel alone"
    )
    parser.add_argument("--kernel-only", action="store_true", help="only fill the cache")
    parser.add_argument("--show", action="store_true", help="only print the notebooks")
    return parser.parse_args()


def main():
    options = parse_arguments()
    sys.stdout.reconfigure(line_buffering=True)
    seeds = range(options.seed, options.seed + options.notebooks)
    if options.show:
        for seed in seeds:
            print(f"# Seed {seed}\n{as_text(generate(seed))}")
        return 0
    if options.kernel_only:
        for seed in seeds:
            kernel_verdict(sources_of(generate(seed)), options.cache)
        return 0
    with open_grader() as grader:
        comparisons = compare_all(seeds, grader, options)
        print_totals(comparisons.values())
        print_failures(comparisons, grader, options)
    print_gains(comparisons)
    if options.audit:
        print_audit(comparisons, options)
    return int(any(each.below or each.outputs_matter for each in comparisons.values()))


def compare_all(seeds, grader, options):
    def compare_one(seed):
        comparison = compare(generate(seed), grader, options.cache, seed % options.outputs_every == 0)
        if comparison.below or seed % 100 == 0:
            print(f"Seed {seed}: {len(comparison.below)} below the kernel", file=sys.stderr)
        return comparison

    with ThreadPoolExecutor(options.jobs) as threads:
        return dict(zip(seeds, threads.map(compare_one, seeds), strict=True))


def print_totals(comparisons):
    scores = [score for each in comparisons for score in each.kernel.values()]
    print(f"{len(comparisons)} notebooks")
    print(f"Answers that are right in the kernel: {sum(scores):.0f} of {len(scores)}")
    for side, questions in (
        ("below", [each.below for each in comparisons if each.below]),
        ("above", [each.above for each in comparisons if each.above]),
    ):
        answers = sum(map(len, questions))
        print(f"Scored {side} the kernel: {len(questions)} notebooks, {answers} answers")
    tried = [each for each in comparisons if each.with_outputs]
    changed = sum(each.outputs_matter for each in tried)
    print(f"Saved outputs changed a score: {changed} of {len(tried)} notebooks")


def print_failures(comparisons, grader, options):
    for seed, comparison in comparisons.items():
        if comparison.outputs_matter:
            print(f"Seed {seed}: saved outputs change a score")
    below = {seed: each.below for seed, each in comparisons.items() if each.below}
    for number, (seed, questions) in enumerate(below.items()):
        print(f"Seed {seed}: below the kernel in {', '.join(questions)}")
        if number < options.shrink:
            cells = shrink(generate(seed), questions[0], grader, options.cache)
            habits = dict.fromkeys(statement.habit for cell in cells for statement in cell)
            print(f"Shrunk for {questions[0]}. Habits: {'; '.join(habits)}\n{as_text(cells)}\n")


def print_gains(comparisons):
    answers, notebooks = Counter(), Counter()
    for comparison in comparisons.values():
        rules = [stated_rule(comparison.notes, question) for question in comparison.above]
        answers.update(rules)
        notebooks.update(set(rules))
    print("Above the kernel, by the rule that the grader's notes give (answers, notebooks):")
    for rule, count in answers.most_common():
        print(f"{count:6} {notebooks[rule]:6} {rule}")


def print_audit(comparisons, options):
    """This takes several runs of the kernel for each point."""
    gains = [(seed, question) for seed, each in comparisons.items() for question in each.above]
    counts = Counter()
    for seed, question in gains[: options.audit]:
        rule = rule_for(generate(seed), question, options.cache)
        counts[rule] += 1
        if rule == UNEXPLAINED:
            print(f"Seed {seed}: above the kernel in {question}, by {rule}")
    print("Answers above the kernel, by the edit that makes the kernel agree:")
    for rule, count in counts.most_common():
        print(f"{count:6} {rule}")


if __name__ == "__main__":
    sys.exit(main())
