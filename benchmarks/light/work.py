"""The assignment's questions, and each made-up student's answers."""

import random
from dataclasses import dataclass

SETUP = """\
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

table = pd.read_csv("data/concrete.csv")
X = table[["cement", "water", "age"]].to_numpy(dtype=float)
y = table["compressive_strength"].to_numpy()"""

PLOT = """\
plt.scatter(table["cement"], y, s=8)
plt.xlabel("Cement")
plt.ylabel("Strength")
plt.show()"""


@dataclass(frozen=True)
class Question:
    id: str
    points: int
    start: str  # how its answer cell begins
    right: tuple[str, ...]
    wrong: str
    # Each test is the two sides of np.allclose. Names in braces are the student's.
    public: tuple[str, str]
    hidden: tuple[str, str]

    def answer(self, expression: str, mark: str = "") -> str:
        return f"{self.start}{expression}{mark}"


QUESTIONS = (
    Question(
        "means",
        2,
        "mean_by_age = ",
        (
            'table.groupby("age")["compressive_strength"].mean()',
            'table["compressive_strength"].groupby(table["age"]).agg("mean")',
        ),
        'table.groupby("age")["compressive_strength"].median()',
        ("len({mean_by_age})", "14"),
        ("{mean_by_age}[28]", "MEAN_AT_28"),
    ),
    Question(
        "scale",
        3,
        "def standardise(A):\n    return ",
        ("(A - A.mean(axis=0)) / A.std(axis=0)", "(A - np.mean(A, 0)) / np.sqrt(np.var(A, 0))"),
        "(A - A.mean()) / A.std()",
        ("{standardise}(np.array([[1.0], [3.0]]))", "[[-1.0], [1.0]]"),
        ("{standardise}(np.array([[1.0, 10.0], [3.0, 30.0]]))", "[[-1.0, -1.0], [1.0, 1.0]]"),
    ),
    Question(
        "fit",
        3,
        "model = ",
        ("LinearRegression().fit(X, y)", "LinearRegression(fit_intercept=True).fit(X.copy(), y)"),
        "LinearRegression(fit_intercept=False).fit(X, y)",
        ("len({model}.coef_)", "3"),
        ("{model}.predict(np.array([[300.0, 180.0, 28.0]]))", "PREDICTION"),
    ),
    Question(
        "error",
        2,
        "def rmse(actual, predicted):\n    return ",
        ("np.sqrt(np.mean((actual - predicted) ** 2))", "np.linalg.norm(actual - predicted) / len(actual) ** 0.5"),
        "np.mean(np.abs(actual - predicted))",
        ("{rmse}(np.zeros(2), np.ones(2))", "1.0"),
        ("{rmse}(np.zeros(2), np.array([1.0, 7.0]))", "5.0"),
    ),
)


def student_work(number: int) -> tuple[dict[str, str], dict[str, float]]:
    """Each answer cell by how it starts, and the score that it deserves. No two students share a cell's text."""
    chance = random.Random(number)
    answers, scores = {}, {}
    for question in QUESTIONS:
        is_right = chance.random() < 0.8
        source = question.answer(chance.choice(question.right) if is_right else question.wrong)
        answers[question.start.split("\n")[0]] = f"{source}\n\nattempts_{question.id} = {number}"
        scores[question.id] = float(question.points * is_right)
    return answers, scores
