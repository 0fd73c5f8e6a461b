"""Choosing what to tell the student, from all that is known of a wrong answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from treebook.checking.outcomes import Comparison, Outcome
from treebook.checking.pictures import fenced
from treebook.exercises import Exercise
from treebook.tutor import descriptions, errors, habits, listed
from treebook.tutor.edits import GAPS, KINDS
from treebook.tutor.faults import Fault, Place
from treebook.tutor.stepping import NO_RUN, Run
from treebook.verdict import Advice


@dataclass(frozen=True)
class Findings:
    """What further runs of the answer showed."""

    resembling: Sequence[tuple[listed.Known, bool]] = ()
    fault: Fault | None = None
    keeps_state: bool = False
    changed_argument: int | None = None
    # True where the answer's results may hold what its author is not to see.
    is_discreet: bool = False
    run: Run = NO_RUN


def advise(
    exercise: Exercise,
    outcomes: Sequence[Outcome],
    fresh: Sequence[Comparison],
    findings: Findings,
    cause: Advice | None = None,
) -> Advice:
    """Give advice that is true of `outcomes[0]`, the example that is shown. Its text may be empty.

    `fresh` has results on further inputs, where the right ones are known. `cause` is one that is established already.
    """
    cause, fault = cause or _cause(exercise, outcomes, fresh, findings), findings.fault
    return Advice(cause.mistake, cause.text, pointer(exercise, fault), fault.line if fault else "")


def _cause(
    exercise: Exercise, outcomes: Sequence[Outcome], fresh: Sequence[Comparison], findings: Findings
) -> Advice:
    error = errors.meaning(crash) if outcomes and (crash := outcomes[0].crash) else None
    kinds = {place.kind for place in findings.fault.places} if findings.fault else set()
    if error and error.mistake == "leftover_raise":
        return error
    # It may return a None that it set itself. Then what fixes it has nothing to do with `return`.
    may_lack_return = not error and (not kinds or bool(kinds & {"return", "unkept", *GAPS}))
    if exercise.kind.returns_value and may_lack_return and descriptions.gives_nothing(outcomes, fresh):
        return descriptions.MISSING_RETURN
    if findings.keeps_state:
        return habits.KEEPS_STATE
    if findings.fault and "^" in findings.fault.places[0].words:
        return errors.CARET
    if mistake := listed.named(findings.resembling, findings.fault):
        return mistake
    if error:
        return error
    if exercise.kind.returns_value:
        described = descriptions.described(outcomes, fresh, findings.is_discreet)
        if described and (may_lack_return or described.mistake != "sometimes_none"):
            return described
    names = exercise.sealed.get("parameters", [])[len(exercise.kind.added_arguments) :]
    # A changed input is often harmless. It is the cause only if copying is what fixes the answer.
    if findings.changed_argument in range(len(names)) and kinds == {"copy"}:
        return habits.changes_input(names[findings.changed_argument or 0])
    return Advice()


def _ordinal(number: int) -> str:
    words = {1: "first", 2: "second", 3: "third"}
    ending = "th" if number // 10 % 10 == 1 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return words.get(number, f"{number}{ending}")


def pointer(exercise: Exercise, fault: Fault | None) -> str:
    """Show the student's own lines, each with the kind of thing to look at."""

    def shown(place: Place) -> str:
        owner = "" if place.function in (exercise.name, "<lambda>") else f" of your `{place.function}`"
        which = f" (the {_ordinal(place.occurrence)} that reads like this)" if place.occurrence else ""
        return f"{owner}{which}:\n{fenced('python', place.line)}\n{KINDS[place.kind]}"

    if not (fault and fault.line):
        return ""
    first, *others = fault.places
    if not others:
        change = "One small change" if fault.is_slip else "One change"
        opening = "One more step" if first.kind in GAPS else change
        rivals = [f"If that line is as you meant it, look at this one{shown(each)}" for each in fault.rivals]
        return "\n".join([f"{opening} would make it pass. Look at this line{shown(first)}", *rivals])
    count = {1: "two", 2: "three"}[len(others)]
    rest = [f"Then look at this one{shown(each)}" for each in others]
    return "\n".join(
        [f"Changes at {count} places would make it pass. Look at this line{shown(first)}", *rest]
    )
