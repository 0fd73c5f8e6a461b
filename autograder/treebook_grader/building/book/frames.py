"""Drawing an explorer's frames for the book. This runs in the kernel of the lesson's worked notebook."""

from collections.abc import Callable, Sequence
from functools import partial
from hashlib import sha256
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from IPython.display import display
from matplotlib_inline.backend_inline import set_matplotlib_formats

from treebook.explorers import frame

EXPLORER = "application/vnd.treebook.explorer+json"
# Pixels to the inch. A page shows a picture at 100, so this keeps it sharp on a fine screen.
DPI = 160
MOST_FRAMES = 200


def record_into(folder: str) -> None:
    """Make each explorer write its frames to `folder`, and show a list of them in place of its widgets."""
    set_matplotlib_formats("png", dpi=DPI)
    frame.recorder = partial(_record, Path(folder))


def _record(folder: Path, draw: Callable[..., None], controls: Sequence[Any]) -> None:
    stops = stops_of(controls)
    positions, frames = list(product(*stops)), []
    for values in positions:
        picture, words = frame.render(draw, values, webp_dpi=DPI)
        name = f"{sha256(picture).hexdigest()[:16]}.webp"
        (folder / name).write_bytes(picture)
        frames.append([name, words])
    sliders = [
        {"name": control.description, "labels": list(map(str, values)), "start": values.index(control.value)}
        for control, values in zip(controls, stops, strict=True)
    ]
    first = frames[positions.index(tuple(control.value for control in controls))]
    display({EXPLORER: {"sliders": sliders, "frames": frames, "first": first}}, raw=True)


def stops_of(controls: Sequence[Any]) -> list[list[Any]]:
    """Return the values to draw for each control: as many as MOST_FRAMES allows, and always its starting value."""
    choices = [_values(control) for control in controls]
    counts = [len(values) for values in choices]
    while prod(counts) > MOST_FRAMES:
        counts[counts.index(max(counts))] -= 1
    stops = []
    for control, values, count in zip(controls, choices, counts, strict=True):
        places = np.linspace(0, len(values) - 1, count).round().astype(int)
        start = values.index(control.value)
        places[np.argmin(abs(places - start))] = start
        stops.append([values[place] for place in places])
    return stops


def _values(control: Any) -> list[Any]:
    if hasattr(control, "options"):
        options = control.options.items() if isinstance(control.options, dict) else control.options
        return [option[1] if isinstance(option, tuple) else option for option in options]
    if not hasattr(control, "step") or not hasattr(control, "max") or not np.isscalar(control.value):
        return [False, True] if isinstance(control.value, bool) else [control.value]
    end = control.max + control.step / 2
    every = getattr(control, "stops", ()) or np.arange(control.min, end, control.step)
    values = {type(control.value)(round(value, 9)) for value in every}
    return sorted({value for value in values if control.min <= value <= control.max} | {control.value})
