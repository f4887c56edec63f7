import pytest

from autograder.review.grouping import MAX_WORDINGS, differences, group_texts

ANSWER = (
    "With a small tau the fit follows the noise in the nearest few days, so it has high variance and low bias, "
    "and the validation error is lowest at about 12 days, where the two balance out for this data set."
)


@pytest.mark.parametrize("other", [ANSWER.upper(), ANSWER.replace(",", ""), ANSWER.replace("follows", "tracks")])
def test_near_copies_are_one_group(other):
    assert group_texts((ANSWER, "Something else entirely.", other)) == [[0, 2], [1]]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("follows", "does not follow"),
        ("follows", "doesn’t follow"),
        ("high variance and low bias", "low variance and high bias"),
        ("small", "large"),
        ("12", "120"),
    ],
)
def test_one_word_that_changes_the_meaning_keeps_answers_apart(old, new):
    assert group_texts((ANSWER, ANSWER.replace(old, new))) == [[0], [1]]


def test_a_group_stays_short_enough_to_read_and_nobody_is_lost():
    groups = group_texts(tuple(f"{ANSWER} {'x' * length}" for length in range(1, 21)) + ("word " * 10**5, ""))
    assert max(map(len, groups)) == MAX_WORDINGS
    assert sorted(index for group in groups for index in group) == list(range(22))


def test_differences_show_changed_and_missing_words():
    pieces = differences("the fit is very smooth here", "the curve is smooth here")
    assert [text.strip() for text, differs in pieces if differs] == ["curve", "‸"]
    assert "".join(text for text, _ in pieces).replace("‸", "") == "the curve is smooth here"
