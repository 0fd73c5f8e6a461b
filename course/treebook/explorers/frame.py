"""What all explorers share: controls above a picture that is drawn again when they move."""

import base64
import html
import io
from collections.abc import Callable, Sequence
from time import process_time
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
from IPython.display import display
from matplotlib.backends.backend_agg import FigureCanvasAgg

from treebook.panels import STILL, WIDGET_VIEW, Panel
from treebook.plots.wording import describe

# A picture that takes longer than this is drawn only when its slider is released.
_QUICK_SECONDS = 0.7
# The book's build sets this, to draw an explorer's frames in place of showing its widgets.
recorder: Callable[..., None] | None = None

# JupyterLab prefers a widget to the picture in the same output, even once its kernel has gone. So the still
# picture is an output of its own. It hides the next output unless that is alive, and a live one hides it.
_STILL = """\
<div class="{still} {still}-{id}"><style>
.jp-OutputArea-child:has(.{still}) + .jp-OutputArea-child:not(:has(.treebook-live)) {{ display: none; }}
.jp-OutputArea:not(:has(.treebook-live)) .{still} {{ display: block; }}
</style><p><em>This picture is still. Run this cell to get its sliders.</em></p>
<img src="data:image/png;base64,{png}" alt="{alt}" style="max-width:100%;height:auto"></div>"""
_LIVE = """\
<style>.{still}-{id} {{ display: none; }}
.treebook-live.jupyter-widgets-disconnected::after {{
  content: "The kernel has restarted. Run this cell again to use the sliders."; order: -1; font-style: italic;
}}</style>"""


def slider(
    description: str, low: float, high: float, value: float, step: float = 1, stops: Sequence[float] = ()
) -> Any:
    """A slider for `explore`. `stops` are the values that it has in the book, which cannot draw them all."""
    kind = ipywidgets.IntSlider if isinstance(step, int) else ipywidgets.FloatSlider
    control = kind(description=description, min=low, max=high, value=value, step=step)
    control.style.description_width, control.layout = "initial", {"width": "32em", "max_width": "95%"}
    control.stops = stops
    return control


def render(draw: Callable[..., object], values: Sequence[Any], webp_dpi: int = 0) -> tuple[bytes, str]:
    """The picture that `draw(*values)` makes, and its description. It is a PNG, or with `webp_dpi` a WebP."""
    try:
        with plt.ioff():
            draw(*values)
        # savefig would go over the figure once more, for its layout alone.
        canvas, picture = FigureCanvasAgg(plt.gcf()), io.BytesIO()
        canvas.figure.set_dpi(webp_dpi or 100)
        if webp_dpi:
            canvas.print_webp(picture, pil_kwargs={"method": 2})
        else:
            canvas.print_png(picture, metadata={"Software": None})
        return picture.getvalue(), describe(canvas.figure)
    finally:
        plt.close()


def explore(draw: Callable[..., None], *controls: Any) -> None:
    """Show `draw(*values)`, which makes one pyplot figure, for the controls' current values."""
    if recorder:
        recorder(draw, controls)
        return

    def redraw(change: Any) -> None:
        # The browser holds a control's next value back until this returns, so no backlog builds up.
        began = process_time()
        try:
            picture.value, trouble.value = render(draw, [each.value for each in controls])[0], ""
        except Exception as error:
            # Jupyter would only log it, and the slider would seem dead.
            cause = f"Drawing this position ended in {type(error).__name__}: {error}."
            advice = "It uses your own functions, so check them, and then run this cell again."
            trouble.value = Panel("wrong", cause, advice=advice)._repr_html_()
        if change.owner.has_trait("continuous_update"):
            change.owner.continuous_update = process_time() - began < _QUICK_SECONDS

    (first, words), trouble = render(draw, [each.value for each in controls]), ipywidgets.HTML()
    picture = ipywidgets.Image(value=first, layout={"width": "fit-content", "max_width": "100%"})
    for control in controls:
        control.observe(redraw, names="value")
    png, names = base64.b64encode(first).decode(), {"still": STILL, "id": picture.model_id}
    styles = ipywidgets.HTML(_LIVE.format(**names), layout={"display": "none"})
    box = ipywidgets.VBox([*controls, trouble, picture, styles]).add_class("treebook-live")
    still = _STILL.format(**names, png=png, alt=html.escape(words))
    display({"text/html": still, "image/png": png, "text/plain": words}, raw=True)
    # Spelt out, because ipywidgets 7 and 8 have different methods for it.
    view = {"version_major": 2, "version_minor": 0, "model_id": box.model_id}
    display({WIDGET_VIEW: view, "text/plain": ""}, raw=True)
