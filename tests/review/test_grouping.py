import pytest

from autograder.review.grouping import differences, similar_texts

ANSWER = (
    "With a small tau the fit follows the noise in the nearest few days, so it has high variance and low bias, "
    "and the validation error is lowest at about 12 days, where the two balance out for this data set."
)


@pytest.mark.parametrize("other", [ANSWER.upper(), ANSWER.replace(",", ""), ANSWER.replace("small", "large")])
def test_near_copies_stand_together(other):
    assert similar_texts((ANSWER, "Something else entirely.", other)) == [[0, 2], [1]]


def test_nobody_is_lost():
    runs = similar_texts(tuple(f"{ANSWER} {'x' * length}" for length in range(1, 21)) + ("word " * 10**5, "", "?"))
    assert sorted(index for run in runs for index in run) == list(range(23))


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("validation", "training", [("removed", "validation"), ("added", "training")]),
        ("follows", "never follows", [("added", "never")]),
        ("12", "−12", [("added", "−")]),
        ("about 12", "12", [("removed", "about")]),
    ],
)
def test_differences_show_every_word_and_sign_that_changed(old, new, changes):
    pieces = differences(ANSWER, ANSWER.replace(old, new))
    assert [(kind, text.strip()) for kind, text in pieces if kind != "same"] == changes


def test_unlike_answers_are_not_compared():
    assert differences(ANSWER, "Something else entirely.") == []
