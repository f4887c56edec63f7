"""Gives each question the one name that every page uses: the handout's number, and then its title."""

from collections import defaultdict
from functools import lru_cache
from string import ascii_lowercase

from autograder.course.config import Config
from autograder.notebook.cells import Notebook
from autograder.notebook.questions import numbers


def numbered(config: Config, handout: Notebook) -> Config:
    """With titles such as "3. Gaussian weights", or with 3a and 3b for two questions under one heading."""
    questions = dict(config.questions)
    for name, number in _numbers(handout, tuple(questions)).items():
        question = questions[name]
        if not _has_number(question.title, name):
            questions[name] = question.model_copy(update={"title": f"{number}. {question.title or name}"})
    return config.model_copy(update={"questions": questions})


@lru_cache(maxsize=32)
def _numbers(handout: Notebook, names: tuple[str, ...]) -> dict[str, str]:
    by_number = defaultdict(list)
    for name, number in numbers(handout).items():
        if name in names:
            by_number[number].append(name)
    found = {}
    for number, sharing in by_number.items():
        has_letters = 1 < len(sharing) <= len(ascii_lowercase) and number[-1].isdigit()
        for place, name in enumerate(sharing):
            found[name] = number + ascii_lowercase[place] if has_letters else number
    return found


def _has_number(title: str, name: str) -> bool:
    """As in the title "2. Bias" or "Question 2", or in an id such as otter's `q2_1`."""
    if not title:
        return any(map(str.isdigit, name))
    return title[0].isdigit() or title.startswith(("Question ", "Problem ", "Exercise ", "Part "))
