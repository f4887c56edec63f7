import numpy as np
import pandas as pd
import pytest

from autograder.testing import (
    as_array,
    assert_between,
    assert_choice_form,
    assert_close,
    assert_equal,
    assert_from_scratch,
    assert_labelled,
    assert_number_form,
    assert_that,
    classification_target,
    draw,
)

COLUMNS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]


@pytest.fixture
def measured():
    table = pd.read_csv("data/penguins.csv")
    return table[table["body_mass_g"] > 0].set_axis(range(242))


@pytest.mark.question("clean")
def test_clean_keeps_242_birds(student):
    """Cleaning leaves 242 of the 244 birds."""
    cleaned = student.clean(pd.read_csv("data/penguins.csv"))
    assert_that(isinstance(cleaned, pd.DataFrame), "`clean` should return a DataFrame.")
    assert_equal(len(cleaned), 242, name="The number of rows", hint="Only a missing measurement rules a bird out.")


@pytest.mark.question("plot_pair")
def test_plot_is_labelled(student, measured):
    """The plot has axis labels and a legend of three species."""
    assert_labelled(draw(student.plot_pair, measured, "bill_length_mm", "body_mass_g"), legend=3)


@pytest.mark.question("apply_rule")
def test_rule_on_three_birds(student):
    """Only one of three birds is both light and on Dream Island."""
    table = pd.DataFrame({"island": ["Dream", "Dream", "Biscoe"], "body_mass_g": [3000.0, 4000.0, 3000.0]})
    rule = [("island", "==", "Dream"), ("body_mass_g", "<", 3500)]
    assert_equal(student.apply_rule(table, rule), [True, False, False])


@pytest.mark.question("precision_recall")
def test_two_picked_four_wanted(student):
    """Two birds are picked, four are wanted, and one is both."""
    picked, wanted = np.array([1, 1, 0, 0, 0, 0], bool), np.array([0, 1, 1, 1, 1, 0], bool)
    assert_close(assert_from_scratch(student.precision_recall, picked, wanted, forbid="sklearn.metrics"), (0.5, 0.25))


def assert_no_mistakes(student, rule, table):
    """Uses your own apply_rule."""
    assert_that(isinstance(rule, list | tuple) and len(rule) == 2, "The rule should be a list of two conditions.")
    allowed = table.drop(columns=["species", "split"])
    for condition in rule:
        is_triple = isinstance(condition, list | tuple) and len(condition) == 3
        assert_that(is_triple, "Each condition should be (column, comparison, value).")
        assert_that(condition[0] in list(allowed), f"A rule may use only these columns: {', '.join(allowed)}.")
    picked = as_array(student.apply_rule(allowed, rule), (len(table),)).astype(bool)
    wanted = (table["species"] == "Gentoo").to_numpy()
    missed, others = np.sum(wanted & ~picked), np.sum(picked & ~wanted)
    assert_that(missed + others == 0, f"The rule misses {missed} Gentoo, and picks {others} of the other birds.")


@pytest.mark.question("gentoo_rule")
def test_first_rule(student, measured):
    """The rule picks every Gentoo and no other bird."""
    assert_no_mistakes(student, student.gentoo_rule, measured)


@pytest.mark.question("make_folds")
def test_ten_rows_in_three_folds(student):
    """Ten rows make folds of 3, 3 and 4."""
    folds = assert_from_scratch(student.make_folds, 10, 3, np.random.default_rng(0), forbid="sklearn.model_selection")
    assert_equal(sorted(len(fold) for fold in folds), [3, 3, 4], name="The list of fold sizes")


@pytest.mark.question("cross_validate")
def test_a_learner_that_always_says_adelie(student):
    """A learner that always says Adelie scores each fold's share of Adelie."""

    def always_adelie(X_train, y_train, X_test):
        return np.full(len(X_test), "Adelie")

    X, y = np.arange(8.0).reshape(4, 2), np.array(["Adelie", "Gentoo", "Adelie", "Adelie"])
    folds = [np.array([0, 1]), np.array([2, 3])]
    scores = assert_from_scratch(student.cross_validate, always_adelie, X, y, folds, forbid="sklearn.model_selection")
    assert_close(scores, [0.5, 1.0])


@pytest.mark.question("standardise")
def test_three_training_rows(student):
    """Test rows are measured from the training mean, in training standard deviations."""
    train, test = student.standardise(np.array([[1.0], [2.0], [3.0]]), np.array([[2.0], [4.0]]))
    top = as_array(train, (3, 1))[2, 0]
    assert_between(top, 0.99, 1.23, name="The largest scaled training value")
    assert_close(test, [[0], [2 * top]], name="Z_test")


@pytest.mark.question("choose_k")
def test_a_close_second(student):
    """k = 1 scores best, k = 5 is close behind, and k = 25 is far behind."""
    scores = np.array([[0.9, 1.0, 0.9, 1.0], [0.94, 0.94, 0.94, 0.94], [0.7, 0.8, 0.7, 0.8]])
    assert_equal(student.choose_k([1, 5, 25], scores), 5)


@pytest.mark.question("select_and_classify")
def test_one_useful_column(student):
    """With m = 1, a loud and useless column is ignored."""
    X = np.column_stack([np.tile([0.0, 100.0], 6), np.arange(12.0)])
    y = np.repeat(["Adelie", "Gentoo"], 6)
    assert_equal(student.select_and_classify(X, y, np.array([[100.0, 1.0], [0.0, 10.0]]), 1), ["Adelie", "Gentoo"])


@pytest.mark.question("best_of_many")
def test_contests_on_one_bird(student):
    """Of 50 coin-tossers scored on one bird, the winner gets it right."""
    assert_close(student.best_of_many(50, 1, 0.5, 4, np.random.default_rng(0)), np.ones(4))


@pytest.mark.question("target")
def test_validation_birds(student, measured):
    """Your likely tier, from the 60 validation birds."""
    train, validation = (
        (part[COLUMNS].to_numpy(), part["species"].to_numpy(dtype=str)) for _, part in measured.groupby("split")
    )
    classification_target(student.train, train=train, held_out=validation, tiers={0.15: 0.3, 0.08: 0.6, 0.05: 1.0})


@pytest.mark.question("second_rule")
def test_second_rule(student, measured):
    """The second rule is perfect too, on another pair of columns."""
    assert_no_mistakes(student, student.second_rule, measured)
    first, second = ({condition[0] for condition in rule} for rule in (student.gentoo_rule, student.second_rule))
    assert_that(first != second, "Both rules use the same pair of columns.")


@pytest.mark.question("telling_pairs")
def test_telling_pairs_form(student):
    """The answer is one or more of a to e."""
    assert_choice_form(student.telling_pairs, "abcde", several=True)


@pytest.mark.question("next_season")
def test_next_season_form(student):
    """The answer is one of a to d."""
    assert_choice_form(student.next_season, "abcd")


@pytest.mark.question("underfit_k")
def test_underfit_k_form(student):
    """The answer is one of the values of k in the plot."""
    assert_choice_form(student.underfit_k, [1, 3, 7, 15, 31, 61, 121, 181])


@pytest.mark.question("growing_k")
def test_growing_k_form(student):
    """The answer and its reason are each one of a to d."""
    assert_choice_form(student.growing_k, "abcd")
    assert_choice_form(student.growing_k_reason, "abcd")


@pytest.mark.question("leaky_steps")
def test_leaky_steps_form(student):
    """The answer is one or more of a to e."""
    assert_choice_form(student.leaky_steps, "abcde", several=True)


@pytest.mark.question("lucky_chance")
def test_lucky_chance_form(student):
    """The answer is a number."""
    assert_number_form(student.lucky_chance)
