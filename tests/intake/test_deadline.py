from datetime import UTC, datetime, timedelta

import pytest
from pydantic import ValidationError

from autograder.course.deadline import Deadline

DUE = datetime(2027, 3, 15, 4, 59, tzinfo=UTC)
RULE = Deadline(due="2027-03-14T23:59:00-05:00", grace_minutes=10, penalty_per_day=0.1, max_penalty=0.3)


@pytest.mark.parametrize(
    ("minutes", "lost"), [(-5000, 0), (0, 0), (10, 0), (10.01, 0.1), (1450, 0.1), (1451, 0.2), (99_999, 0.3)]
)
def test_each_day_begun_after_the_grace_costs_up_to_the_cap(minutes, lost):
    assert RULE.penalty(DUE + timedelta(minutes=minutes)) == lost


def test_an_extension_moves_the_deadline_but_never_forward():
    day = timedelta(days=1)
    assert RULE.penalty(DUE + 3 * day, extension=DUE + 2 * day) == 0.1
    assert RULE.penalty(DUE, extension=DUE - 2 * day) == 0


def test_an_unknown_time_costs_nothing():
    assert RULE.penalty(None) == 0


@pytest.mark.parametrize("keys", [{"due": "2027-03-14T23:59:00"}, {"penalty_per_day": 10}, {"grace_minutes": -1}])
def test_a_time_without_a_zone_or_a_percentage_is_refused(keys):
    with pytest.raises(ValidationError):
        Deadline(**{"due": DUE} | keys)
