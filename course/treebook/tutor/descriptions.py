"""What wrong results have in common, said in terms that fit any exercise and claim only what was seen."""

import math
from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

from treebook.checking import plain
from treebook.checking.comparison import Rule, aligned, close, has_wrong_labels, paired
from treebook.checking.literals import show
from treebook.checking.outcomes import Comparison, Outcome
from treebook.checking.plain import is_number, is_record, is_set
from treebook.verdict import Advice

# By id. The subject is "The result", or the part of it that a check names.
_SENTENCES = {
    "text_for_number": "Your function returns its number inside a string. Return the number itself, unrounded, "
    "and format it only where you print it.",
    "rounded": "The result is right, but rounded. Return it in full, because later steps build on it. Round only "
    "what you print.",
    "integers_for_floats": "{} has lost its fractions: it holds whole numbers where floats are meant. `//` and "
    "`int` drop fractions, and so does storing them in an array that was made of integers.",
    "not_summed": "{} holds several terms, where their sum is wanted as one number.",
    "wrong_shape": "{} has the wrong size or shape: it is {}, and should be {}.",
    "sometimes_none": "On some inputs it gives back None. Check that every path ends in a `return`.",
    "not_a_number": "{} holds nan, which numpy gives for 0 / 0, 0 × infinity, the logarithm of a negative number "
    "and the mean of nothing. Find the first step at which it appears.",
    "constant": "{} was {} in every visible check.",
    "wrong_labels": "{} has the wrong labels. Look at its index, and at any columns.",
    "swapped_labels": "{} has the right values under the wrong labels.",
    "reversed": "{} is the right one, back to front.",
    "wrong_order": "{} has the right entries in the wrong order.",
    "one_entry": "{} is right, on these inputs, apart from {}.",
}
ROUNDED = Advice("rounded", _SENTENCES["rounded"])
_ROUNDINGS, _LN2 = (1, 2, 3, 4), math.log(2)
# The descriptions that quote a result, and those that speak of every call.
_QUOTING, _ALWAYS = ("constant", "constant_factor", "constant_offset", "wrong_shape"), ("constant", "rounded")
# An id, a factor and what it points to. A product takes at most one from each list.
_BASES = [
    ("nats", _LN2, "This is as if it used the natural logarithm, `np.log`. Bits need base 2: `np.log2`."),
    ("base_ten", math.log10(2), "That is what a base-10 logarithm gives where base 2, `np.log2`, is needed."),
    ("base_two", 1 / _LN2, "That is what a base-2 logarithm gives where the natural one is needed."),
    ("base_ten", 1 / math.log(10), "That is what a base-10 logarithm gives where the natural one is needed."),
]
_SIZES = [
    ("doubled", 2, "Look for a half that is missing, or for something that is counted twice."),
    ("halved", 0.5, "Look for a half too many, or for a 2 that is missing."),
    ("per_cent", 100, "That is a percentage, where a share of 1 is asked for."),
]
_SIGNS = [("sign", -1, "The sign is the wrong way round.")]
# What becomes of the right number, and the factor that an argument of n entries brings.
_RELATIONS: list[tuple[str, Callable[[float], float], str]] = [
    ("complement", lambda x: 1 - x, "is 1 minus what it should be, so it measures the opposite share"),
    ("squared", lambda x: x**2, "is the square of what it should be"),
    ("square_root", lambda x: x**0.5 if x >= 0 else math.inf, "is the square root of what it should be"),
    ("reciprocal", lambda x: 1 / x if x else math.inf, "is 1 divided by what it should be"),
]
_SCALINGS: list[tuple[str, Callable[[int], float], str]] = [
    ("sum_for_mean", lambda n: n, "multiplied by the number of entries, as a sum is where a mean is wanted"),
    ("mean_for_sum", lambda n: 1 / n, "divided by the number of entries, as a mean is where a sum is wanted"),
    ("n_minus_one", lambda n: n / max(n - 1, 1), "multiplied by n / (n - 1), as if divided by n - 1"),
]


def described(
    outcomes: Sequence[Outcome], fresh: Sequence[Comparison] = (), is_discreet: bool = False
) -> Advice | None:
    """Give the first description that is true of all that the checks compared, and of the `fresh` results too.

    A discreet one quotes no result.
    """
    results = [each.result for each in outcomes if not each.crash]
    if results and all(map(_is_numeral, results)):
        return _said("text_for_number")
    compared = [_aligned(each) for outcome in outcomes for each in outcome.comparisons]
    failures, fresh = sum(not (each.passed or each.crash) for each in outcomes), [*map(_aligned, fresh)]
    found = list(_descriptions(compared, failures))
    if fresh and found and not next(filter(_is_wrong, compared)).what:
        lasting = _descriptions([*compared, *fresh], failures + sum(map(_is_wrong, fresh)))
        ids = {each.mistake for each in lasting}
        found = [each for each in found if each.mistake in ids]
    # It gave no result at all on a call that crashed.
    unfit = (*(_QUOTING if is_discreet else ()), *(_ALWAYS if len(results) < len(outcomes) else ()))
    return next((each for each in found if each.mistake not in unfit), None)


def is_rounding(result: Any, right: Any, rule: Rule) -> bool:
    """Say whether each part of a result is right, or is rounded to the same few decimals."""

    def agrees(got: Any, wanted: Any, places: int) -> bool:
        if isinstance(wanted, list) and isinstance(items := paired(got, wanted, rule), list):
            return all(agrees(*pair, places) for pair in zip(items, wanted, strict=True))
        return close(got, wanted, rule) or close(got, _rounded(wanted, places), rule)

    return any(agrees(result, right, places) for places in _ROUNDINGS)


def _descriptions(compared: list[Comparison], failures: int) -> Iterator[Advice]:
    wrong = [*filter(_is_wrong, compared)]
    if len({each.what for each in wrong}) != 1:
        return
    what = wrong[0].what
    compared, subject = [each for each in compared if each.what == what], what or "The result"
    if all(has_wrong_labels(each.got, each.wanted, each.rule) for each in wrong):
        is_order = all(close(each.got, each.wanted, replace(each.rule, ordered=None)) for each in wrong)
        yield _said("wrong_order" if is_order else "wrong_labels", subject)
    # An unnamed part of the result is something that the student has not seen.
    elif subject != "It":
        # One decimal can agree by chance.
        for places in _ROUNDINGS[len(wrong) < 3 :]:
            if all(close(each.got, _rounded(each.wanted, places)) for each in compared):
                yield ROUNDED
        if all(map(_has_right_shape, compared)):
            yield from _by_value(subject, compared, len(wrong[0].arguments))
        # A check that failed in some other way would make "right apart from" untrue.
        if len(wrong) == failures:
            yield from _by_form(subject, compared, wrong)


def _by_value(subject: str, compared: list[Comparison], arguments: int) -> Iterator[Advice]:
    """Yield the relations that hold between each number and the right one."""
    # A result of nan is another fault, and says nothing about this one.
    sound = [each for each in compared if all(map(math.isfinite, _numbers(each.got)))]
    pairs = [
        (each, got, right)
        for each in sound
        for got, right in zip(_numbers(each.got), _numbers(each.wanted), strict=True)
        if math.isfinite(right)
    ]
    telling = {round(right, 4) for _, got, right in pairs if abs(right) > 1e-3 and not close(got, right)}
    # Integers are often labels, between which any relation is chance.
    telling = {right for right in telling if right % 1} or (telling if len(telling) > 3 else set())
    # A float 0 could have many causes.
    are_whole = all(type(got) is int and isinstance(each.got, list) for each, got, _ in pairs)
    shows_loss = are_whole or any(got and got != right for _, got, right in pairs)
    if telling and shows_loss and all(got == math.trunc(right) for _, got, right in pairs):
        yield _said("integers_for_floats", subject)
    if len(telling) < 2:
        return
    where = f"{subject}, where it is a number," if len(sound) < len(compared) else subject
    for id, numbers, words in _relations(pairs, arguments):
        both = zip(pairs, numbers, strict=True)
        if all(math.isclose(got, number, rel_tol=1e-4, abs_tol=2e-5) for (_, got, _), number in both):
            yield Advice(id, f"{where} {words}")


def _relations(
    pairs: list[tuple[Comparison, float, float]], arguments: int
) -> Iterator[tuple[str, Any, str]]:
    """Yield each relation's id, the numbers that it would give, and its words. The simplest come first."""
    rights = [right for _, _, right in pairs]
    products = product([None, *_BASES], [None, *_SIZES], [None, *_SIGNS])
    for causes in sorted(([*filter(None, each)] for each in products if any(each)), key=len):
        ids, factors, words = zip(*causes, strict=True)
        said = f"is always {math.prod(factors):.4g} times what it should be. {' '.join(words)}"
        yield "_and_".join(ids), (math.prod(factors) * x for x in rights), said
    _, got, right = max(pairs, key=lambda pair: abs(pair[2]))
    if abs(got) > 1e-3:
        said = f"is always {got / right:.4g} times what it should be."
        yield "constant_factor", (x * got / right for x in rights), said
    said = f"is always {abs(got - right):.4g} too {'large' if got > right else 'small'}."
    yield "constant_offset", (x + got - right for x in rights), said
    yield from ((id, map(change, rights), f"{said}.") for id, change, said in _RELATIONS)
    for (id, scale, said), at in product(_SCALINGS, range(arguments)):
        scaled = (x * scale(_length(each.arguments[at])) for each, _, x in pairs)
        yield id, scaled, f"is the right one {said}."


def _by_form(subject: str, compared: list[Comparison], wrong: list[Comparison]) -> Iterator[Advice]:
    got, wanted = wrong[0].got, wrong[0].wanted
    if all(map(_is_unsummed, wrong)):
        yield _said("not_summed", subject)
    # A leaf in the place of a branch is a wrong decision in a right form.
    is_form = got is not None and not any(alike(got) and alike(wanted) for alike in (is_record, is_set))
    if is_form and all(_shape(each.got) != _shape(each.wanted) for each in wrong):
        yield _said("wrong_shape", subject, _shape(got), _shape(wanted))
    if all(each.got is None for each in wrong):
        yield _said("sometimes_none")
    if all(any(map(math.isnan, _numbers(each.got))) for each in wrong):
        yield _said("not_a_number", subject)
    should_vary = any(not close(each.wanted, wanted) for each in compared)
    if len(compared) > 2 and should_vary and all(close(each.got, got) for each in compared):
        yield _said("constant", subject, show(got, 80))
    sides = [one for each in wrong for one in (each.got, each.wanted)]
    if any(is_set(one.wanted) or one.rule.ordered is False or plain.is_pandas(one.wanted) for one in wrong):
        if all(plain.labels_of(each.wanted) and _has_right_entries(each) for each in wrong):
            yield _said("swapped_labels", subject)
    elif any(all(isinstance(one, kind) for one in sides) for kind in (list, str)):
        yield from _by_order(subject, wrong) if all(len(one.got) == len(one.wanted) for one in wrong) else ()


def _by_order(subject: str, wrong: list[Comparison]) -> Iterator[Advice]:
    """Describe lists or texts of the right length."""
    # Two or three entries are often back to front by chance.
    if sum(len(one.got) - 2 for one in wrong) > 2 and all(close(one.got[::-1], one.wanted) for one in wrong):
        yield _said("reversed", subject)
    if all(map(_has_right_entries, wrong)):
        yield _said("wrong_order", subject)
    got, misses = wrong[0].got, [[not same for same in map(close, one.got, one.wanted)] for one in wrong]
    if isinstance(got, list) and {*map(sum, misses)} == {1} and max(map(len, misses)) > 1:
        is_first, is_last = (all(each[end] for each in misses) for end in (0, -1))
        noun = "part" if len(got) == 2 and any(isinstance(each, list) for each in got) else "entry"
        which = "its last" if is_last else "its first" if is_first else "one"
        yield _said("one_entry", subject, f"{which} {noun}")


def _said(id: str, *parts: str) -> Advice:
    return Advice(id, _SENTENCES[id].format(*parts))


def _aligned(each: Comparison) -> Comparison:
    return replace(each, got=aligned(plain.plain(each.got), each.wanted, each.rule))


def _is_wrong(each: Comparison) -> bool:
    return not close(each.got, each.wanted, each.rule)


def _has_right_entries(each: Comparison) -> bool:
    got, wanted = each.got, each.wanted
    sides = [plain.entries_of(one) if isinstance(one, list | dict | str) else [] for one in (got, wanted)]
    return close(sides[0], sides[1], replace(each.rule, ordered=False))


def _has_right_shape(each: Comparison) -> bool:
    return _shape(each.got) == _shape(each.wanted) and len(_numbers(each.got)) == len(_numbers(each.wanted))


def _is_unsummed(each: Comparison) -> bool:
    return isinstance(each.got, list) and len(each.got) > 1 and close(sum(_numbers(each.got)), each.wanted)


def _rounded(value: Any, places: int) -> Any:
    return plain.with_floats(value, partial(round, ndigits=places))


def _numbers(value: Any) -> list[float]:
    return [math.inf if abs(leaf) > 1e300 else leaf for leaf in plain.leaves(value) if is_number(leaf)]


def _shape(value: Any) -> str:
    if is_set(value) or isinstance(value, dict):
        return f"a {'set' if is_set(value) else 'dictionary'} of size {len(value)}"
    if isinstance(value, list):
        widths = {len(item) if isinstance(item, list) else None for item in value}
        if len(widths) == 1 and None not in widths:
            return f"a table of {len(value)} by {widths.pop()}"
        return f"a sequence of length {len(value)}"
    if is_record(value):
        return f"a `{getattr(value, 'type_name', type(value).__name__)}`"
    return "one number" if is_number(value) else "a string" if isinstance(value, str) else repr(value)


def _length(argument: Any) -> int:
    return max(len(argument), 1) if isinstance(argument, Sized) else 1


def _is_numeral(result: Any) -> bool:
    return isinstance(result, str) and "." in result and result.lstrip("-").replace(".", "", 1).isdigit()
