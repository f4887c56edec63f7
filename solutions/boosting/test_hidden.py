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
    assert_unchanged,
    classification_target,
    draw,
)

question = pytest.mark.question

READY_MADE = ["sklearn.ensemble.AdaBoostClassifier", "sklearn.ensemble.GradientBoostingClassifier"]


def signs(rng, n):
    return rng.choice([-1, 1], size=n)


@question("probability", hint="Add up the positive rows' weights, and divide by the total weight, whatever that is.")
def test_weighted_probability(student, reference, rng):
    """Weights of any total, with both labels or only one."""
    for y in (signs(rng, 30), np.full(4, -1), np.full(3, 1)):
        w = rng.exponential(2, size=len(y))
        assert_close(student.weighted_probability(y, w), reference.weighted_probability(y, w), atol=1e-6)


def assert_best_stump(student, reference, X, y, w):
    """Judges a stump by its weighted error, so that ties may go either way."""
    stump = assert_from_scratch(student.best_stump, X, y, w, forbid=["sklearn.tree"])
    feature, threshold, sign = as_array(stump, (3,), name="The stump")
    assert_that(feature in range(X.shape[1]) and sign in (1, -1), "A stump is a column's index, a threshold and ±1.")
    error, least = (
        w[np.where(X[:, int(j)] > t, s, -s) != y].sum()
        for j, t, s in ((feature, threshold, sign), reference.best_stump(X, y, w))
    )
    assert_that(error <= least + 1e-6 * w.sum(), "Another stump has a smaller weighted error.")


@question("stump", hint="Try every feature, and both signs at each threshold.")
def test_stump_with_equal_weights(student, reference, rng):
    """The best stump on any feature, facing either way."""
    for feature, sign in enumerate([1, -1, -1]):
        X = rng.normal(size=(40, 3))
        y = np.where(X[:, feature] + rng.normal(0, 0.5, 40) > 0, sign, -sign)
        assert_best_stump(student, reference, X, y, np.full(40, 1 / 40))


@question("stump", weight=2, hint="A mistake costs its row's weight, not 1.")
def test_stump_with_uneven_weights(student, reference, rng):
    """The best stump when a few rows carry most of the weight."""
    for _ in range(4):
        assert_best_stump(student, reference, rng.normal(size=(40, 3)), signs(rng, 40), rng.dirichlet(np.full(40, 0.3)))


@question("stump", hint="No threshold can come between equal values.")
def test_stump_with_repeated_values(student, reference, rng):
    """The best stump when values repeat, and one column is constant."""
    for _ in range(4):
        X = np.column_stack([np.ones(40), rng.integers(0, 4, size=(40, 2))])
        assert_best_stump(student, reference, X, np.repeat([1, -1], 20), rng.dirichlet(np.ones(40)))


@question("three_learners", weight=2, hint="Each half of the weight is shared among a different number of rows.")
def test_second_weights(student, reference, rng):
    """The second learner's weights make the first no better than chance."""
    y = signs(rng, 23)
    h1 = np.where(rng.permutation(23) < 6, -y, y)
    assert_close(student.second_weights(y, h1), reference.second_weights(y, h1))


@question("three_learners", hint="Rows where the first two agree get no weight. The rest add up to 1.")
def test_third_weights(student, reference, rng):
    """The third learner sees only the disagreements."""
    h1, h2 = signs(rng, (2, 40))
    assert_close(student.third_weights(h1, h2), reference.third_weights(h1, h2))


@question("three_learners", hint="The result is a label, +1 or −1, and not a count.")
def test_majority(student, reference, rng):
    """Two votes out of three win."""
    votes = signs(rng, (3, 50))
    assert_close(student.majority(*votes), reference.majority(*votes))


@question("vote_error", hint="List the ways in which at least two of three voters can be wrong.")
def test_vote_error(student):
    """The error of the vote."""
    why = {
        0.008: "That is the chance that all three are wrong. Two are enough to lose the vote.",
        0.04: "That is the chance that one given pair is wrong, but any pair will do.",
        0.096: "That is the chance that exactly two are wrong. The vote is also lost when all three are.",
        0.12: "Adding up the three pairs counts the case where all are wrong three times.",
        0.896: "That is the chance that the vote is right.",
    }
    explanation = "Exactly two wrong, or all three: 3ε²(1 − ε) + ε³. Repeating the trick drives the error towards 0."
    assert_number(student.vote_error, 0.104, within=0.001, why=why, explanation=explanation)


@question("score", hint="The score is half of the natural logarithm of the odds.")
def test_scores(student, reference, rng):
    """Scores for ordinary probabilities."""
    p = rng.uniform(0.02, 0.98, size=12)
    assert_close(student.half_log_odds(p), reference.half_log_odds(p))


@question("score", hint="Clip at both ends, and use the `eps` that is passed in.")
def test_scores_of_pure_leaves(student, reference):
    """Pure and nearly pure leaves get finite scores."""
    p = np.array([0.0, 0.01, 0.3, 0.99, 1.0])
    assert_close(student.half_log_odds(p, 0.05), reference.half_log_odds(p, 0.05))


@question("reweight", weight=3, hint="Multiply the old weights, so that wrong rows gain, and then divide by the sum.")
def test_reweight(student, reference, rng):
    """New weights from uneven old ones."""
    arguments = rng.dirichlet(np.ones(15)), signs(rng, 15), rng.normal(size=15)
    assert_close(student.reweight(*arguments), reference.reweight(*arguments))


@question("reweight", hint="`w *= ...` changes the caller's array. Make a new one.")
def test_reweight_leaves_its_arguments(student, rng):
    """The new weights are a new array, and the arguments are left unchanged."""
    arguments = rng.dirichlet(np.ones(15)), signs(rng, 15), rng.normal(size=15)
    moved = not np.allclose(as_array(student.reweight(*arguments), (15,)), arguments[0])
    assert_that(moved, "The weights didn't change.")
    assert_unchanged(student.reweight, *arguments)


@question("after_reweighting", hint="Give the positives a weight of 0.8 and the negatives 0.2, and apply the update.")
def test_after_reweighting(student):
    """A leaf after reweighting."""
    why = {
        0.2: "That is what a score without the ½ would give: it overshoots.",
        0.8: "The positives and the negatives are multiplied by different factors, so the share moves.",
        0.4: "That is the positives' new weight. Divide it by the leaf's new total.",
        0.94: "The rows that the leaf gets right lose weight; they don't gain it.",
    }
    explanation = "e^f = 2, so 0.8 halves and 0.2 doubles. The same split is now useless, as in Schapire's second step."
    assert_number(student.after_reweighting, 0.5, within=0.01, why=why, explanation=explanation)


def boosters(student, reference, rounds, max_depth):
    """Both boosters, fitted to rows on which no two splits tie, and some new rows."""
    rng = np.random.default_rng(1990)
    X = rng.normal(size=(340, 3))
    y = np.where(X[:, 0] ** 2 + X[:, 1] + X[:, 0] * X[:, 2] + rng.normal(0, 2, 340) > 1, 1, -1)
    booster = student.RealAdaBoost(rounds, max_depth)
    assert_from_scratch(booster.fit, X[:300], y[:300], forbid=READY_MADE)
    return booster, reference.RealAdaBoost(rounds, max_depth).fit(X[:300], y[:300]), X[300:]


@question("adaboost", hint="The first tree sees equal weights. Its scores come from column 1 of predict_proba.")
def test_first_round(student, reference):
    """One round gives one tree's scores, at the depth asked for."""
    booster, right, Z = boosters(student, reference, 1, 2)
    assert_close(booster.staged_scores(Z), right.staged_scores(Z))


@question("adaboost", weight=2, hint="Fit to the current weights, reweight by that tree alone, and add scores up.")
def test_later_rounds(student, reference):
    """The total scores after each of several rounds."""
    booster, right, Z = boosters(student, reference, 7, 1)
    assert_close(booster.staged_scores(Z), right.staged_scores(Z), atol=1e-4)


@question("adaboost", hint="Predict the sign of the total score after the last round.")
def test_predictions(student, reference):
    """Predictions are labels, from all the rounds."""
    booster, right, Z = boosters(student, reference, 5, 1)
    assert_close(booster.predict(Z), right.predict(Z))


@question("staged_errors", weight=2, hint="The scores are already totals. Compare each round's signs with y.")
def test_staged_errors(student, reference, rng):
    """The error after each round."""
    arguments = rng.normal(size=(6, 25)), signs(rng, 25)
    assert_close(student.staged_errors(*arguments), reference.staged_errors(*arguments))


@question("staged_errors", hint="np.sign(0) is 0, which is neither label.")
def test_a_score_of_zero(student):
    """A score of exactly 0 counts as +1."""
    scores = np.array([[0.0, 0.0, 0.0, 0.0, 0.0], [0.0, -1.0, -2.0, 3.0, 0.0]])
    assert_close(student.staged_errors(scores, np.array([1, 1, 1, 1, -1])), [0.2, 0.6])


@question("rounds_plot", hint="Draw the arguments, against rounds that start at 1.")
def test_rounds_plot(student, rng):
    """The plot shows the curves that it is given, with labels and a legend."""
    train, validation = rng.uniform(0, 0.5, size=(2, 9))
    plot = draw(student.plot_rounds, train, validation)
    label = assert_plotted(plot, np.arange(1, 10), train, what="the training error").label.lower()
    assert_plotted(plot, np.arange(1, 10), validation, what="the validation error")
    assert_that("train" in label or "val" not in label, "The curves' labels are swapped.", observed="swapped")
    assert_labelled(plot, legend=2)


@question("what_falls", hint="Look at round 1. What kind of error shows even on the training rows?")
def test_what_falls(student):
    """What does boosting reduce, and what shows it?"""
    why = {
        "a": "That is what a forest does for deep trees. A stump is far too simple to have fitted its sample's quirks.",
        "b": "No model can remove noise, and the sphere's labels have none.",
    }
    assert_choice(student.what_falls, "c", why=why)
    why = {
        "b": "A widening gap is variance being added, which is the price and not the gain.",
        "c": "One validation error against another can't tell bias from variance. You need a training error too.",
        "d": "It is smoother because it is measured on five times as many rows.",
    }
    explanation = "High and nearly equal errors mean bias. Each round adds a step, until the sum can follow the sphere."
    assert_choice(student.what_falls_reason, "a", why=why, explanation=explanation)


@question("stumps_suffice", hint="Collect the stumps on each feature. What form does the total score have?")
def test_stumps_suffice(student):
    """What can boosted stumps learn?"""
    why = {
        "a": "In (a), whether a larger x₁ helps depends on x₂, and no sum of one-feature scores can express that.",
        "d": "In (d), the best x₁ depends on x₂. A sum of one-feature scores ranks x₁ in one way for every x₂.",
    }
    explanation = "Stumps add up to g₁(x₁) + g₂(x₂), for any curves g. An interaction needs trees of depth 2 or more."
    assert_choice(student.stumps_suffice, {"b", "c", "e"}, why=why, explanation=explanation)


def own_best_rounds(student):
    """The best option on the student's own curve, in a list that is empty if their code can't draw it."""
    options = np.array([1, 5, 50, 300])
    try:
        Z, labels = student.noisy_validation
        scores = student.RealAdaBoost(300).fit(*student.noisy_train).staged_scores(Z)
        return [options[as_array(student.staged_errors(scores, labels), (300,))[options - 1].argmin()]]
    except Exception:
        return []


@question("best_rounds", hint="Which curve was measured on rows that boosting had not seen?")
def test_best_rounds(student):
    """When to stop on noisy data."""
    why = {
        1: "One stump can use only one of the two features that matter.",
        50: "The training error is lower here, but the validation error has already turned upwards.",
        300: "A training error below the share of flipped labels means that the flips have been memorised.",
    }
    explanation = "A few stumps capture the two real features. Later ones mostly fit flipped labels with useless ones."
    answer = student.best_rounds
    # Boosting for 300 rounds is slow, and only matters when the answer is not plainly the key.
    own = [] if isinstance(answer, int) and answer == 5 else own_best_rounds(student)
    assert_choice(answer, 5, also=own, why=why, explanation=explanation)


@question("why_overfit", hint="After a few rounds, which rows carry most of the weight?")
def test_why_overfit(student):
    """Why boosting overfits and the forest doesn't."""
    why = {
        "a": "It is the other way round: a stump has two leaves, and a forest's tree has as many as it likes.",
        "c": "Each split is offered a random few features, often all useless, so the trees split on them a great deal.",
        "d": "A forest of full-depth trees fits every training label too, flipped or not.",
    }
    explanation = (
        "The weight piles up on the flipped rows, and among 38 useless features some split always seems to help them. "
        "A forest's trees fit the noise too, but each in its own way, so more trees only steady the average."
    )
    assert_choice(student.why_overfit, "b", why=why, explanation=explanation)


def rival_predictions(student, names, X, y, Z):
    rivals = student.make_rivals()
    assert_that(all(name in rivals for name in names), "One of the six keys is missing.")
    return {name: as_array(rivals[name].fit(X, y).predict(Z), (len(Z),)) for name in names}


@question("rivals", hint="Distances, kernels and penalties all depend on the features' units.")
def test_rivals_ignore_units(student, rng):
    """The rivals still learn when the telling feature is in small units."""
    X = rng.normal(size=(400, 2)) * [0.01, 50]
    y = np.where(X[:, 0] > 0, 1, -1)
    names = ["naive Bayes", "logistic", "neighbours", "SVM", "tree"]
    misled = [
        name
        for name, predicted in rival_predictions(student, names, X[:200], y[:200], X[200:]).items()
        if np.mean(predicted == y[200:]) < 0.8
    ]
    assert_that(not misled, f"The features' units mislead: {', '.join(misled)}.", observed=misled)


@question("rivals", hint="Each key needs its own kind of model. Of the six, only logistic regression is linear.")
def test_rivals_differ(student, rng):
    """The six rivals are different models, and all but the linear one can learn a circle."""
    X = rng.normal(size=(2200, 2))
    y = np.where((X**2).sum(axis=1) + rng.normal(0, 0.3, 2200) > 1.39, 1, -1)
    names = ["naive Bayes", "logistic", "neighbours", "SVM", "tree", "forest"]
    predictions = rival_predictions(student, names, X[:200], y[:200], X[200:])
    learnt = [name for name in names if np.mean(predictions[name] == y[200:]) > 0.74]
    assert_that(set(names) - set(learnt) == {"logistic"}, "A rival doesn't behave like its name.", observed=learnt)
    assert_that(len(np.unique(list(predictions.values()), axis=0)) == 6, "Two rivals are the same.", observed="same")


@question("normalise", hint="Each problem, a row, has its own baseline and its own best model. Don't clip at 0.")
def test_normalised_scores(student, reference, rng):
    """Several models on several problems, with one below the baseline."""
    for shape in ((4, 4), (3, 7)):
        accuracies, baselines = rng.uniform(0.7, 0.99, size=shape), rng.uniform(0.5, 0.65, size=shape[0])
        accuracies[1, 2] = 0.4
        expected = reference.normalised_scores(accuracies, baselines)
        assert_close(student.normalised_scores(accuracies, baselines), expected)


@question(
    "puzzle", hint="Does this rule need trees deeper than stumps? Give them enough rounds, and use the arguments."
)
def test_held_out_error(student, reference):
    """Error on new rows of a secret puzzle."""
    train, held_out = reference.make_puzzle(736_204_519)
    classification_target(
        student.train_puzzle,
        train=train,
        held_out=held_out,
        # 100 to 400 boosted stumps score 5.9% to 6.3%, and 20 score 15%. Boosted trees of depth 2 score 8.7%, and of
        # depth 3 10.6%. An SVM scores 10.8%, discrete AdaBoost 11.2%, a forest 12.4%, and one tree 24%.
        tiers={0.17: 0.3, 0.11: 0.6, 0.08: 1.0},
        claimed=getattr(student, "claimed_error", None),
    )


@question("cascade", hint="Only the positive rows count, and the threshold is one of their scores: don't interpolate.")
def test_stage_threshold(student, reference, rng):
    """The highest threshold that keeps enough of the positives."""
    y = rng.permutation(np.repeat([1, -1], [32, 50]))
    scores = rng.normal(size=82) + y
    for recall in (0.9, 0.75, 1.0, 0.01):
        assert_close(student.stage_threshold(scores, y, recall), reference.stage_threshold(scores, y, recall))


@question("cascade", hint="Keep the row numbers of the survivors, and narrow them down at each stage.")
def test_cascade_rejects_early(student, rng):
    """The labels are right, and each stage sees only the survivors."""
    X, seen = rng.integers(0, 6, size=(60, 3)).astype(float), [[], [], []]

    def stage(k):
        def score(rows):
            seen[k].append(len(rows))
            return np.asarray(rows)[:, k]

        return score

    stages, thresholds = [stage(k) for k in range(3)], [2.0, 1.0, 3.0]
    alive = np.cumprod(thresholds <= X, axis=1)
    assert_close(student.cascade_predict(stages, thresholds, X), 2 * alive[:, -1] - 1)
    thrifty = [sum(sizes) for sizes in seen] == [60, *alive.sum(axis=0)[:2]]
    assert_that(thrifty, "A stage was given rows that had already been rejected.", observed="wasteful")
    seen[1].clear()
    assert_close(student.cascade_predict(stages, [9.0, 0.0, 0.0], X), np.full(60, -1))
    assert_that(not seen[1], "A stage was called when no rows were left.", observed="empty")
