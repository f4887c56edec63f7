from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from autograder.testing import (
    as_array,
    assert_between,
    assert_choice,
    assert_close,
    assert_from_scratch,
    assert_labelled,
    assert_number,
    assert_plotted,
    assert_that,
    draw,
    regression_target,
)

question = pytest.mark.question

READY_MADE = ["sklearn.ensemble.BaggingRegressor", "sklearn.ensemble.RandomForestRegressor"]


@question("bootstrap", weight=2, hint="Each entry is its own uniform draw from all n rows, so repeats are expected.")
def test_bootstrap_draws_with_replacement(student):
    """Samples are drawn uniformly, with replacement."""
    samples = as_array(student.bootstrap_samples(50, 300, 7), (300, 50))
    assert_that(
        set(samples.flat) == set(range(50)), "The samples should use every row, and no others.", observed="rows"
    )
    # The share of distinct rows is 0.636, and its standard error here is 0.003.
    distinct = np.mean([len(set(sample)) for sample in samples.tolist()]) / 50
    assert_that(distinct < 0.66, "The samples have too few repeats.", observed=round(distinct, 1))
    assert_that(distinct > 0.61, "The samples have too many repeats.", observed=round(distinct, 1))


@question("bootstrap", hint="Make one generator from the seed, outside any loop, and draw everything from it.")
def test_bootstrap_seeds(student):
    """Rounds differ from each other, and the seed decides the result."""
    first, again, other = (as_array(student.bootstrap_samples(30, 4, seed), (4, 30)) for seed in (1, 1, 50))
    assert_that(len(np.unique(first, axis=0)) == 4, "Some rounds are identical.", observed="rounds")
    assert_that(np.array_equal(first, again), "The same seed gave two results.", observed="unseeded")
    assert_that(not np.array_equal(first, other), "Two seeds gave the same result.", observed="fixed")


@pytest.mark.parametrize(
    "level",
    [
        pytest.param(level, marks=question("interval", title=f"The {level:.0%} interval for skewed values."))
        for level in (0.5, 0.8)
    ],
)
def test_interval(student, reference, rng, level):
    values = 20 + rng.gamma(2, 3, size=40)
    # Two right answers differ by about 0.04 standard errors at each end.
    assert_close(
        student.mean_interval(values, level, 4000, 3),
        reference.mean_interval(values, level, 4000, 4),
        atol=0.22 * values.std() / 40**0.5,
        hint="Take quantiles of the samples' means, leaving the same share outside at each end.",
    )


@question("left_out", hint="What must happen in each of the four draws?")
def test_left_out(student):
    """The chance of being left out."""
    why = {
        0: "That would be so without replacement. With it, another row can take this one's place.",
        0.25: "That is the chance that one draw picks the row.",
        0.368: "That is the limit for very many rows, 1/e. Four rows are not very many.",
        0.684: "That is the chance that the row is in the sample.",
        0.75: "That is the chance that one draw misses the row, and there are four draws.",
    }
    explanation = "All four independent draws must miss it: (3/4)⁴. For many rows this tends to 1/e, about 37%."
    assert_number(student.left_out, 0.75**4, within=0.005, why=why, explanation=explanation)


@question("average", hint="The double sum has n terms with i = j. How many others are there, and what is each worth?")
def test_variance_of_average(student, reference):
    """The variance of an average of partly correlated models."""
    for case in [(3.0, 0.4, 5), (0.7, 0.9, 200), (2.5, 0.3, 1), (6.0, -0.2, 3)]:
        assert_close(student.variance_of_average(*case), reference.variance_of_average(*case))


@question("best_change", hint="With 100 trees, which part of the variance is left?")
def test_best_change(student):
    """Which change helps most?"""
    why = {
        "a": "More trees remove only the variance that the trees don't share, and 100 have removed nearly all of it.",
        "b": "That helps, but what counts is σ² and ρ together, and another change does more.",
        "c": "These are the best trees one by one, but they are so alike that averaging does little for them.",
    }
    explanation = "A large average has variance near ρσ²: 2 at first, and then 2, 1.5, 1.6 and 1 for the four changes."
    assert_choice(student.best_change, "d", why=why, explanation=explanation)


# Each tolerance is at least five standard errors.
@question("audience", weight=2, hint="The winner needs more votes than any other option, not more than half of them.")
def test_audience_plurality(student):
    """A large audience finds the likeliest option, whether or not it is the right one."""
    assert_close(student.audience_accuracy(np.array([0.4, 0.3, 0.3]), 60, 2000, 1), 0.722, atol=0.055)
    assert_close(student.audience_accuracy(np.array([0.3, 0.15, 0.5, 0.05]), 200, 200, 2), 0.0, atol=0.03)


@question("audience", hint="argmax gives every tie to the first option, which here is the right one.")
def test_audience_ties(student):
    """Ties are broken fairly."""
    assert_close(student.audience_accuracy(np.full(4, 0.25), 2, 2000, 3), 0.25, atol=0.05)


@question(
    "wise_crowds", hint="In a huge independent audience, each option's share of the votes is close to its chance."
)
def test_wise_crowds(student):
    """Which audiences are wise?"""
    why = {
        "a": "A large audience finds its likeliest option, and in (a) that is a wrong one.",
        "c": "Copies add nothing: (c) is one voter, however large it is.",
        "d": "In (d) the right option is level with a wrong one, so the poll stays a coin toss.",
    }
    explanation = "With independent voters, the right option need only be the likeliest, by however little."
    assert_choice(student.wise_crowds, {"b", "e"}, why=why, explanation=explanation)


def fitted_bag(student, rng, **settings):
    X, y = rng.normal(size=(40, 3)), rng.normal(size=40)
    bag = student.Bagging(**settings)
    assert_from_scratch(bag.fit, X, y, forbid=READY_MADE)
    assert_that(len(bag.trees) == settings["n_trees"], "`trees` should hold n_trees trees.", observed="count")
    return bag, X, y


@question("bagging", weight=2, hint="Tree b is a new tree, fitted to the same rows, samples[b], of both X and y.")
def test_each_tree_has_its_own_sample(student, rng):
    """Each tree is fitted to its own bootstrap sample."""
    bag, X, y = fitted_bag(student, rng, n_trees=4)
    samples = as_array(bag.samples, (4, 40), name="`samples`")
    seen = [np.isin(np.arange(40), rows) for rows in samples]
    varied = len(np.unique(seen, axis=0)) == 4
    assert_that(varied, "The samples should be different bootstrap samples.", observed="samples")
    for tree, rows in zip(bag.trees, seen, strict=True):
        # A full-depth tree is exact on the rows that it saw, and on no others.
        exact = np.abs(as_array(tree.predict(X), (40,)) - y) < 1e-6
        right = exact[rows].mean() > 0.8 and not exact[~rows].any()
        assert_that(right, "A tree was not fitted to its own sample.", observed=bool(exact.mean() > 0.9))


@question("bagging", hint="Average over the trees, which leaves one prediction for each row.")
def test_bagging_predicts_the_mean(student, rng):
    """The prediction is the mean of the trees' predictions."""
    bag, _, _ = fitted_bag(student, rng, n_trees=5, max_depth=3)
    Z = rng.normal(size=(7, 3))
    each = as_array([tree.predict(Z) for tree in bag.trees], (5, 7))
    assert_close(bag.predict(Z), each.mean(axis=0))


@question("bagging", hint="Trees that share a seed would all draw the same subsets of features, in a forest.")
def test_trees_come_from_new_tree(student, rng):
    """The trees follow max_depth, and each has its own seed."""
    bag, _, _ = fitted_bag(student, rng, n_trees=3, max_depth=2)
    trees = list(bag.trees)
    assert_close([tree.get_depth() for tree in trees], [2, 2, 2], name="The list of the trees' depths")
    seeds = as_array([tree.random_state for tree in trees], (3,), name="The list of the trees' seeds")
    assert_that(len(set(seeds)) == 3, "Some trees share a seed.", observed="seeds")


@question("forest", hint="Round down, but never to 0.")
def test_feature_count(student, reference):
    """Each rule, for few features and for many."""
    cases = [(d, rule) for d in (1, 2, 8, 63) for rule in ("all", "third", "sqrt", "log2")]
    expected = [reference.feature_count(*case) for case in cases]
    assert_close([student.feature_count(*case) for case in cases], expected, name="The list of counts")


@question("forest", hint="The tree needs three settings: its depth, how many features to consider, and its seed.")
def test_forest_trees(student, rng):
    """A forest's trees follow its rule, its depth and the seed."""
    X, y = rng.normal(size=(40, 36)), rng.normal(size=40)
    for rule, count in {"third": 12, "sqrt": 6, "log2": 5}.items():
        tree = student.Forest(max_depth=2, rule=rule).new_tree(36, 11).fit(X, y)
        assert_close([tree.max_features_, tree.get_depth(), tree.random_state], [count, 2, 11], name="A tree's set-up")


@pytest.mark.parametrize(
    "n_trees",
    [
        pytest.param(40, marks=question("out_of_bag", weight=2, title="The out-of-bag RMSE of many trees.")),
        pytest.param(3, marks=question("out_of_bag", title="Rows that every tree saw are left out.")),
    ],
)
def test_out_of_bag(student, reference, rng, n_trees):
    y = rng.normal(5, 2, size=30)
    arguments = y + rng.normal(size=(n_trees, 30)), rng.integers(30, size=(n_trees, 30)), y
    hint = "For each row, average the trees that never saw it, if there are any. Then take one RMSE over those rows."
    assert_close(student.out_of_bag_rmse(*arguments), reference.out_of_bag_rmse(*arguments), hint=hint)


@question("compare", hint="Fit each model once, to the training rows, and measure it on both sets.")
def test_compare_on_noise(student, reference, rng):
    """On pure noise, the tree's errors are right and the forest's are lower on new rows."""
    train, validation = ((rng.normal(size=(n, 3)), rng.normal(size=n)) for n in (150, 400))
    tree, forest = as_array(student.compare_depths(train, validation, [1, 60], 8), (2, 2, 2))
    assert_close(tree[0], reference.compare_depths(train, validation, [1], 1)[0][0], name="The shallow tree's RMSE")
    assert_close(tree[1, 0], 0.0, atol=1e-3, name="The deep tree's training RMSE")
    assert_that(forest[1, 0] < 0.75 * forest[0, 0], "Depth should lower the forest's training RMSE.", observed="depth")
    averaged = 1.5 * forest[1, 0] < forest[1, 1] < tree[1, 1]
    assert_that(averaged, "The deep forest's validation RMSE is not what such a forest gives.", observed="average")


@question("compare", hint="The forest should consider a third of the features at each split, and the tree all of them.")
def test_compare_hides_features(student, rng):
    """When one feature of nine explains everything, most of a forest's stumps miss it."""
    X = rng.normal(size=(60, 9))
    X[:, 4] = np.sign(X[:, 4])
    rows = X, X[:, 4]
    tree, forest = as_array(student.compare_depths(rows, rows, [1], 24), (2, 1, 2))[:, 0, 0]
    assert_that(tree < 1e-6, "The single tree should find the feature.", observed="tree")
    assert_that(0.12 < forest < 1.05, "The forest doesn't behave as if it hid features.", observed=bool(forest < 0.5))


@question("compare_plot", hint="Draw the arguments, with depth along the x axis. Each column is one curve.")
def test_comparison_plot(student, rng):
    """The plot shows the four curves that it is given, with labels and a legend."""
    depths, (tree, forest) = [1, 3, 9, 27], rng.uniform(1, 4, size=(2, 4, 2))
    plot = draw(student.plot_comparison, depths, tree, forest)
    for name, errors in (("tree", tree), ("forest", forest)):
        label = assert_plotted(plot, depths, errors[:, 0], what=f"the {name}'s training error").label.lower()
        assert_plotted(plot, depths, errors[:, 1], what=f"the {name}'s validation error")
        # Only a label that plainly names another curve is wrong. A forest's may well mention its trees.
        swapped = ("val" in label and "train" not in label) or ("forest" in label and name not in label)
        assert_that(not swapped, "The legend gives a curve another curve's name.", observed="swapped")
    assert_labelled(plot, legend=4)


def own_worst_depth(student):
    """The worst depth on the student's own curve, in a list that is empty if their code can't draw it."""
    depths = [2, 4, 8, 16, 32]
    try:
        curves = student.compare_depths(student.weather_train, student.weather_validation, depths, 10)
        return [depths[as_array(curves, (2, 5, 2))[1, :, 1].argmax()]]
    except Exception:
        return []


@question("worst_depth", hint="Follow the forest's validation curve, not the tree's.")
def test_worst_depth(student):
    """The forest's worst depth."""
    deep = "Depth hurts a single tree through its variance, which is just what a forest averages away."
    middling = "The forest does nearly as well here as anywhere. Look for the highest point of its validation curve."
    why = {4: middling, 8: middling, 16: deep, 32: deep}
    explanation = "Averaging removes variance and leaves bias, so a forest is at its worst with the shallowest trees."
    answer = student.worst_depth
    # Growing five forests is slow, and only matters when the answer is not plainly the key.
    own = [] if isinstance(answer, int) and answer == 2 else own_worst_depth(student)
    assert_choice(answer, 2, also=own, why=why, explanation=explanation)


@question("least_bias", hint="Averaged over many training sets, does a forest differ from one of its members?")
def test_least_bias(student):
    """Which has the least bias, and why?"""
    why = {
        "b": "The forest has the lower error, but error is more than bias. Which part does averaging reduce?",
        "c": "Averaging can divide variance by the number of trees, at best. It does no such thing to bias.",
    }
    assert_choice(student.least_bias, "a", why=why)
    why = {
        "a": "Validation error includes variance, so it can't rank the biases.",
        "c": "The members are all grown alike, so they share one bias. It is their chance errors that cancel.",
        "d": "Bias is measured at new points, where even a tree with no training error can be off on average.",
    }
    explanation = "A forest has the bias of one member, which is usually a little above an unrestricted tree's."
    assert_choice(student.least_bias_reason, "b", why=why, explanation=explanation)


@question("overfitting", hint="Overfitting is when a closer fit to the training rows makes new predictions worse.")
def test_overfitting(student):
    """Which overfits least?"""
    why = {
        "a": "A training error of zero means that the tree has fitted the noise too.",
        "b": "A validation error that climbs with depth is the mark of overfitting. Whose climbs?",
        "d": "Training error alone can't show overfitting: a poor model has a high one too.",
        "e": "Both have a gap, but a gap does no harm in itself. Only one model gets worse on new days.",
    }
    explanation = "Past depth 4 the tree's validation error climbs, while the forest's falls a little and stays there."
    assert_choice(student.overfitting, "c", why=why, explanation=explanation)


@question("concrete", hint="Use dozens of deep trees, and train on the arguments, not on globals.")
def test_held_out_rmse(student):
    """RMSE on mixes that the model has never seen."""
    train = pd.read_csv("data/concrete.csv").iloc[:, :9].to_numpy(float)
    held_out = pd.read_csv(Path(__file__).with_name("held_out_concrete.csv")).to_numpy(float)
    regression_target(
        student.train_concrete,
        train=(train[:, :8], train[:, 8]),
        held_out=(held_out[:, :8], held_out[:, 8]),
        # Over 12 seeds, forests of 50 or 100 trees score 4.9 to 5.4, and 4.4 to 5.2 with water ratios. Over 30 seeds,
        # one full tree scores 6.0 to 6.7, and 5.9 to 6.3 with the ratios. A forest of depth 5 scores 7.2 to 7.7.
        tiers={8.0: 0.3, 7.0: 0.6, 5.7: 1.0},
        claimed=getattr(student, "claimed_error", None),
    )


@pytest.mark.parametrize(
    ("reach", "hint"),
    [
        pytest.param(
            5,
            "Divide each offset by the depth at the pixel itself, and round to the nearest pixel.",
            marks=question("depth_features", title="Offsets shrink with the pixel's depth."),
        ),
        pytest.param(
            40,
            "Test all four edges. In NumPy a negative index wraps round instead of failing.",
            marks=question("depth_features", title="Probes outside the image read the background."),
        ),
    ],
)
def test_depth_features(student, reference, rng, reach, hint):
    image = rng.uniform(1.5, 4, size=(14, 17))
    arguments = image, rng.integers(5, 10, size=(8, 2)), rng.uniform(-reach, reach, size=(6, 2, 2))
    assert_close(student.depth_features(*arguments), reference.depth_features(*arguments), hint=hint)


@question("body_parts", hint="Use the same offsets in `fit` and `predict`, and learn the parts from the argument.")
def test_body_parts(student, reference, rng):
    """The mean share of each part that is named rightly, on new people, reaches 75%."""
    images, parts = reference.make_people(24, int(rng.integers(2**32)))
    parts = np.array([0, *rng.permutation(5) + 1])[parts]
    classifier = student.PartClassifier()
    classifier.fit(images[:16], parts[:16])
    named = as_array([classifier.predict(image) for image in images[16:]], (8, 48, 48), name="The predictions")
    shares = [np.mean(named[parts[16:] == part] == part) for part in range(1, 6)]
    assert_between(np.mean(shares), 0.75, name="The mean share")


@question("joints", hint="A vote's support adds up its neighbours' weights, each faded by its distance.")
def test_find_joint(student, reference, rng):
    """The joint is the vote with the most support, for any weights and bandwidth."""
    for bandwidth in (1.0, 2.0, 3.0, 5.0, 8.0):
        arguments = rng.uniform(0, 30, size=(60, 2)), rng.exponential(size=60), bandwidth
        assert_close(student.find_joint(*arguments), reference.find_joint(*arguments))
