from itertools import combinations

import numpy as np
import pytest

from autograder.testing import (
    as_array,
    assert_choice,
    assert_close,
    assert_from_scratch,
    assert_labelled,
    assert_number,
    assert_plotted,
    assert_that,
    classification_target,
    draw,
)

DEGREES = [1, 2, 4, 6, 9, 12, 15]
ATOLL_SEED = 0xFA379AE35A2BC5B71652A260A4C17A94
# Least squares errs 9.1 to 12.7% at degrees 6 to 20, and a pocket of 3,000 updates 8.6 to 12.6% at degrees 4, 6 and 8
# (20 seeds each). Weak: least squares errs 17.0% at degree 5, 18.9% at degree 4, and over 40% at degrees 1 to 3.
TIERS = {0.30: 0.2, 0.22: 0.5, 0.18: 0.75, 0.15: 1.0}


def signs(scores):
    return np.where(scores >= 0, 1, -1)


def features(rng, n, d):
    return np.column_stack([np.ones(n), rng.uniform(-1, 1, size=(n, d))])


def separable(rng, n, d):
    """Rows with a margin wide enough that the perceptron needs fewer than 500 updates, whichever rows it picks."""
    H, w = features(rng, n, d), np.append(0.2, rng.choice([-1, 1], size=d) / d**0.5)
    H = H[np.abs(H @ w) > 0.12]
    return H, signs(H @ w)


@pytest.mark.question("word_counts")
def test_word_counts(student, reference, rng):
    """Repeated words are counted, in the vocabulary's order."""
    texts = [" ".join(rng.choice(["tea", "cold", "slow", "warm", "bun"], size=12)) for _ in range(5)]
    vocabulary = ["warm", "cold", "jam", "tea"]
    hint = "Make a row for each text and a column for each vocabulary word, even one that never appears."
    assert_close(student.word_counts(texts, vocabulary), reference.word_counts(texts, vocabulary), hint=hint)


@pytest.mark.question("word_counts")
def test_word_counts_of_untidy_text(student):
    """Capitals, punctuation, longer words and an empty text cause no trouble."""
    counts = student.word_counts(["Awfully lawful, not AWFUL!", "", "Not bad... it's not (awful)."], ["not", "awful"])
    assert_close(counts, [[1, 1], [0, 0], [2, 1]], hint="Count in the list that words() returns, not in the string.")


@pytest.mark.question("classify", weight=3)
def test_classify(student, rng):
    """Each label is the sign of its row's score."""
    w, H = rng.normal(size=4), rng.normal(size=(40, 4))
    assert_close(student.classify(w, H), signs(H @ w), hint="The labels are +1 and −1. Use H as it is.")


@pytest.mark.question("classify", weight=2)
def test_classify_on_the_boundary(student):
    """A score of exactly 0 counts as +1, and a score just below it as −1."""
    H = np.array([[1, 2, 1], [1, 0, 1], [0, 0, 0], [1, 5, 3], [1, 2, 1.001], [1, 3, 0]])
    labels = student.classify(np.array([1.0, 1.0, -3.0]), H)
    assert_close(labels, [1, -1, 1, -1, -1, 1], hint="What does your code return when the score is 0?")


@pytest.fixture
def counted():
    """Weights, word counts and labels."""
    counts = np.array([[0, 1], [4, 1], [2, 5], [6, 2], [1, 3], [5, 0], [3, 4]])
    return np.array([1.5, 0.8, -2.0]), counts, np.array([-1, 1, -1, 1, -1, 1, 1])


@pytest.mark.question("boundary", weight=2)
def test_boundary_line(student, counted):
    """A line lies where the score is 0."""
    w = counted[0]
    lines = [series for series in draw(student.plot_boundary, *counted).series if series.kind in ("line", "outline")]
    scores = [w[0] + w[1] * line.x + w[2] * line.y for line in lines if np.ptp(line.x) > 0]
    assert_that(
        any(np.abs(score).max() < 1e-3 for score in scores),
        "No line lies on the boundary.",
        hint='Set the score to 0, and solve for the count of "awful". Mind the signs, and the intercept.',
        observed=[np.polyfit(line.x, line.y, 1).round(3) for line in lines if np.ptp(line.x) > 0],
    )


@pytest.mark.question("boundary")
def test_boundary_points(student, counted):
    """The reviews are drawn, told apart by label, on labelled axes."""
    _, counts, y = counted
    plot = draw(student.plot_boundary, *counted)
    assert_plotted(plot, *counts.T, what="the reviews", hint='Put "awesome" across and "awful" up.')
    # Markers of different shapes are always separate series, so a look is a series and a colour.
    looks = {
        (across, up): (number, *colour)
        for number, series in enumerate(plot.series)
        if series.kind == "points"
        for across, up, colour in zip(series.x, series.y, series.colours, strict=True)
    }
    positive, negative = ({looks.get(tuple(point)) for point in counts[y == label]} for label in (1, -1))
    assert_that(not positive & negative, "The two labels look the same.", hint="Colour by y.", observed="alike")
    assert_labelled(plot)


@pytest.mark.question("tipping_point")
def test_tipping_point(student):
    """How many awesomes outweigh six awfuls?"""
    why = {
        9: "Either the intercept has gone missing, or you asked for a score above 0. A score of 0 counts as +1.",
        10: "The intercept is +1, so it helps the review towards a positive score.",
        6: "The words don't cancel one for one: each has its own weight.",
        3: 'The weight of −1.5 belongs to "awful", and the weight of 1 to "awesome".',
    }
    explanation = "The score is 1 + a − 9, which reaches 0 at a = 8, and 0 counts as +1."
    assert_number(student.tipping_point, 8, why=why, explanation=explanation)


def checked_path(student, H, y, rng, max_updates):
    """The student's path, once it is known to be one that the perceptron could have taken."""
    path = as_array(student.perceptron(H, y, rng, max_updates), (None, H.shape[1]))
    assert_that(len(path) > 1, "The path has no updates in it.", observed="empty")
    hint = "`w += ...` changes the array that is already in your list. Make a new array at each step."
    assert_that(bool(np.ptp(path, axis=0).any()), "Every row of the path is the same.", hint=hint, observed="aliased")
    assert_that(not path[0].any(), "The path should start with w = 0.", observed="start")
    for w, step in zip(path[:-1], np.diff(path, axis=0), strict=True):
        rows = np.abs(y[:, None] * H - step).max(axis=1) < 1e-3
        hint = "An update adds one row of H, times its label."
        assert_that(rows.any(), "A step of the path is not a perceptron update.", hint=hint, observed="step")
        # Scores of exactly 0 have a test of their own.
        deserved = (y * (H @ w))[rows].min() < 1e-4
        hint = "Find the misclassified rows afresh after each update, and pick among those."
        assert_that(deserved, "An update used a row that was already right.", hint=hint, observed="row")
    return path


@pytest.mark.question("perceptron", weight=3)
def test_perceptron_separates(student, rng):
    """On separable rows, it updates on mistakes until there are none."""
    for d in (2, 4):
        H, y = separable(rng, 50, d)
        w = checked_path(student, H, y, rng, 500)[-1]
        hint = "Stop only when every row is right, and include the last weights in the path."
        assert_that((signs(H @ w) == y).all(), "The last weights misclassify a row.", hint=hint, observed="unfinished")


@pytest.mark.question("perceptron")
def test_perceptron_gives_up(student, rng):
    """On rows that can't be separated, it makes exactly max_updates updates."""
    H, y = np.tile(features(rng, 10, 2), (2, 1)), np.repeat([1, -1], 10)
    for limit in (7, 30):
        rows = len(checked_path(student, H, y, rng, limit))
        hint = "Count updates, not passes over the data. The path has one more row than there were updates."
        assert_that(rows == limit + 1, "The path has the wrong length.", hint=hint, observed=rows - limit)


@pytest.mark.question("perceptron")
def test_perceptron_with_zero_scores(student, rng):
    """A score of 0 is right for a +1 row, and wrong for a −1 row."""
    path = student.perceptron(np.diag([2.0, 3.0, 4.0]), np.array([1, -1, 1]), rng, 20)
    hint = "Let classify() decide which rows are wrong: y × score ≤ 0 and y × score < 0 each differ from it at 0."
    assert_close(path, [[0.0, 0.0, 0.0], [0.0, -3.0, 0.0]], hint=hint)


@pytest.mark.question("perceptron")
def test_perceptron_picks_at_random(student, rng):
    """The misclassified row is picked at random."""
    # All 30 rows start wrong, and each update mends one, so the path spells out the order of the picks.
    H, y = np.eye(30), np.full(30, -1)
    first, second = (checked_path(student, H, y, generator, 12) for generator in rng.spawn(2))
    hint = "Pick with the rng that is passed in, and don't seed one of your own."
    assert_that(not np.array_equal(first, second), "Different generators give one path.", hint=hint, observed="fixed")


@pytest.mark.question("disagreement")
def test_disagreement(student):
    """Why is a perfect fit to ten rows wrong elsewhere?"""
    why = {
        "b": "The truth here is itself a line, so the model can match it exactly.",
        "c": "Every label in this experiment comes straight from the true line. None is wrong.",
        "d": "Once every row is right there is nothing left to update on, however long you wait.",
    }
    explanation = "The grey lines scatter about the truth, and close in on it as the sample grows. That is variance."
    assert_choice(student.disagreement, "a", why=why, explanation=explanation)


@pytest.mark.question("pocket", weight=2)
def test_pocket(student, rng):
    """The pocket holds weights from the path, with the fewest errors."""
    for _ in range(4):
        H, path = features(rng, 60, 3), rng.normal(size=(25, 4)) * rng.uniform(0.2, 8, size=(25, 1))
        y = signs(H @ rng.normal(size=4) + rng.normal(scale=0.5, size=60))
        w = as_array(student.pocket(path, H, y), (4,))
        assert_that(np.abs(path - w).max(axis=1).min() < 1e-4, "The result is not on the path.")
        fewest = (signs(path @ H.T) != y).sum(axis=1).min()
        hint = "Count the misclassified rows for each w, and compare with the best so far."
        assert_that((signs(H @ w) != y).sum() == fewest, "Other weights on the path make fewer errors.", hint=hint)


@pytest.mark.question("pocket")
def test_pocket_at_the_ends(student, rng):
    """The best weights may come first, last or in between."""
    H, best = features(rng, 80, 2), np.array([0.1, 1.0, -1.0])
    others = np.array([[0.9, 1.0, 0.0], [0.0, -1.0, 1.0], [-0.7, 0.0, -1.0]])
    for place in (0, 3, 1):
        w = student.pocket(np.insert(others, place, best, axis=0), H, signs(H @ best))
        assert_close(w, best, hint="Look at every row of the path, the first and last included.")


@pytest.mark.question("least_squares", weight=3)
def test_least_squares(student, reference, rng):
    """The weights minimise the squared error."""
    H, y = rng.normal(size=(40, 4)) + 0.5, rng.choice([-1, 1], size=40)
    assert_close(student.least_squares(H, y), reference.least_squares(H, y), hint="Fit y as it is, with H as it is.")


@pytest.mark.question("least_squares", weight=2)
def test_least_squares_with_dependent_columns(student, reference, rng):
    """A repeated column and a column of zeros still give the best scores."""
    H, y = features(rng, 30, 2), rng.choice([-1, 1], size=30)
    H = np.column_stack([H, H[:, 1], np.zeros(30)])
    hint = "A singular matrix has no inverse, but it has a pseudo-inverse, and least squares still has solutions."
    w = as_array(student.least_squares(H, y), (5,), hint=hint)
    assert_close(H @ w, H @ reference.least_squares(H, y), atol=1e-4, name="H @ w", hint=hint)


@pytest.mark.question("far_point")
def test_far_point(student):
    """What does one far point do to each method?"""
    why = {
        "a": "Extend the left-hand boundary. On which side of it does (40, 0) lie?",
        "b": "The perceptron never stops while a row is misclassified.",
        "d": "The perceptron can't give up on a row: it stops only when all are right.",
    }
    explanation = "The left-hand boundary separates all 25 rows, so the perceptron must find one that does."
    assert_choice(student.far_point, "c", why=why, explanation=explanation)
    why = {
        "a": "The old boundary already put (40, 0) deep on the +1 side.",
        "b": "Thirteen against twelve is a tiny imbalance. The same row at (1, 1) would change almost nothing.",
        "c": "The arithmetic is accurate. The new boundary really does have the least squared error.",
    }
    explanation = "Least squares wants each score to equal its label, so it punishes a row for being too right."
    assert_choice(student.far_point_reason, "d", why=why, explanation=explanation)


@pytest.mark.parametrize(
    "degrees",
    [
        pytest.param((1, 2), marks=pytest.mark.question("transform", title="Degrees 1 and 2, from scratch.")),
        pytest.param((3, 7), marks=pytest.mark.question("transform", title="Higher degrees have each product once.")),
    ],
)
def test_transform(student, reference, rng, degrees):
    hint = "Take each pair of powers (a, b) with a + b ≤ degree once, (0, 0) included."
    # Powers of 2 and −3 are all different, so the first row tells which column is which.
    X = np.vstack([[2.0, -3.0], rng.uniform(-2, 2, size=(6, 2))])
    for degree in degrees:
        expected = reference.polynomial_transform(X, degree)
        H = assert_from_scratch(student.polynomial_transform, X, degree, forbid=["sklearn.preprocessing"])
        H = as_array(H, expected.shape, hint=hint)
        assert_close(H[:, H[0].argsort()], expected[:, expected[0].argsort()], name="The matrix", hint=hint)


@pytest.mark.question("vc_bound")
def test_vc_bound(student):
    """How many weights has degree 4 in three inputs?"""
    why = {
        34: "The constant feature has a weight too.",
        15: "That counts two inputs, or only the products whose powers add up to exactly 4.",
        13: "That counts the powers of each input alone. Mixed products, such as x₁x₂², are features too.",
        125: "That lets each power reach 4. It is their sum that may not exceed 4.",
        4: "The bound counts the features after the transform, not the raw inputs.",
    }
    explanation = "There are 1, 3, 6, 10 and 15 products of total power 0 to 4, which makes 35."
    assert_number(student.vc_bound, 35, why=why, explanation=explanation)


@pytest.mark.parametrize(
    "part",
    [
        pytest.param(0, marks=pytest.mark.question("error_curve", title="The training error at each degree.")),
        pytest.param(1, marks=pytest.mark.question("error_curve", title="The validation error at each degree.")),
    ],
)
def test_error_curve(student, reference, rng, part):
    X = rng.uniform(-1, 1, size=(200, 2))
    y = signs(np.sin(4 * X[:, 0]) - 2 * X[:, 1] ** 2 + rng.normal(0.5, 0.5, size=200))
    arguments = X[:80], y[:80], X[80:], y[80:], [3, 1, 5, 2]
    hint = "Return (training, validation), in the order of `degrees`. Fit once a degree, to the X and y passed in."
    curves = as_array(student.error_curve(*arguments), (2, 4), hint=hint)
    assert_close(curves[part], reference.error_curve(*arguments)[part], name="The curve", hint=hint)


def favoured_by_own_curve(student, reference):
    """The degrees at the foot of the student's own validation curve, so that a bug there costs marks once."""
    rows = reference.X_few, reference.y_few, reference.X_val, reference.y_val
    try:
        validation = as_array(student.error_curve(*rows, DEGREES), (2, len(DEGREES)))[1]
    except Exception:
        return []
    return np.array(DEGREES)[validation == validation.min()].tolist() if np.ptp(validation) else []


@pytest.mark.question("best_degree")
def test_best_degree(student, reference):
    """Which degree should draw the map from 150 probes?"""
    why = {
        **dict.fromkeys([1, 2, 4], "The validation error is still falling there: the model is too stiff for a ring."),
        **dict.fromkeys([9, 12, 15], "The training error is lower there, but it is the validation error that counts."),
    }
    explanation = "The validation error is least at degree 6. Beyond it, added variance outweighs the fall in bias."
    also = favoured_by_own_curve(student, reference)
    assert_choice(student.best_degree, 6, also=also, why=why, explanation=explanation)


@pytest.mark.question("price")
def test_price(student):
    """How do bias and variance depend on the degree, and on the number of probes?"""
    why = {
        "a": "Degree 2 does badly even on its own training rows: one conic can't draw two coasts. That is bias.",
        "d": "Degree 15 includes every boundary of a lower degree. The trouble is finding a good one from 150 probes.",
        "e": "One validation label in twenty is wrong, so even the true map scores about 5%.",
    }
    explanation = "With more rows, a flexible model can no longer fit the noise, so its two errors move together."
    assert_choice(student.price, {"b", "c"}, why=why, explanation=explanation)


@pytest.mark.question("atoll")
def test_atoll(student, reference):
    """Error on 4,000 probes of a new atoll, after training on 600."""
    X, y = reference.make_atoll(ATOLL_SEED, 4600)
    classification_target(
        student.train,
        train=(X[:600], y[:600]),
        held_out=(X[600:], y[600:]),
        tiers=TIERS,
        claimed=getattr(student, "claimed_error", None),
        hint="Learn from the arguments X and y, and choose the transform by its validation error with 600 probes.",
    )


@pytest.mark.question("snooping")
def test_snooping(student):
    """Which ways of choosing a transform keep the VC bound?"""
    why = {
        "a": "Looking is fitting, done in the head: the bound must cover every shape that the plot might have shown.",
        "c": "Had the line done well, it would have been kept. So the set of boundaries includes the lines too.",
    }
    explanation = (
        "Only the training rows must stay out of the choice of features: other data and prior knowledge are free. "
        "The bound holds for every w at once, so it doesn't matter how hard you search among them."
    )
    assert_choice(student.snooping, {"b", "d", "e"}, why=why, explanation=explanation)


def overlapping_classes(rng, classes):
    """Training rows, their labels and new rows, close enough together that the two schemes often differ."""
    which = rng.permutation(np.arange(240) % len(classes))
    X = rng.normal(scale=1.3, size=(len(classes), 3))[which] + rng.normal(size=(240, 3))
    H = np.column_stack([np.ones(240), X])
    return H[:140], np.array(classes)[which[:140]], H[140:]


CLASSES = {"Classes numbered from 0.": [0, 1, 2, 3], "Classes with any numbers.": [3, 4, 7, 10, 12]}


def each_set_of_classes(question):
    cases = [pytest.param(value, marks=pytest.mark.question(question, title=title)) for title, value in CLASSES.items()]
    return pytest.mark.parametrize("classes", cases)


@each_set_of_classes("one_against_all")
def test_one_against_all(student, reference, rng, classes):
    arguments = overlapping_classes(rng, classes)
    hint = "Compare the scores, not their signs, and turn the winner's position back into its label."
    assert_close(student.one_against_all(*arguments), reference.one_against_all(*arguments), hint=hint)


@each_set_of_classes("one_against_one")
def test_one_against_one(student, rng, classes):
    H, labels, H_new = overlapping_classes(rng, classes)
    winners = []
    for first, second in combinations(classes, 2):
        rows = np.isin(labels, [first, second])
        w = np.linalg.lstsq(H[rows], np.where(labels[rows] == first, 1, -1))[0]
        winners.append(np.where(H_new @ w >= 0, first, second))
    most = np.max([(np.array(winners) == label).sum(axis=0) for label in classes], axis=0)
    predicted = as_array(student.one_against_one(H, labels, H_new), (len(H_new),))
    hint = "Fit each pair on its own rows only, give its winner one whole vote, and return labels, not positions."
    assert_that(((winners == predicted).sum(axis=0) == most).all(), "A prediction lacks the most votes.", hint=hint)
