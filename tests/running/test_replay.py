"""What is kept of earlier students' runs changes nothing for a later one."""

import pickle
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from treebook.authoring import expect
from treebook.checking.calls import Crash
from treebook.checking.outcomes import Test
from treebook_grader.running.replay import RemoteFunction, Transcripts

EXERCISE = SimpleNamespace(sealed={}, tolerance=0.5, ordered=None)
# What a student adds to the right result of each call. None raises.
STUDENTS = st.lists(st.sampled_from([0, 0, 0, 0.25, 3, None]), min_size=5, max_size=5)


def doubling(function, rng):
    """Each call's argument is the last result."""
    value = int(rng.integers(1, 9))
    while value < 16:
        wanted, value = 2 * value, function(value)
        expect(value, wanted)


def student(errors, asked, read):
    def ask(arguments):
        [value], error = pickle.loads(arguments.pickled), errors[len(asked)]
        asked.append(value)
        if error is None:
            raise Crash("ValueError")
        return repr(2 * value + error).encode()

    return RemoteFunction(ask, lambda _, reply: read.append(reply) or float(reply))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(STUDENTS, max_size=20), st.integers(1, 3))
def test_each_student_gets_the_calls_and_the_outcome_that_they_would_alone(students, seed):
    test, transcripts = Test(EXERCISE, doubling, (seed,)), Transcripts()
    for errors in students:
        alone, in_class = [], []
        expected = test(student(errors, alone, []))
        outcome = transcripts.run(test, student(errors, in_class, []))
        assert in_class == alone
        assert (outcome.passed, outcome.result, outcome.fact) == (
            expected.passed,
            expected.result,
            expected.fact,
        )


def test_replies_that_have_passed_before_are_not_judged_again():
    test, transcripts, read = Test(EXERCISE, doubling, (1,)), Transcripts(), []
    assert transcripts.run(test, student([0] * 5, [], read)).passed and read
    read.clear()
    assert transcripts.run(test, student([0] * 5, [], read)).passed and not read
    assert transcripts.run(test, student([0.25] * 5, [], read)).passed and read
