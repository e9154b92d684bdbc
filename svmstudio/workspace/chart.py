"""A scene as a chart, for figures and reports."""

from collections.abc import Collection, Iterable

from svmstudio.workspace.marks import Axis, Chart, Mark
from svmstudio.workspace.points import point_marks
from svmstudio.workspace.scene import Scene


def scene_chart(
    scene: Scene, *, hidden: Collection[str] = (), overlays: Iterable[Mark] = (), title: str = ""
) -> Chart:
    """`hidden` names layers to leave out."""
    marks = (
        *scene.marks_under_points(hidden),
        *point_marks(scene.document),
        *scene.marks_over_points(hidden),
        *overlays,
    )
    return framed(scene, marks, title)


def framed(scene: Scene, marks: Iterable[Mark], title: str = "") -> Chart:
    """Any marks within the scene's axes. A slice says so, since a figure travels alone."""
    projection = scene.document.projection
    if not title and projection.is_slice and scene.model is not None:
        title = f"A slice of the model, through the centre of {len(projection.centre)} dimensions"
    return Chart(
        tuple(marks),
        Axis(projection.labels[0], scene.viewport.x_range),
        Axis(projection.labels[1], scene.viewport.y_range),
        title,
        equal_scales=projection.equal_scales,
    )
