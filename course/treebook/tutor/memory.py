"""Not doing again what an earlier version did: most edits leave most of an answer's slow calls as they were."""

import contextlib
import copyreg
import io
import pickle
from collections import OrderedDict
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from hashlib import sha256
from typing import Any

import numpy as np

# The calls of scikit-learn that are kept, and the bytes of one's arguments. Fitted models can be large.
_MOST_FITS, _MOST_BYTES = 32, 2_000_000


def _of_array(array: np.ndarray) -> Any:
    entries = array.tolist() if array.dtype.kind in "OTV" else array.tobytes()
    return np.ndarray, (array.dtype.str, array.shape, entries)


def _of_generator(rng: Any) -> Any:
    return np.random.Generator, (rng.bit_generator.state, rng.bit_generator.seed_seq.n_children_spawned)


class _KeyPickler(pickle.Pickler):
    """Writes what tells values apart, and not how to make them again, which for numpy takes far longer."""

    dispatch_table = copyreg.dispatch_table | {np.ndarray: _of_array, np.random.Generator: _of_generator}


def key_of(value: Any) -> bytes:
    """Give bytes that only equal values share, or none if it cannot be pickled."""
    with contextlib.suppress(Exception):  # Each kind of object refuses in its own way.
        _KeyPickler(file := io.BytesIO()).dump(value)
        return file.getvalue()
    return b""


def copier_of(value: Any) -> Callable[[], Any]:
    """Give a function that makes the value again, as it is now."""
    try:
        # To unpickle a tree is several times as quick as to copy it.
        return partial(pickle.loads, pickle.dumps(value))
    except Exception:
        return partial(deepcopy, deepcopy(value))


class Fits:
    """Calls of scikit-learn that fit or cross-validate. One that was made before has its effects copied."""

    def __init__(self) -> None:
        # For each call: its models, their attributes and its result after it, and the shared generator's state.
        self._made = OrderedDict[bytes, tuple[list[Any], Any, Any]]()

    def call(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        owner: Any = getattr(function, "__self__", None)
        given, called = key_of((arguments, keywords)), key_of((function, np.random.get_state()))
        # A class of the notebook's is pickled by name, and its code differs from one version to the next.
        if not (0 < len(given) < _MOST_BYTES and called) or b"__main__" in given + called:
            return function(*arguments, **keywords)
        # A pipeline fits the very models that it was given.
        parts = [owner, *owner.get_params().values()] if hasattr(owner, "get_params") else []
        models = [each for each in parts if hasattr(each, "get_params") and not isinstance(each, type)]
        if (key := sha256(given + called).digest()) in self._made:
            self._made.move_to_end(key)
            earlier, effects, state = self._made[key]
            attributes, result = deepcopy(effects, dict(zip(map(id, earlier), models, strict=True)))
            for model, fitted in zip(models, attributes, strict=True):
                model.__dict__ = fitted
            np.random.set_state(state)
            return result
        result = function(*arguments, **keywords)
        if given == key_of((arguments, keywords)):
            effects = deepcopy(([*map(vars, models)], result), {id(each): each for each in models})
            self._made[key] = models, effects, np.random.get_state()
        if len(self._made) > _MOST_FITS:
            self._made.popitem(last=False)
        return result
