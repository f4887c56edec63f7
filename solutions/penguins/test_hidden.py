import contextlib
import functools
import math
import operator
from numbers import Real
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from autograder.testing import (
    as_array,
    assert_between,
    assert_choice,
    assert_close,
    assert_equal,
    assert_from_scratch,
    assert_labelled,
    assert_number,
    assert_that,
    assert_unchanged,
    classification_target,
    draw,
)

MEASUREMENTS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
SPECIES = np.array(["Adelie", "Chinstrap", "Gentoo"])
COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq}
KS = [1, 3, 7, 15, 31, 61, 121, 181]

# Mistakes on the 100 birds. Scaled logistic regression (C from 0.1 to 100), scaled neighbours (k up to 31), scaled
# SVMs, discriminant analysis and naive Bayes: 0 to 4. A forest or an unpruned tree, over 40 seeds: 2 to 5.
# A tree of depth 2 or 3: 6. Unscaled neighbours: 11 to 20. An unscaled SVM, or no bill length: 20 to 25.
TIERS = {0.15: 0.3, 0.08: 0.6, 0.05: 1.0}


@functools.cache
def given_birds():
    return pd.read_csv("data/penguins.csv").dropna(subset=MEASUREMENTS).reset_index(drop=True)


def arrays(table):
    return table[MEASUREMENTS].to_numpy(), table["species"].to_numpy(dtype=str)


@pytest.fixture
def table(rng):
    """Made-up birds with the real columns. No two share a measurement."""
    n = 24
    measurements = {column: rng.permutation(n) + 30.0 * place for place, column in enumerate(MEASUREMENTS, 1)}
    names = {"species": rng.permutation(np.resize(SPECIES, n)), "island": rng.choice(["Biscoe", "Dream"], n)}
    return pd.DataFrame(
        {**names, **measurements, "sex": rng.choice(["female", "male"], n), "year": 2008, "split": "train"}
    )


@pytest.fixture
def gappy(table):
    for row, column in enumerate([*MEASUREMENTS, "sex", "sex"]):
        table.loc[3 * row + 1, column] = None
    return table


def cleaned(student, table):
    result = student.clean(table)
    assert_that(isinstance(result, pd.DataFrame), "`clean` should return a DataFrame.")
    return result


@pytest.mark.question("clean", weight=3, hint="Any one missing measurement rules a bird out. A missing sex doesn't.")
def test_clean_keeps_the_right_birds(student, reference, gappy):
    """Exactly the fully measured birds are kept."""
    assert_close(cleaned(student, gappy), reference.clean(gappy), name="The cleaned table")


@pytest.mark.question("clean", weight=2, hint="Return a new table, and look up `reset_index`.")
def test_clean_renumbers_a_copy(student, gappy):
    """The rows are renumbered, and the original table is left alone."""
    index = list(cleaned(student, gappy).index)
    assert_that(len(index) < len(gappy), "No row was removed.")
    assert_equal(index, np.arange(len(index)), name="The index")
    assert_unchanged(student.clean, gappy)


@pytest.mark.question("plot_pair", weight=2, hint="Plot the table and the columns that you are given: `across` is x.")
def test_every_bird_in_the_colour_of_its_species(student, table):
    """Every bird is drawn, in a colour that only its species has."""
    across, up = "flipper_length_mm", "bill_depth_mm"
    colours = {}
    for series in draw(student.plot_pair, table, across, up).series:
        if series.kind == "points":
            for x, y, colour in zip(series.x, series.y, series.colours, strict=True):
                colours[x, y] = tuple(colour[:3])
    spots = list(zip(table[across], table[up], strict=True))
    assert_that(set(spots) <= set(colours), "Some birds have no point where they belong.", observed=sorted(colours))
    pairs = {(species, colours[spot]) for species, spot in zip(table["species"], spots, strict=True)}
    one_each = len(pairs) == len({colour for _, colour in pairs}) == 3
    assert_that(one_each, "Each species needs one colour of its own.", observed=len(pairs))


@pytest.mark.question("plot_pair", hint="Label the axes from `across` and `up`, and give each species a `label`.")
def test_labels_and_legend(student, table):
    """Both axes are labelled, and the legend names the species."""
    plot = draw(student.plot_pair, table, "body_mass_g", "bill_length_mm")
    assert_labelled(plot, legend=3)
    legend = " ".join(entry for panel in plot.panels for entry in panel.legend).lower().replace("é", "e")
    assert_that(all(name.lower() in legend for name in SPECIES), "The legend should name all three species.")
    species_at = table.set_index(["body_mass_g", "bill_length_mm"])["species"].to_dict()
    for series in plot.series:
        drawn = {species_at.get(spot) for spot in zip(series.x, series.y, strict=True)} - {None}
        named = {name for name in SPECIES if name.lower() in series.label.lower().replace("é", "e")}
        assert_that(not (drawn and named) or bool(drawn & named), "The legend gives a species another's name.")
    other = draw(student.plot_pair, table, "bill_depth_mm", "flipper_length_mm")
    for axis in ("xlabel", "ylabel"):
        first, second = ([getattr(panel, axis) for panel in each.panels] for each in (plot, other))
        assert_that(first != second, "An axis keeps its label when its column changes.", observed="fixed")


@pytest.mark.question("telling_pairs")
def test_telling_pairs(student):
    """Which pairs tell Adelie from Chinstrap?"""
    assert_choice(
        student.telling_pairs,
        {"a", "d"},
        why={
            "b": "Depth and flipper set the Gentoo apart, but the other two species share one cloud.",
            "c": "Flipper and mass both measure size, and Adelie and Chinstrap are much the same size.",
            "e": "Depth against mass shows two clean clouds, but one of them holds two species.",
        },
        explanation="Adelie and Chinstrap differ mainly in bill length, so only the pairs that include it part them.",
    )


@pytest.mark.question("apply_rule", hint="What should happen to a bird that is exactly on the threshold?")
def test_each_comparison(student, table):
    """Each of the five comparisons is right, on the threshold too."""
    mass = table["body_mass_g"].to_numpy()
    for sign, compare in COMPARE.items():
        assert_equal(student.apply_rule(table, [("body_mass_g", sign, 130.0)]), compare(mass, 130.0))


@pytest.mark.question("apply_rule", hint="A bird must meet all the conditions, however many there are.")
def test_several_conditions(student, reference, table):
    """Rules of two and of three conditions pick the birds that meet them all."""
    rule = [("bill_length_mm", ">", 35.5), ("bill_depth_mm", "<=", 78.5), ("island", "==", "Biscoe")]
    for conditions in (rule[:2], rule):
        assert_equal(student.apply_rule(table, conditions), reference.apply_rule(table, conditions))


@pytest.mark.question("precision_recall", weight=2, hint="One is a share of the birds picked; one, of those wanted.")
def test_precision_and_recall(student, reference, rng):
    """Precision and recall are right for rules that make both kinds of mistake."""
    for share in (0.2, 0.8):
        picked, wanted = rng.random(80) < share, rng.random(80) < 0.5
        result = assert_from_scratch(student.precision_recall, picked, wanted, forbid="sklearn.metrics")
        assert_close(result, reference.precision_recall(picked, wanted))


@pytest.mark.question("precision_recall", hint="Read what the docstring says about a denominator of zero.")
def test_nothing_picked_or_wanted(student):
    """A rule may pick no bird, or every bird, and there may be none to find."""
    none, some = np.zeros(5, bool), np.array([1, 0, 0, 1, 0], bool)
    assert_close(student.precision_recall(none, some), (0.0, 0.0))
    assert_close(student.precision_recall(some, none), (0.0, 0.0))
    assert_close(student.precision_recall(~none, some), (0.4, 1.0))


def is_condition(condition):
    if not isinstance(condition, list | tuple) or len(condition) != 3:
        return False
    column, sign, value = condition
    if not (isinstance(column, str) and isinstance(sign, str) and sign in COMPARE):
        return False
    if column in ("island", "sex"):
        return isinstance(value, str)
    return column in (*MEASUREMENTS, "year") and isinstance(value, Real)


def mistakes_of(rule):
    """How many of the student's birds the rule gets wrong. It is read as data, so it can't be a look-up table."""
    listed = isinstance(rule, list | tuple)
    assert_that(listed and len(rule) == 2, "The rule should be a list of exactly two conditions.")
    message = "Each condition should be (column, comparison, one value), on a column other than species and split."
    assert_that(all(map(is_condition, rule)), message)
    birds = given_birds()
    first, second = (COMPARE[sign](birds[column], value) for column, sign, value in rule)
    return int(((first & second) != (birds["species"] == "Gentoo")).sum())


@pytest.mark.question("gentoo_rule", weight=2, hint="Find a plot in which the Gentoo have a corner to themselves.")
def test_rule_is_nearly_perfect(student):
    """The rule has two conditions, and gets at most five birds wrong."""
    assert_between(mistakes_of(student.gentoo_rule), high=5, name="The number of birds that it gets wrong")


@pytest.mark.question("gentoo_rule", weight=5, hint="Look at the smallest and largest values among the Gentoo.")
def test_rule_is_perfect(student):
    """The rule's precision and recall are both 1."""
    assert_between(mistakes_of(student.gentoo_rule), high=0, name="The number of birds that it gets wrong")


@pytest.mark.question("next_season")
def test_next_season(student):
    """What should you expect of the rule on 1,000 new birds?"""
    assert_choice(
        student.next_season,
        "b",
        why={
            "a": "Even a simple rule overfits a little. Some new birds will lie beyond the old extremes.",
            "c": "Two thresholds can't memorise 242 birds. A perfect score from so simple a rule is good evidence.",
            "d": "Precision was tuned on the same birds as recall. An unusual Adelie can cross a threshold too.",
        },
        explanation="A score on the birds that set the thresholds flatters, but only a little for so simple a rule.",
    )


def dealt(student, n, n_folds, seed):
    rng = np.random.default_rng(seed)
    folds = assert_from_scratch(student.make_folds, n, n_folds, rng, forbid="sklearn.model_selection")
    assert_that(isinstance(folds, list | tuple | np.ndarray), "`make_folds` should return a list of arrays.")
    assert_equal(len(folds), n_folds, name="The number of folds")
    return [sorted(as_array(fold, (None,), name="A fold").tolist()) for fold in folds]


@pytest.mark.question("make_folds", weight=3, hint="What happens to the rows left over when n_folds doesn't divide n?")
def test_folds_share_out_the_rows(student):
    """Every row is in exactly one fold, and the folds are as even as they can be."""
    for n, n_folds in [(20, 4), (23, 5), (7, 7)]:
        folds = dealt(student, n, n_folds, 0)
        sizes = sorted(map(len, folds))
        once = sorted(row for fold in folds for row in fold) == list(range(n))
        assert_that(once, "Some row is in no fold, or in several.", observed=sizes)
        assert_that(sizes[-1] - sizes[0] <= 1, "The sizes of the folds differ by more than 1.", observed=sizes)


@pytest.mark.question("make_folds", weight=2, hint="Shuffle the row numbers, with the generator that you are given.")
def test_folds_are_random(student):
    """The generator, and nothing else, decides the folds."""
    first, again, other = (sorted(dealt(student, 60, 3, seed)) for seed in (1, 1, 2))
    assert_that(first != other, "Different generators gave the same folds.", observed=first)
    assert_that(first == again, "Equal generators gave different folds.", observed="unrepeatable")


@pytest.fixture
def problem(rng):
    """Rows whose first column is their number, labels, and uneven folds."""
    X = np.column_stack([np.arange(23.0), rng.normal(size=23)])
    return X, rng.choice(SPECIES, 23), np.array_split(rng.permutation(23), 4)


@pytest.mark.question("cross_validate", hint="Score each fold by the share of its own rows that are predicted rightly.")
def test_accuracy_of_each_fold(student, problem):
    """There is one accuracy for each fold, in order."""
    X, y, folds = problem
    guesses = np.where(np.arange(23) % 3 == 0, "Gentoo", y)

    def learner(X_train, y_train, X_test):
        return guesses[np.asarray(X_test)[:, 0].astype(int)]

    scores = assert_from_scratch(student.cross_validate, learner, X, y, folds, forbid="sklearn.model_selection")
    assert_close(scores, [np.mean(guesses[fold] == y[fold]) for fold in folds])


@pytest.mark.question(
    "cross_validate", hint="Train on all the rows outside the fold, and take X and y by the same index."
)
def test_the_learner_never_sees_its_test_rows(student, problem):
    """Each fold is predicted by a learner that was given all the other rows, and only those."""
    X, y, folds = problem
    calls = []

    def learner(X_train, y_train, X_test):
        calls.append((X_train, y_train, X_test))
        return np.full(len(X_test), "Adelie")

    student.cross_validate(learner, X, y, folds)
    tested = set()
    for X_train, y_train, X_test in calls:
        trained, test = (as_array(rows, (None, 2), name="What the learner got")[:, 0] for rows in (X_train, X_test))
        assert_that(not set(trained) & set(test), "The learner was trained on its test rows.", observed="leak")
        assert_equal(np.sort([*trained, *test]), X[:, 0], name="The set of rows that the learner got")
        assert_equal(y_train, y[trained.astype(int)], name="The learner's y_train")
        tested.add(frozenset(test))
    assert_that(tested == set(map(frozenset, folds)), "The test rows were not the folds that were passed in.")


def assert_standardised(student, train, test):
    result = student.standardise(train, test)
    assert_that(isinstance(result, tuple | list) and len(result) == 2, "`standardise` should return two arrays.")
    # The prompt allows either standard deviation, so see which one the first column used.
    spread = as_array(result[0], train.shape, name="Z_train")[:, 0].std()
    scale = train.std(axis=0, ddof=int(spread < 0.99))
    scale[scale == 0] = 1
    for name, got, rows in zip(["Z_train", "Z_test"], result, [train, test], strict=True):
        assert_close(got, (rows - train.mean(axis=0)) / scale, rtol=1e-4, atol=1e-5, name=name)


@pytest.mark.question("standardise", weight=4, hint="One mean and one spread for each column, both from X_train.")
def test_scaling_is_learnt_from_the_training_rows(student, rng):
    """Both arrays are scaled by the training rows' statistics."""
    assert_standardised(student, rng.normal([40, 17, 4000], [5, 2, 800], (12, 3)), rng.normal(50, 9, (5, 3)))


@pytest.mark.question("standardise", hint="Don't divide a column by a spread of zero.")
def test_a_constant_column(student, rng):
    """A column that is constant in training is only centred."""
    train = np.column_stack([rng.normal(5, 3, 8), np.full(8, 2008.0)])
    assert_standardised(student, train, np.array([[1.0, 2008.0], [4.0, 2010.0]]))


@pytest.mark.question("underfit_k")
def test_underfit_k(student):
    """What is the smallest k that plainly underfits?"""
    answer, own = student.underfit_k, []
    if str(answer) != "121":
        X, y = arrays(given_birds())
        with contextlib.suppress(Exception):
            own = [
                next(
                    k for k in KS if np.mean(as_array(student.scaled_neighbours(X, y, X, k), numeric=False) == y) < 0.9
                )
            ]
    why = dict.fromkeys(KS[1:6], "At this k the training accuracy is still above 90%. Follow that curve further.")
    why[1] = "With k = 1 each training bird is its own neighbour, so the fit is perfect. The risk there is overfitting."
    why[181] = "That k does underfit, but a smaller one in the plot already does."
    explanation = "With only 48 Chinstrap, a vote among 121 birds nearly always goes against them, even in training."
    assert_choice(answer, 121, also=own, why=why, explanation=explanation)


@pytest.mark.question("growing_k")
def test_growing_k(student):
    """What happens to bias and variance as k grows, and why?"""
    assert_choice(
        student.growing_k,
        "c",
        why={
            "a": "A larger k is not a more flexible model: it smooths the boundary.",
            "b": "If both fell, the largest k would be the best. Your plot says otherwise.",
            "d": "Replacing one training bird can flip a vote of 1, but hardly ever a vote of 61.",
        },
    )
    assert_choice(
        student.growing_k_reason,
        "a",
        why={
            "b": "k is not a count of parameters. It is k = 1 that follows the training birds exactly.",
            "c": "The training set is no bigger. The extra voters come from further away.",
            "d": "In a vote, the noise of separate birds tends to cancel rather than add up.",
        },
        explanation="Averaging over more birds steadies the vote, and blurs the boundary because they lie further off.",
    )


def scores_with(means, spreads):
    """Four fold scores for each model, with exactly these means and standard errors."""
    return np.array(means)[:, None] + np.outer(spreads, [1, -1, -1, 1]) * math.sqrt(3)


@pytest.mark.question("choose_k", weight=3, hint="The bar is the best mean less that same model's s / √K, with ddof=1.")
def test_one_standard_error(student):
    """The largest k within one standard error of the best is chosen."""
    ks, spreads = [2, 4, 8, 16, 32], [0.002, 0.02, 0.002, 0.002, 0.06]
    assert_equal(student.choose_k(ks, scores_with([0.88, 0.9, 0.895, 0.881, 0.87], spreads)), 16)
    assert_equal(student.choose_k(ks, scores_with([0.89, 0.9, 0.87, 0.86, 0.7], spreads)), 4)


@pytest.mark.question("choose_k", weight=2, hint="Return the largest qualifying k itself, wherever it is in the list.")
def test_ks_in_any_order(student):
    """The values of k may come in any order, and the best may have no spread."""
    assert_equal(student.choose_k([9, 41, 3, 21, 5], scores_with([0.895, 0.6, 0.9, 0.897, 0.898], [0.02] * 5)), 21)
    assert_equal(student.choose_k([11, 7, 3], scores_with([0.5, 1.0, 0.75], [0.01, 0, 0.01])), 7)


@pytest.mark.question("select_and_classify", hint="Keep the m highest scores, and the same columns of both arrays.")
def test_selection(student, reference, rng):
    """The m best columns of the training rows decide the predictions."""
    y = np.resize(SPECIES, 45)
    X, Z = rng.normal(size=(45, 30)), rng.normal(size=(40, 30))
    X[:, [4, 17, 22]] += np.resize([-1.0, 0.0, 1.0], 45)[:, None]
    for m in (1, 3, 8):
        assert_equal(student.select_and_classify(X, y, Z, m), reference.select_and_classify(X, y, Z, m))


@pytest.mark.question("leaky_steps")
def test_leaky_steps(student):
    """Which steps let a test fold influence the model?"""
    assert_choice(
        student.leaky_steps,
        {"b", "c", "e"},
        why={
            "a": "Dividing by 1,000 learns nothing from any bird, so there is nothing to leak.",
            "d": "Each bird's ratio uses that bird's measurements alone: no other row, and no label.",
        },
        explanation="A step leaks if it learns from the table: a mean, a range, or a choice of columns by eye.",
    )


@pytest.mark.question(
    "best_of_many", hint="Score each model on its own birds, and keep the best score of each contest."
)
def test_distribution_of_the_winner(student, rng):
    """The winning scores have the right distribution, for one model and for many."""
    repeats = 600
    for n_models, n, p in [(12, 25, 0.7), (1, 10, 0.8)]:
        scores = as_array(student.best_of_many(n_models, n, p, repeats, rng), (repeats,))
        one = np.cumsum([math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)])
        seen = np.mean(scores[:, None] <= (np.arange(n + 1) + 0.01) / n, axis=0)
        side = "high" if seen.sum() < np.sum(one**n_models) else "low"
        symptom = "above 1" if scores.max() > 1 else "constant" if np.ptp(scores) == 0 else side
        # By the Dvoretzky-Kiefer-Wolfowitz inequality, a right answer fails less than once in ten million.
        fits = np.abs(seen - one**n_models).max() < 0.125
        assert_that(fits, "The winning scores don't have the right distribution.", observed=symptom)


@pytest.mark.question("lucky_chance")
def test_lucky_chance(student):
    """How likely is it that one of ten models gets all 20 birds right?"""
    perfect = 0.9**20
    assert_number(
        student.lucky_chance,
        1 - (1 - perfect) ** 10,
        within=0.011,
        why={
            perfect: "That is the chance for one model, named in advance. You have ten tries.",
            (1 - perfect) ** 10: "That is the chance that none of the ten is perfect.",
            10 * perfect: "Adding the ten chances counts twice the contests in which two models are perfect.",
        },
        explanation="One model is perfect with probability 0.9²⁰ = 0.122, and none of ten with 0.878¹⁰ = 0.27.",
    )


@pytest.mark.question(
    "target", hint="Learn from the X and y that you are given, and scale if your model uses distances."
)
def test_withheld_birds(student):
    """Error on 100 birds that the model has never seen."""
    withheld = pd.read_csv(Path(__file__).with_name("held_out_penguins.csv"))
    claimed = getattr(student, "claimed_error", None)
    classification_target(
        student.train, train=arrays(given_birds()), held_out=arrays(withheld), tiers=TIERS, claimed=claimed
    )


@pytest.mark.question("second_rule", hint="Which other pair of columns gives the Gentoo a corner to themselves?")
def test_second_rule_is_perfect_and_new(student):
    """The second rule is perfect, on a different pair of columns."""
    second, first = student.second_rule, student.gentoo_rule
    assert_between(mistakes_of(second), high=0, name="The number of birds that it gets wrong")
    assert_that(mistakes_of(first) == 0, "A second perfect rule needs a first: `gentoo_rule` is not perfect yet.")
    columns = [{column for column, _, _ in rule} for rule in (first, second)]
    assert_that(columns[0] != columns[1], "Both rules use the same pair of columns.", observed="same")
