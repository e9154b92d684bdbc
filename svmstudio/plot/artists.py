"""Each kind of mark as a matplotlib artist."""

from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, Patch, PathPatch
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform

from svmstudio.base.arrays import Floats
from svmstudio.plot import shapes
from svmstudio.plot.legend import Keyed, swatch_size
from svmstudio.plot.marks import Area, Arrow, Heatmap, Label, Lines, Mark, Markers, Picture
from svmstudio.plot.palette import Palette

POINT = 0.75  # a mark's pixel, in printers' points
_MOST_VECTOR_MARKERS = 20_000  # more make a file that viewers cannot open


def draw(axes: Axes, mark: Mark, palette: Palette) -> Artist | None:
    match mark:
        case Markers():
            markers = _markers(mark, palette)
            markers.set_offset_transform(axes.transData)
            return axes.add_collection(markers, autolim=False)
        case Lines():
            return axes.add_line(_line(mark, palette))
        case Area():
            return axes.add_artist(PathPatch(_rings(mark.points), **_filling(mark, palette)))
        case Arrow():
            return axes.add_artist(_arrow(mark, palette))
        case Label():
            return _label(axes, mark, palette)
        case Picture() | Heatmap():
            return _image(axes, mark, palette)


def legend_handle(mark: Keyed, palette: Palette) -> Artist:
    match mark:
        case Markers():
            sample = Markers(
                np.zeros((1, 2)), mark.ink, mark.shape, swatch_size(mark), mark.hollow, mark.dash
            )
            return _markers(sample, palette)
        case Lines():
            return _line(mark, palette)
        case Area():
            return Patch(**_filling(mark, palette))
        case Arrow():
            return Line2D(
                [],
                [],
                color=palette.colour(mark.ink),
                linewidth=mark.width * POINT,
                marker=">",
                markersize=5,
                markevery=[-1],
            )


def _markers(mark: Markers, palette: Palette) -> PathCollection:
    shape = shapes.shape_of(mark)
    corners = shapes.OUTLINES[shape]
    outline = Path(np.vstack([corners, corners[:1]]), closed=True)
    sizes = np.atleast_1d(np.asarray(mark.size, float))
    colour = to_rgba(palette.colour(mark.ink), mark.opacity)
    distinct, which = np.unique(sizes, return_inverse=True)
    style: dict[str, Any]
    if mark.hollow:
        widths = np.array([shapes.ring_width(size) for size in distinct])
        style = {"facecolors": "none", "edgecolors": [colour]}
        if mark.dash != "solid" and len(sizes):
            patterns = [shapes.ring_dash_pattern(mark.dash, size) for size in distinct.clip(1e-3)]
            style["linestyles"] = [_line_style(patterns[index]) for index in which]
    else:
        widths = np.array([shapes.rim_width(shape, size) for size in distinct])
        rim = to_rgba(palette.colour("paper"), mark.opacity)
        style = {"facecolors": [colour], "edgecolors": [rim]}
    return PathCollection(
        [Path.circle(radius=0.5) if shape == "circle" else outline],
        sizes=(sizes * POINT) ** 2,
        offsets=mark.points,
        transform=IdentityTransform(),
        linewidths=widths[which] * POINT if len(sizes) else 0,
        joinstyle="round",
        snap=False,
        rasterized=len(mark.points) > _MOST_VECTOR_MARKERS,
        **style,
    )


def _line_style(pattern: tuple[float, float] | None) -> Any:
    return "solid" if pattern is None else (0, tuple(length * POINT for length in pattern))


def _line(mark: Lines, palette: Palette) -> Line2D:
    return Line2D(
        mark.points[:, 0],
        mark.points[:, 1],
        color=to_rgba(palette.colour(mark.ink), mark.opacity),
        linewidth=mark.width * POINT,
        linestyle=_line_style(shapes.dash_pattern(mark.dash, mark.width)),
        solid_capstyle="butt",
    )


def _filling(mark: Area, palette: Palette) -> dict[str, Any]:
    colour = palette.colour(mark.ink)
    if mark.hatched:
        ink = to_rgba(colour, mark.hatch_opacity)
        return {"facecolor": "none", "edgecolor": ink, "hatch": "////", "linewidth": 0}
    return {"facecolor": to_rgba(colour, mark.opacity), "edgecolor": "none", "linewidth": 0}


def _rings(points: Floats) -> Path:
    """matplotlib fills by winding number, so a hole must run against the ring around it."""
    pieces = np.split(points, np.flatnonzero(~np.isfinite(points).all(axis=1)))
    rings = [piece[np.isfinite(piece).all(axis=1)] for piece in pieces]
    rings = [ring for ring in rings if len(ring) >= 3]
    if not rings:
        return Path(np.empty((0, 2)))
    lows = np.array([ring.min(axis=0) for ring in rings])
    highs = np.array([ring.max(axis=0) for ring in rings])
    closed = []
    for index, ring in enumerate(rings):
        around = ((lows <= lows[index]) & (highs >= highs[index])).all(axis=1)
        around[index] = False
        # A hole may touch its ring, so most of its corners decide.
        depth = sum(Path(rings[i]).contains_points(ring).mean() > 0.5 for i in around.nonzero()[0])
        xs, ys = (ring - ring[0]).T
        anticlockwise = xs @ np.roll(ys, -1) > ys @ np.roll(xs, -1)
        turned = ring if anticlockwise == (depth % 2 == 0) else ring[::-1]
        closed.append(Path(np.vstack([turned, turned[:1]]), closed=True))
    return Path.make_compound_path(*closed)


def _arrow(mark: Arrow, palette: Palette) -> FancyArrowPatch:
    width = 1 / shapes.ARROW_HEAD
    return FancyArrowPatch(
        mark.tail,
        mark.head,
        arrowstyle=f"simple,head_length=1,head_width=0.8,tail_width={width}",
        mutation_scale=shapes.ARROW_HEAD * mark.width * POINT,
        shrinkA=0,
        shrinkB=0,
        linewidth=0,
        color=palette.colour(mark.ink),
        visible=tuple(mark.tail) != tuple(mark.head),
    )


def _label(axes: Axes, mark: Label, palette: Palette) -> Artist | None:
    if not np.isfinite(mark.at).all():
        return None
    text = axes.annotate(
        mark.text,
        mark.at,
        xytext=(0, 0),
        textcoords="offset points",
        color=palette.colour(mark.ink),
        fontsize=rcParams["font.size"] * mark.scale,
        horizontalalignment="left",
        verticalalignment="bottom",
        multialignment="center",
        annotation_clip=False,
        clip_on=True,
    )
    width, height = np.asarray(text.get_window_extent().size) * 72 / axes.figure.dpi
    text.xyann = (-mark.anchor[0] * width, -mark.anchor[1] * height)
    return text


def _image(axes: Axes, mark: Picture | Heatmap, palette: Palette) -> Artist | None:
    pixels = mark.pixels if isinstance(mark, Picture) else palette.pixels(mark)
    extent = (*mark.x_range, *mark.y_range)
    if not pixels.size or not np.isfinite(extent).all():
        return None
    interpolation = "bilinear" if mark.smooth else "nearest"
    return axes.imshow(
        pixels, origin="lower", extent=extent, interpolation=interpolation, aspect="auto"
    )
