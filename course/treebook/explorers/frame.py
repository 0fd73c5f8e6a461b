"""What all explorers share: controls above a picture that is drawn again when they move."""

import base64
import io
from collections.abc import Callable
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
from IPython.display import display

_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def slider(description: str, low: float, high: float, value: float, step: float = 1) -> Any:
    kind = ipywidgets.IntSlider if isinstance(step, int) else ipywidgets.FloatSlider
    return kind(
        description=description,
        min=low,
        max=high,
        value=value,
        step=step,
        continuous_update=False,
        style={"description_width": "initial"},
        layout={"width": "32em", "max_width": "95%"},
    )


def explore(draw: Callable[..., None], *controls: Any) -> None:
    """Show `draw(*values)`, which makes one pyplot figure, for the controls' current values."""

    def render() -> bytes:
        with plt.ioff():
            draw(*(control.value for control in controls))
        png = io.BytesIO()
        plt.savefig(png, format="png", dpi=100, metadata={"Software": None})
        plt.close()
        return png.getvalue()

    still = render()
    picture = ipywidgets.Image(
        value=still, format="png", layout={"width": "fit-content", "max_width": "100%"}
    )
    for control in controls:
        control.observe(lambda _: setattr(picture, "value", render()), names="value")
    box = ipywidgets.VBox([*controls, picture])
    # Spelt out, because ipywidgets 7 and 8 have different methods for it.
    live = {_WIDGET_VIEW: {"version_major": 2, "version_minor": 0, "model_id": box.model_id}}
    display({**live, "text/plain": "<explorer>", "image/png": base64.b64encode(still).decode()}, raw=True)
