"""The ways to draw a model. Whatever is in `VIEWS` has its place in the window and in `--view`."""

from weakref import WeakKeyDictionary

from svmstudio.workspace.document import Document
from svmstudio.workspace.views.map import MapView
from svmstudio.workspace.views.margin import MarginView
from svmstudio.workspace.views.outliers import RankingView
from svmstudio.workspace.views.regression import PredictedView, ResidualView
from svmstudio.workspace.views.slice import SliceView
from svmstudio.workspace.views.view import View

# A document that names no view gets the first that suits it.
VIEWS: dict[str, type[View]] = {
    view.name: view
    for view in (MapView, MarginView, PredictedView, ResidualView, RankingView, SliceView)
}
COMPONENTS = "components"  # a slice too, but chosen as if it were a view of its own


# The window asks a dozen times for each frame of a drag.
_KNOWN: WeakKeyDictionary[Document, type[View]] = WeakKeyDictionary()


def view_of(document: Document) -> type[View]:
    return _KNOWN.get(document) or _KNOWN.setdefault(document, _choose_view(document))


def _choose_view(document: Document) -> type[View]:
    chosen = VIEWS.get(document.view)
    if chosen is not None and chosen.applies(document):
        return chosen
    return next(view for view in VIEWS.values() if view.suits(document))


def view_name(document: Document) -> str:
    name = view_of(document).name
    return COMPONENTS if name == SliceView.name and not document.projection.columns else name


def same_axes(first: Document, second: Document) -> bool:
    """Whether a picture of one can stand for the other until its own is ready."""
    is_alike = first.projection is second.projection and first.pair == second.pair
    return is_alike and view_of(first) is view_of(second)
