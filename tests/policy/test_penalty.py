from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from treebook_grader.policy.lateness import days_begun, share_lost, slip_days_spent
from treebook_grader.results import ExerciseResult, Grade, Lateness, LessonResult, Receipt, Student

BERLIN = ZoneInfo("Europe/Berlin")
zones = st.sampled_from([UTC, BERLIN, ZoneInfo("America/Los_Angeles"), ZoneInfo("Asia/Kathmandu")])
moments = st.datetimes(datetime(2030, 3, 1), datetime(2030, 4, 9), timezones=zones, allow_imaginary=False)
days = st.integers(0, 20)


@given(moments, moments, zones)
def test_only_late_work_has_days_and_its_zone_does_not_matter(due, handed_in, zone):
    assert (days_begun(due, handed_in) > 0) == (handed_in.timestamp() > due.timestamp())
    assert days_begun(due, handed_in.astimezone(zone)) == days_begun(due, handed_in)


@given(moments, st.integers(0, 20), st.integers(1, 86400), st.integers(0, 60))
def test_each_day_begun_counts(due, whole, seconds, minutes):
    due, grace = due.astimezone(UTC), timedelta(minutes=minutes)
    assert days_begun(due, due + grace + timedelta(whole, seconds), grace) == whole + 1


def test_the_day_on_which_the_clocks_go_back_is_one_day():
    due = datetime(2030, 10, 26, 23, 59, tzinfo=BERLIN)
    assert days_begun(due, datetime(2030, 10, 27, 23, 30, tzinfo=BERLIN)) == 1


@given(st.lists(days, max_size=8), days)
def test_slip_days_are_spent_first_and_never_overspent(term, allowance):
    spent = [slip_days_spent(late, allowance, term[:at]) for at, late in enumerate(term)]
    assert sum(spent) == min(allowance, sum(term))
    assert all(0 <= free <= late for free, late in zip(spent, term, strict=True))


@given(days, days, st.lists(days, max_size=3))
def test_an_unknown_week_is_asked_about_exactly_when_it_could_matter(late, allowance, known):
    possible = {slip_days_spent(late, allowance, [*known, unknown]) for unknown in range(21)}
    assert slip_days_spent(late, allowance, [*known, "unknown"]) == (
        possible.pop() if len(possible) == 1 else "unknown"
    )


@given(st.integers(0, 5000), days, days, st.integers(0, 100))
def test_a_penalty_grows_with_lateness_and_stays_within_the_points_earned(cents, late, free, percent):
    def final(late):
        result = LessonResult("a", "graded", 50, exercises=(ExerciseResult("a", cents / 100, 50),))
        share = share_lost(late, min(free, late), percent / 100)
        grade = Grade(Receipt(Student("a")), result, lateness=Lateness(late, share_lost=share))
        assert grade.final_score + grade.penalty == pytest.approx(cents / 100)
        return grade.final_score

    assert 0 <= final(late + 1) <= final(late) <= final(0) == cents / 100
    exact = cents / 100 * max(0, 1 - max(0, late - free) * percent / 100)
    assert final(late) == pytest.approx(exact, abs=0.00501)
