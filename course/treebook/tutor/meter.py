"""Counting the work that edited code does, and refusing any single step that could take long.

A unit of work is about a microsecond, but it is counted and not timed, so it is the same on a busy machine.
"""

import math
import operator
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from time import perf_counter
from types import FrameType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from treebook.checking.sizes import CONTAINERS, MOST_BITS, MOST_ENTRIES, SCALARS, TABLES, size
from treebook.tutor.memory import Fits, copier_of, key_of

# The largest number from which a library may make a value.
LARGEST_COUNT = 200_000
# The work of a call, by its library. The grader answers a relayed one from another process.
_RELAYED = "treebook_grader"
_WORK = {
    "builtins": 3,
    "math": 3,
    "numpy": 16,
    "pandas": 220,
    "scipy": 200,
    "sklearn": 200,
    "matplotlib": 500,
}
_RELAYED_WORK, _OTHER_WORK, _FIGURE_WORK = 300, 25, 20_000
_LIBRARIES = {*sys.stdlib_module_names, *_WORK, _RELAYED, "treebook", "IPython"}
_REFUSED = {
    "os",
    "posix",
    "nt",
    "subprocess",
    "multiprocessing",
    "concurrent",
    "threading",
    "joblib",
    "socket",
}
_GENERATORS, _COLLECTIONS = (np.random.Generator, np.random.RandomState), (dict, *CONTAINERS)
_NUMBERS = (int, float, np.integer, np.floating)
# What the meter has to know of a library's function, and the names of those of which it is true.
_TRAITS = {
    "makes a figure": "figure subplots subplot add_subplot twinx",
    "only waits or shows": "sleep pause show savefig tight_layout legend grid",
    "changes a setting": "set_option set_printoptions setrecursionlimit use rc switch_backend",
    # A large number is a value to these, and never an amount to make.
    "takes any number": "int float min max abs str isinstance where default_rng seed Random RandomState "
    "heappush clip log log2 sqrt recalled",
    # The work of these grows with the product of their arguments' sizes, or with the square of one.
    "multiplies": "outer kron meshgrid tile repeat merge convolve correlate cdist pow",
    "squares": "eye identity tri diag vander get_dummies factorial comb perm round",
    # An edit may turn any list into a shape. A generator's draws take one later too. Elsewhere a tuple is a value.
    "takes a shape first": "ones zeros empty full indices random standard_normal",
    "takes a shape later": "tile resize broadcast_to",
}
# A helper's quicker call is not worth remembering, and nor is one with more bytes in its arguments.
_WORTH_KEEPING, _MOST_BYTES, _MOST_KEPT = 120, 20_000, 3000


class BudgetSpent(BaseException):
    """Not an Exception, so that the code that is being run is unlikely to catch it."""


class Meter:
    """The methods that guarded code calls raise BudgetSpent when the allowance ends."""

    def __init__(self, slow_libraries: tuple[str, ...] = (), seconds: float = math.inf) -> None:
        self.work: float = 0
        # Indexing a table is slow and is not guarded, so steps count for more where there is one.
        self.stride = 1
        self.ran_out = False
        # Called between trials, for whoever has to show that the search is alive.
        self.pulse: Callable[[], object] = lambda: None
        self.deadline, self._limit, self.slow_libraries = perf_counter() + seconds, math.inf, slow_libraries
        self._remembered: dict[tuple[str, bytes], Callable[[], Any]] = {}
        self._fits = Fits()

    def allow(self, work: float) -> None:
        self._limit, self.ran_out = self.work + work, False

    def step(self, work: float = 0) -> bool:
        self.work += work or self.stride
        if self.work > self._limit or perf_counter() > self.deadline:
            self.ran_out = True
            raise BudgetSpent
        return True

    def sized(self, value: Any) -> Any:
        if type(value) not in SCALARS:
            self._afford(size(value))
        return value

    def changeable(self, value: Any) -> Any:
        """Give a stand-in for a module whose attribute is set, since modules are shared with the notebook."""
        return SimpleNamespace(**vars(value)) if isinstance(value, ModuleType) else value

    def operate(self, name: str, left: Any, right: Any) -> Any:
        return getattr(operator, name)(left, self.operand(name, left, right))

    def operand(self, name: str, left: Any, right: Any) -> Any:
        """Give `right`, if combining it with `left` is quick."""
        if type(left) in SCALARS and type(right) in SCALARS:
            return right
        if type(left) is int and type(right) is int:
            bits = left.bit_length() * abs(right) if name == "pow" else left.bit_length() + right.bit_length()
            _refuse(bits + right * (name == "lshift") > MOST_BITS)
        elif isinstance(left, np.ndarray) and isinstance(right, np.ndarray):
            self._afford(_broadcast(left, right, name == "matmul"), 2)
        elif name == "mul" and isinstance(right, int | np.integer) and isinstance(left, list | str | tuple):
            self._afford(size(left) * int(right))
        elif name == "mul" and isinstance(left, int | np.integer) and isinstance(right, list | str | tuple):
            self._afford(size(right) * int(left))
        else:
            has_table = isinstance(left, TABLES) or isinstance(right, TABLES)
            self._afford(size(left) + size(right), 60 * has_table)
        return right

    def call(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        """Call a function, unless that would take long or would reach beyond the trial."""
        home = getattr(function, "__globals__", None)
        # A version's own functions have guards inside.
        if function is len or (home is not None and type(home) is not dict):
            return function(*arguments, **keywords)
        name, owner = getattr(function, "__name__", ""), getattr(function, "__self__", None)
        module = getattr(function, "__module__", "") or type(function if owner is None else owner).__module__
        # A wrapper has the module of what it wraps, but its own globals.
        module = module if home is None else home.get("__name__") or ""
        library, work, traits = _known(module, name, self.slow_libraries)
        if "is skipped" in traits:
            return None
        given = [*arguments, *keywords.values()]
        entries = sum(map(size, given))
        if library == "sklearn" and name.startswith(("fit", "predict", "cross_val")):
            work += _fitting(name, given[0] if owner is None and given else owner, entries)
        self._afford(entries, work * (8 if library == _RELAYED and self.stride > 1 else 1))
        if home is not None and library not in _LIBRARIES:
            return self.sized(self._traced(partial(function, *arguments, **keywords)))
        takes_any_number = "takes any number" in traits or isinstance(owner, _COLLECTIONS)
        if given and not takes_any_number and not hasattr(function, "__dataclass_fields__"):
            self._foresee(function, traits, given)
            shapes = [keywords[each] for each in ("size", "shape") if each in keywords] if keywords else []
            shapes += arguments[:1] if "takes a shape first" in traits else ()
            if "takes a shape later" in traits or isinstance(owner, _GENERATORS):
                shapes += [each for each in given[1:] if type(each) is tuple]
            _refuse(shapes and max(map(_volume, shapes)) > MOST_ENTRIES)
        if library == "sklearn" and name.startswith(("fit", "cross_val")):
            function = partial(self._fits.call, function)
        result = function(*arguments, **keywords)
        if type(result).__module__ == "itertools" or (function is iter and len(arguments) > 1):
            return self._paced(result)
        return self.sized(result)

    def remembering(self, name: str, helper: Callable[..., Any]) -> Callable[..., Any]:
        """Have a slow helper answer each call once, since most edits of its caller ask it the same things."""

        def frozen(value: Any) -> bytes:
            self.work += 15 * self.stride**0.6
            return text if len(text := key_of(value)) < _MOST_BYTES else b""

        def recalled(*arguments: Any, **keywords: Any) -> Any:
            given = frozen((arguments, keywords))
            if (name, given) in self._remembered:
                return self._remembered[name, given]()
            began, result = self.work, helper(*arguments, **keywords)
            is_worth_it = self.work - began > _WORTH_KEEPING and len(self._remembered) < _MOST_KEPT
            # A helper that changes an argument, if only by drawing from it, has to be called every time.
            if given and is_worth_it and given == frozen((arguments, keywords)):
                self._remembered[name, given] = copier_of(result)
            return result

        return recalled

    def _foresee(self, function: Any, traits: frozenset[str], given: list[Any]) -> None:
        """Refuse a call whose numbers ask for something huge."""
        if isinstance(function, np.ufunc):
            if len(given) > 1 and isinstance(given[0], np.ndarray) and isinstance(given[1], np.ndarray):
                self._afford(_broadcast(given[0], given[1], False))
            return
        name, grows = getattr(function, "__name__", ""), "multiplies" in traits or "squares" in traits
        # Elsewhere a float is a value, such as a price, and so is what an array is filled with.
        values = np.ndarray if grows or name == "arange" else (np.ndarray, float, np.floating)
        given = given[:1] if name in ("full", "full_like") else given
        counts = [0 if isinstance(each, values) else _count(each) for each in given]
        _refuse(max(counts) > LARGEST_COUNT)
        if name == "pow" and len(given) > 1:
            self.operand(name, given[0], given[1])
        elif grows or name == "prod":
            extents = [*map(max, counts, map(size, given))]
            if isinstance(owner := getattr(function, "__self__", None), (np.ndarray, *TABLES)):
                extents.append(size(owner))
            if "multiplies" in traits:
                self._afford(math.prod(extents))
            else:
                _refuse(extents[-1 if name == "round" else 0] > 3000)
        elif name == "bincount":
            self._afford(int(np.max(given[0], initial=0)) if np.asarray(given[0]).dtype.kind in "iu" else 0)
        elif name == "arange" and len(given) > 2 and isinstance(given[2], float) and given[2]:
            self._afford(abs((given[1] - given[0]) / given[2]))

    def _afford(self, entries: float, work: float = 0) -> None:
        if entries > MOST_ENTRIES:
            _refuse(True)
        self.step(work + 1.5 + (entries / 30 if entries > 0 else 0))

    def _paced(self, items: Iterator[Any]) -> Iterator[Any]:
        return (item for item in items if self.step(1))

    def _traced(self, call: Callable[[], Any]) -> Any:
        """Call a function that has no guards of its own, such as one from the student's own module."""

        def trace(frame: FrameType, _event: str, _detail: Any) -> Any:
            self.step(1)
            # A loop on one line begins no new line.
            frame.f_trace_opcodes = True
            return None if str(frame.f_globals.get("__name__")).partition(".")[0] in _LIBRARIES else trace

        before = sys.gettrace()
        sys.settrace(trace)
        try:
            return call()
        finally:
            sys.settrace(before)


@cache
def _known(module: str, name: str, allowed: tuple[str, ...]) -> tuple[str, float, frozenset[str]]:
    """Give a function's library, the usual work of a call and its traits, or refuse it."""
    library = module.partition(".")[0]
    traits = {trait for trait, names in _TRAITS.items() if name in names.split()}
    is_idle = library in ("time", "matplotlib") and "only waits or shows" in traits
    is_setting = library in _LIBRARIES and "changes a setting" in traits
    if is_idle or is_setting or (library == "matplotlib" and library not in allowed):
        return library, 0, frozenset({"is skipped"})
    _refuse(library in _REFUSED or name in ("eval", "exec", "input"))
    work = _RELAYED_WORK if library == _RELAYED else _WORK.get(library, _OTHER_WORK)
    return library, _FIGURE_WORK if "makes a figure" in traits else work, frozenset(traits)


def _refuse(is_too_much: object) -> None:
    if is_too_much:
        raise OverflowError("this step is too large to try")


def _fitting(name: str, model: Any, entries: int) -> float:
    """Give the work of the trees that a call of scikit-learn grows or asks, on data with that many entries."""
    # A pipeline or a search holds its models among its parameters.
    settings = model.get_params() if hasattr(model, "get_params") and not isinstance(model, type) else {}
    trees = 1 + sum(_count(value) for key, value in settings.items() if key.endswith("n_estimators"))
    if name.startswith("predict"):
        return trees * 100
    return trees * (1000 + entries / 15) * (15 if name.startswith("cross_val") else 1)


def _volume(shape: Any) -> float:
    is_shape = isinstance(shape, list | tuple | np.ndarray | pd.Series) and getattr(shape, "ndim", 1) == 1
    return math.prod(map(_count, list(shape)[:64])) if is_shape else 0


def _count(value: Any) -> Any:
    """Give how many entries `value` would ask for, if it were a length."""
    is_number = isinstance(value, _NUMBERS)
    return abs(value) if is_number and (type(value) is int or -1e300 < value < 1e300) else 0


def _broadcast(left: np.ndarray, right: np.ndarray, is_product: bool) -> int:
    if is_product:
        return left.size * (right.shape[-1] if right.ndim > 1 else 1)
    if left.shape == right.shape:
        return left.size
    return math.prod(map(max, *[(1,) * (8 - array.ndim) + array.shape for array in (left, right)]))
