"""An exercise whose answer is a function that draws on the axes `ax`. Its checks see a `Drawing`."""

from collections.abc import Callable
from typing import Any

from treebook.checking.drawing import Drawing, capture
from treebook.exercises import Reference
from treebook.kinds.function import Function


class Plot(Function):
    name = "plot"
    described = "a function that draws on its first parameter, `ax`"
    precedence = 1
    draws = True
    returns_value = takes_inputs = False
    subject, result_type, added_arguments = "drawing", Drawing, ("plt.gca()",)

    def recognises(self, reference: Reference) -> bool:
        return (reference.parameters or [])[:1] == ["ax"]

    def call(self, function: Callable[..., Any], *arguments: Any) -> Drawing:
        return capture(function, *arguments)


KIND = Plot()
