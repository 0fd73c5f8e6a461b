"""The one rule for which hand-in counts, for a student or a team. docs/output-folder.md states it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from treebook_grader.intake.times import iso_time
from treebook_grader.settings import Policy
from treebook_grader.store.record import Decision, HandIn, withdrawn

KEEPS_TIME = "It keeps the time of the submission that it replaces."


@dataclass(frozen=True)
class CountedHandIn:
    """The hand-in that counts. If it has a problem or is of another lesson, a person must look at it."""

    hand_in: HandIn
    # All that were considered, oldest first, and by id why each of the others does not count.
    ordered: list[HandIn]
    why_not: dict[str, str]
    # Different work of which nobody can tell whether it came before or after.
    tied: Sequence[HandIn]
    # Work that came in a later command and answers fewer exercises.
    emptier: HandIn | None
    # The command in which the instructor chose it.
    chosen_in: int | None


def read_time(text: str, policy: Policy) -> datetime | None:
    """Parse a time, if it can mean only one moment. 03/04/2030 can mean two, and a day alone many."""
    exact = text and iso_time(text)
    return policy.local(datetime.fromisoformat(exact)) if exact else None


def choose(
    hand_ins: Collection[HandIn], decisions: Collection[Decision], lesson: str, policy: Policy
) -> CountedHandIn | None:
    """Choose the last hand-in worth grading, or a later one that may hide work. None if all are withdrawn."""
    out = withdrawn(decisions)
    evidence = {each.id: _evidence(each, policy) for each in hand_ins}
    ranks = {}
    for each in hand_ins:
        # One without evidence comes just after all that the folder held when it arrived.
        known = max(evidence[other.id] for other in hand_ins if other.arrival <= each.arrival)
        ranks[each.id] = evidence[each.id] or known, each.arrival, not _came_through_lms(each)
    ordered = sorted(hand_ins, key=lambda each: (ranks[each.id], each.answered, each.id))
    live = [each for each in ordered if each.id not in out]
    if not live:
        return None
    choices = [
        each for each in decisions if each.action == "chosen" and each.hand_in in evidence.keys() - out
    ]
    rivals, decision = live, max(choices, key=lambda each: (each.command, each.hand_in), default=None)
    if decision:
        # A chosen hand-in beats all that the folder then held, and competes with those that are newer still.
        chosen = next(each for each in live if each.id == decision.hand_in)
        seen = max(at for at, each in enumerate(live) if each.arrival <= decision.command or each is chosen)
        rivals = [chosen, *live[seen + 1 :]]
    readable = [each for each in rivals if each.lesson == lesson and not each.problem]
    begun = [each for each in readable if each.answered]
    worthy = [each for each in begun if each.is_main] or begun or readable or rivals[-1:]
    best = worthy[0]
    for each in worthy:
        if each.answered >= best.answered or () < evidence[best.id] < evidence[each.id]:
            best = each
    # A file that cannot be read may be the final version, or the only real one.
    unreadable = [
        each
        for each in rivals
        if each.problem and each.lesson in (lesson, "") and (evidence[each.id] or not each.is_empty)
        if ranks[each.id] > ranks[best.id] or not begun
    ]
    if unreadable:
        worthy = [best := unreadable[-1]]
    level = [each for each in worthy if (ranks[each.id], each.answered) == (ranks[best.id], best.answered)]
    tied = [each for each in level if each.work_digest != best.work_digest]

    def with_time(hand_in: HandIn) -> HandIn:
        """Make a file that did not come through the LMS as late as the upload that it replaces."""
        uploads = [each for each in live[: live.index(hand_in)] if _came_through_lms(each)]
        if _came_through_lms(hand_in) or not (
            replaced := uploads and choose(uploads, decisions, lesson, policy)
        ):
            return hand_in
        time, late = replaced.hand_in.receipt.submitted_at, replaced.hand_in.receipt.late
        notes = (*hand_in.receipt.notes, KEEPS_TIME) if time or late else hand_in.receipt.notes
        return replace(hand_in, receipt=replace(hand_in.receipt, submitted_at=time, late=late, notes=notes))

    # Handing in the same work again makes it no later.
    copies = [with_time(each) for each in live if each.work_key == best.work_key]
    first = copies[-1] if best.problem else min(copies, key=lambda each: bool(each.receipt.late))

    def why_not(other: HandIn) -> str:
        reasons = {
            "It is withdrawn.": other.id in out,
            "It is the same work.": other.work_key == best.work_key,
            "Another was chosen.": other not in rivals,
            f"{other.lesson} is not part of this assignment.": other.lesson not in (lesson, ""),
            "It cannot be graded.": bool(other.problem),
            "It is untouched.": not other.answered,
            "It is mainly another lesson's notebook.": best.is_main and not other.is_main,
            "It may have come before or after.": other in tied,
            "It is an earlier hand-in.": ranks[other.id] < ranks[best.id],
        }
        return next((reason for reason, holds in reasons.items() if holds), "It answers fewer exercises.")

    others = {each.id: why_not(each) for each in ordered if each.id != first.id}
    chosen_in = decision.command if decision and decision.hand_in == best.id else None
    return CountedHandIn(first, ordered, others, tied, None if worthy[-1] is best else worthy[-1], chosen_in)


def _evidence(hand_in: HandIn, policy: Policy) -> tuple[float, ...]:
    """Return what its source says of when it came: its time and its upload number, or () if nothing."""
    time = read_time(hand_in.receipt.submitted_at, policy)
    return (time.timestamp() if time else 0, hand_in.upload) if time or hand_in.upload else ()


def _came_through_lms(hand_in: HandIn) -> bool:
    receipt = hand_in.receipt
    return bool(receipt.return_name or receipt.submitted_at or receipt.late is not None)
