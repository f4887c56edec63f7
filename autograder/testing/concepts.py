"""Concept questions: choices and numbers, with the misconception behind each wrong answer."""

import math
import re
import unicodedata
from collections.abc import Collection, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from autograder.testing.attempt import CheckFailed, current
from autograder.testing.values import as_array, as_number

_LEAD_IN = re.compile(r"^\s*(option|answer|choice)s?\b:?")
_LETTER_THEN_TEXT = re.compile(r"\s*\(?([a-z])(?:[).:]| -)\s+(\w.{3,})")
_ANOTHER_LETTER = re.compile(r"(?<![\w'’])([b-h]\b|a(?=[,).]|$| or\b| and\b))")


def _option(value: Any) -> str:
    if isinstance(value, np.generic | np.ndarray) and value.size == 1:
        value = value.item()
    if isinstance(value, float) and math.isfinite(value):
        value = f"{value:g}"
    return str(value).casefold().strip().strip("()[]{}'\"").rstrip(".):").strip()


def _chosen(answer: Any, letters: bool, several: bool) -> frozenset[str]:
    """The options that an answer names, however it spells them."""
    if isinstance(answer, list | tuple | set | frozenset) or (hasattr(type(answer), "tolist") and answer.ndim):
        return frozenset().union(*(_chosen(item, letters, several) for item in answer))
    if not isinstance(answer, str):
        return frozenset([_option(answer)])
    text = _LEAD_IN.sub("", unicodedata.normalize("NFKC", answer).casefold()) if letters else answer.casefold()
    if letters and (quoted := _LETTER_THEN_TEXT.fullmatch(text)) and not _ANOTHER_LETTER.search(quoted[2]):
        return frozenset([quoted[1]])
    separators = r"[,;/&+)\s]|\band\b" if letters else r"[,;]|\band\b"
    words = [word for word in map(_option, re.split(separators, text)) if word]
    if letters and several and len(words) == 1 and words[0].isalpha():
        return frozenset(words[0])
    return frozenset(words)


def _is_lettered(options: Collection[str]) -> bool:
    return all(len(option) == 1 and option.isalpha() for option in options)


def assert_choice(
    answer: Any, key: Any, *, why: Mapping[Any, str] | None = None, also: Collection[Any] = (), explanation: str = ""
) -> None:
    """The answer is `key`: one option, or a set that must be matched exactly.

    `why` names the misconception behind each wrong option. `also` lists other single options that are accepted,
    such as the one that the student's own curve supports. `explanation` is shown once staff reveal answers.
    For a choice with a reason, call this twice in one test.
    """
    several = isinstance(key, set | frozenset | list | tuple)
    right = frozenset(map(_option, key if several else [key]))
    reasons = {_option(option): text for option, text in (why or {}).items()}
    chosen = _chosen(answer, _is_lettered(right), several)
    passed = chosen == right or any(chosen == {_option(option)} for option in also)
    # Free text stays out of the report, since the student's code may have seen hidden inputs by now.
    known = [option for option in sorted(chosen) if option in reasons or option in right or len(option) == 1]
    shown = ", ".join(known) if 0 < len(known) == len(chosen) <= 12 else "none of the options"
    misconception = (
        "" if passed else " ".join(reasons[option] for option in sorted(chosen - right) if option in reasons)
    )
    if not several and len(chosen) > 1:
        message, misconception = "Choose one option only.", ""
    elif chosen and chosen < right:
        message = "What you chose is right, but more is true."
    else:
        message = "That is not the right choice."
    _settle(passed, message, shown, ", ".join(sorted(right)), misconception, explanation, sorted(chosen))


def assert_number(
    answer: Any,
    key: float,
    *,
    within: float | None = None,
    why: Mapping[float, str] | None = None,
    explanation: str = "",
) -> None:
    """The answer is `key`, give or take `within` (by default 1% of it). `why` explains tempting wrong numbers."""
    value = _number(answer)

    # "25%" is right whether the question asks for a fraction or for a percentage.
    readings = [value, value / 100] if isinstance(answer, str) and "%" in answer else [value]

    def near(target: float) -> bool:
        room = (0.01 * abs(target) if within is None else within) + 1e-12
        return any(abs(reading - target) <= room for reading in readings)

    misconception = "" if near(key) else next((text for wrong, text in (why or {}).items() if near(wrong)), "")
    _settle(near(key), "That is not the right number.", f"{value:.4g}", f"{key:.4g}", misconception, explanation, value)


def _number(answer: Any) -> float:
    if not isinstance(answer, str):
        array = as_array(answer)
        return float(array.item()) if array.size == 1 else as_number(answer)
    try:
        answer = answer.strip().removesuffix("%")
        # An exponent is left to float: Fraction would build every digit of 1e999999999.
        return as_number(float(Fraction(answer.replace(" ", "")) if "/" in answer else answer))
    except (ValueError, ArithmeticError):
        raise CheckFailed(f"{current().label(answer)} should be a number, such as 0.25.") from None


def _settle(passed: bool, message: str, chosen: str, key: str, why: str, explanation: str, observed: Any) -> None:
    attempt = current()
    choice = {"chosen": chosen, "key": key, "misconception": why, "explanation": explanation}
    if earlier := attempt.choice:
        choice = {part: ("; " if part in ("chosen", "key") else " ").join(filter(None, [earlier[part], text]))
                  for part, text in choice.items()}  # fmt: skip
    attempt.choice = choice
    if not passed:
        raise CheckFailed(message, detail=f"Chose {chosen}; the key is {key}.", observed=observed)


def assert_choice_form(answer: Any, options: Collection[Any], *, several: bool = False) -> None:
    """For public tests: the answer names one of `options` (such as "abcd"), or several. It may still be wrong."""
    allowed = [_option(option) for option in options]
    chosen = _chosen(answer, _is_lettered(allowed), several)
    if not chosen or not chosen <= set(allowed) or (len(chosen) > 1 and not several):
        wanted = "one or more" if several else "exactly one"
        raise CheckFailed(f"{current().label(answer)} should be {wanted} of: {', '.join(allowed)}.")


def assert_number_form(answer: Any) -> None:
    """For public tests: the answer is one finite number. It may still be wrong."""
    _number(answer)
