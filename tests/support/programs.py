"""Made-up answers to one assignment, written independently or copied and disguised."""

import ast
import re

HANDOUT = [
    "import numpy as np\nimport matplotlib.pyplot as plt\nfrom autograder import check",
    "table = np.loadtxt('data/weather.csv', delimiter=',', skiprows=1)\nX, y = table[:, :1], table[:, 1]\n"
    "order = np.random.default_rng(0).permutation(len(y))\ntrain, val = order[:900], order[900:]",
]

# <a|b> is a choice that each student makes, and $x a name that each student picks.
FORMS = {
    "features(x, degree)": [
        "return np.vander(<x|np.asarray(x)|x.ravel()>, <degree + 1|1 + degree>, increasing=True)",
        "$a = [x ** $i for $i in range(<degree + 1|0, degree + 1>)]\n"
        "return <np.column_stack($a)|np.array($a).T|np.stack($a, axis=1)>",
        "$a = np.<ones|zeros|empty>((<len(x)|x.shape[0]|x.size>, degree + 1))\nfor $i in range(degree + 1):\n"
        "    $a[:, $i] = <x ** $i|np.power(x, $i)>\nreturn $a",
    ],
    "least_squares(X, y)": [
        "return <np.linalg.solve(X.T @ X, X.T @ y)|np.linalg.inv(X.T @ X) @ X.T @ y|np.linalg.pinv(X) @ y>",
        "$a = <X.T @ X|np.dot(X.T, X)|X.T.dot(X)>\n$b = <X.T @ y|np.dot(X.T, y)|X.T.dot(y)>\n"
        "return <np.linalg.solve($a, $b)|np.linalg.inv($a) @ $b>",
    ],
    "weights(X, query, tau)": [
        "$a = <((X - query) ** 2).sum(axis=1)|np.sum((X - query) ** 2, axis=1)|np.linalg.norm(X - query, axis=1) ** 2>"
        "\nreturn np.exp(<-$a / (2 * tau ** 2)|-0.5 * $a / tau ** 2|-$a / (2 * tau * tau)>)",
        "$a = []\nfor $i in X:\n    $b = <$i - query|query - $i>\n"
        "    $a.append(np.exp(-<$b @ $b|np.dot($b, $b)|sum($b ** 2)> / <(2 * tau ** 2)|2 / tau ** 2>))\n"
        "return np.<array|asarray>($a)",
    ],
    "predict(X, y, query, tau)": [
        "$a = weights(X, query, tau)\n$b = <np.c_[np.ones(len(X)), X]|np.hstack([np.ones((len(X), 1)), X])|"
        "np.insert(X, 0, 1, axis=1)>\n$c = <$b.T * $a|$b.T @ np.diag($a)|($b * $a[:, None]).T>\n"
        "$d = np.linalg.<solve($c @ $b, $c @ y)|pinv($c @ $b) @ $c @ y>\n"
        "return <$d[0] + query @ $d[1:]|np.r_[1, query] @ $d|float(np.append(1, query).dot($d))>",
        "$b = np.column_stack(<[np.ones(len(y)), X - query]|(np.ones_like(y), X - query)>)\n"
        "$a = <np.sqrt(weights(X, query, tau))|weights(X, query, tau) ** 0.5>\n"
        "return least_squares($b * <$a[:, None]|$a.reshape(-1, 1)>, <y * $a|$a * y>)[0]",
    ],
    "rmse(y, guess)": [
        "return <np.sqrt(np.mean((y - guess) ** 2))|((y - guess) ** 2).mean() ** 0.5>",
        "$a = <y - guess|guess - y>\nreturn np.sqrt(<$a @ $a|np.sum($a ** 2)|($a * $a).sum()> / <len(y)|y.size>)",
    ],
    "choose_tau(taus)": [
        "$a = []\nfor $i in taus:\n    $b = <np.array([|np.asarray([>predict(X[train], y[train], $c, $i) for $c in "
        "X[val]])\n    $a.append(rmse(y[val], $b))\nreturn taus[<np.argmin($a)|$a.index(min($a))|int(np.argmin($a))>]",
        "$a = None\n$b = <np.inf|float('inf')|1e9>\nfor $i in taus:\n"
        "    $d = rmse(y[val], [predict(X[train], y[train], $c, $i) for $c in X[val]])\n"
        "    if <$b != min($b, $d)|$b - $d == abs($b - $d)>:\n        <$a, $b = $i, $d|$b, $a = $d, $i>\nreturn $a",
    ],
    "draw(taus, errors)": [
        "plt.figure(<|figsize=(6, 4)|figsize=(8, 5)>)\nplt.<plot|semilogx>(taus, errors<|, 'o-'|, marker='o'>)\n"
        "plt.xlabel('tau')\nplt.ylabel('RMSE')\nplt.<show()|grid(True)|tight_layout()>",
        "$a, $b = plt.subplots(<|figsize=(7, 4)>)\n$b.plot(taus, errors<|, '.-'|, label='validation'>)\n"
        "$b.set(xlabel='tau', ylabel='RMSE'<|, xscale='log'>)\nreturn <$a|$b>",
    ],
}
NAMES = ["out", "result", "acc", "tmp", "vals", "A", "B", "d", "k", "item", "mat", "vec", "res", "w", "theta", "z"]


def honest(rng):
    """Code cells by a student who works alone. Common ways of writing a thing are chosen more often."""
    cells = []
    for signature, forms in FORMS.items():
        body = re.sub(r"<([^<>]*)>", lambda choice: _pick(rng, choice[1].split("|")), _pick(rng, forms))
        for slot, name in zip("abcdi", rng.sample(NAMES, 5), strict=True):
            body = body.replace(f"${slot}", name)
        cells.append(f"def {signature}:\n" + "\n".join(f"    {line}" for line in body.splitlines()))
    return cells


def _pick(rng, options):
    return rng.choices(options, [1 / (rank + 1) for rank in range(len(options))])[0]


def disguised(rng, cells):
    """The same code with new names, layout and comments, and with its cells and first statements reordered."""
    copies = []
    for cell in cells:
        function = ast.parse(cell).body[0]
        names = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
        own = {node.id for node in names if isinstance(node.ctx, ast.Store)} | {arg.arg for arg in function.args.args}
        renamed = {name: f"my_{index}_{rng.randrange(99)}" for index, name in enumerate(sorted(own))}
        for node in names:
            node.id = renamed.get(node.id, node.id)
        for arg in function.args.args:
            arg.arg = renamed[arg.arg]
        if len(function.body) > 2 and _independent(*function.body[:2]):
            function.body[:2] = function.body[1::-1]
        function.body.insert(0, ast.parse('"""All my own work."""').body[0])
        lines = ast.unparse(function).splitlines()
        copies.append("\n".join(f"{line}  # step {rng.randrange(9)}" if rng.random() < 0.4 else line for line in lines))
    rng.shuffle(copies)
    return copies


def _independent(first, second):
    if not (isinstance(first, ast.Assign) and isinstance(second, ast.Assign)):
        return False
    return ast.unparse(first.targets[0]) not in {node.id for node in ast.walk(second) if isinstance(node, ast.Name)}
