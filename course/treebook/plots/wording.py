"""A figure in words, for those who cannot see it."""

from collections.abc import Iterable

from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text

_MOST_LABELS = 12


def describe(figure: Figure) -> str:
    """What its author gave to `figure.set_label`, or else what its titles, axes and legends say."""
    if given := figure.get_label():
        return str(given)
    panels = [_panel(ax) for ax in figure.axes if ax.get_label() != "<colorbar>"]
    if len(panels) > 1:
        panels = [f"{len(panels)} panels", *(f"{number}: {text}" for number, text in enumerate(panels, 1))]
    legends = [*figure.legends, *(ax.get_legend() for ax in figure.axes)]
    key = _listed(text for legend in legends if isinstance(legend, Legend) for text in legend.get_texts())
    sentences = [_listed(figure.texts), *panels, key and f"Key: {key}"]
    return " ".join(f"{sentence.rstrip('.')}." for sentence in sentences if sentence) or "An empty figure."


def _panel(ax: Axes) -> str:
    kind, title = _kind(ax), " ".join(ax.get_title().split())
    across, up = _words(ax.xaxis.label), _words(ax.yaxis.label)
    text = f"{kind} “{title}”" if title else kind
    if subject := " against ".join(filter(None, [up, across])):
        text += f" {'of' if up or kind == 'Bar chart' else 'along'} {subject}"
    ticks = [*ax.get_xticklabels(), *ax.get_yticklabels()] if ax.axison else []
    if categories := _listed(tick for tick in ticks if any(map(str.isalpha, _words(tick)))):
        text += f", for {categories}"
    if labels := _listed(ax.texts):
        text += f", labelled {labels}"
    return text


def _kind(ax: Axes) -> str:
    if not ax.axison or not any(spine.get_visible() for spine in ax.spines.values()):
        return "Diagram"
    if any(isinstance(each, BarContainer) for each in ax.containers):
        return "Bar chart"
    if ax.images or any(isinstance(each, QuadMesh) for each in ax.collections):
        return "Shaded map"
    return "Scatter plot" if any(isinstance(each, PathCollection) for each in ax.collections) else "Graph"


def _listed(texts: Iterable[Text]) -> str:
    labels = list(dict.fromkeys(filter(None, map(_words, texts))))
    return ", ".join(labels[:_MOST_LABELS]) + (" and more" if len(labels) > _MOST_LABELS else "")


def _words(text: Text) -> str:
    """A logarithmic axis writes its numbers as maths."""
    return "" if "\\mathdefault" in text.get_text() else " ".join(text.get_text().split())
