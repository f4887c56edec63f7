"""A made-up term of nine assignments, and its final grades worked out with pandas alone."""

import random
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

ZONE, SLIP_DAYS, DROPPED, PENALTY, MOST_PENALTY, GRACE = "America/Chicago", 3, 2, 0.1, 0.3, 10
# By name, they sort in another order than by due date.
NAMES = ["penguins", "loess", "linear", "logistic", "trees", "forests", "boosting", "mlp", "torch"]
GIVEN = ["Ada", "Bo", "Chloé", "Dev", "Emre", "Fatima", "Hana", "Ivan", "José", "Lena", "Min", "Noor", "Priya", "Sam"]
FAMILY = ["Adeyemi", "Berg", "Chen", "Diaz", "Gupta", "Haddad", "Ito", "Kim", "Lee", "Müller", "Novak", "O'Neil"]


def make_term(room, students, seed=0):
    """Grades it all in the room. Returns a row for each student and assignment."""
    rng = random.Random(seed)
    logins = [f"u{number}" for number in range(students)]
    extra_days = {login: rng.randint(1, 3) for login in logins[::9]}
    weights = {name: rng.choice([1, 1, 2, 3.5]) for name in NAMES}
    settings = f'title = "A made-up term"\ntimezone = "{ZONE}"\nroster = "roster.csv"\n'
    settings += f"slip_days = {SLIP_DAYS}\ndrop_lowest = {DROPPED}\n"
    settings += "".join(f"[assignments.{name}]\nweight = {weight}\n" for name, weight in weights.items())
    settings += "".join(f"[students.{login}]\nextra_days = {days}\n" for login, days in extra_days.items())
    lines = [f"{rng.choice(GIVEN)} {rng.choice(FAMILY)},{login},{9000 + n}\n" for n, login in enumerate(logins)]
    room.write({"course.toml": settings, "roster.csv": "name,login,id\n" + "".join(lines)})
    skill = {login: (rng.betavariate(8, 1.5), rng.choice([0] * 9 + [0.07])) for login in logins}
    rows = []
    for week, name in rng.sample(list(enumerate(NAMES)), len(NAMES)):
        due, points = datetime(2021, 2, 5, 23, 59) + timedelta(weeks=week), rng.choice([20, 50, 100])
        rules = f"penalty_per_day = {PENALTY}\nmax_penalty = {MOST_PENALTY}\ngrace_minutes = {GRACE}"
        room.assignment(name, due.isoformat(), points, rules)
        files = {}
        for login, (level, decline) in skill.items():
            score = time = None
            if rng.random() > 0.02 + decline * week / 2:
                score = round(points * min(1.05, max(0, rng.gauss(level - decline * week, 0.08))), 1)
                time = due + timedelta(hours=rng.choice([-30] * 14 + [0.1, 5, 24, 47.5, 130]))
                files |= {f"{login}/{name}/a.ipynb": score, f"{login}/{name}/timestamp.txt": str(time)}
            rows.append((login, due, points, weights[name], extra_days.get(login, 0), score, time))
        room.grade(files, under=f"{name}/submitted", name=name)
    return pd.DataFrame(rows, columns=["login", "due", "points", "weight", "extra_days", "score", "time"])


def expected_finals(work):
    work = work.sort_values("due")
    due = (work.due + pd.to_timedelta(work.extra_days, "D")).dt.tz_localize(ZONE) + pd.Timedelta(minutes=GRACE)
    late = np.ceil((work.time.dt.tz_localize(ZONE) - due) / pd.Timedelta(hours=24)).clip(lower=0).fillna(0)
    spent_so_far = late.groupby(work.login).cumsum().clip(upper=SLIP_DAYS)
    work["slip_days"] = spent_so_far - spent_so_far.groupby(work.login).shift(fill_value=0)
    penalty = ((late - work.slip_days) * PENALTY).clip(upper=MOST_PENALTY)
    work["percent"] = (100 * work.score.fillna(0) * (1 - penalty) / work.points).round(6)
    ranked = work.sort_values(["percent", "weight"], ascending=[True, False])
    kept = ranked[ranked.groupby("login").cumcount() >= DROPPED]
    final = (kept.percent * kept.weight).groupby(kept.login).sum() / kept.groupby("login").weight.sum()
    return pd.DataFrame({"final": final, "slip_days_used": work.groupby("login").slip_days.sum().astype(int)})
