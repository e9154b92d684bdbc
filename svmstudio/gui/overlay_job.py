"""Overlays are computed from a scene, so they arrive after it. An export must wait for both."""

from PySide6.QtCore import QObject

from svmstudio.gui.jobs import LatestJob


class OverlayJob(LatestJob):
    """A job whose results are drawn on the canvas."""


def busy_overlay_job(window: QObject) -> OverlayJob | None:
    return next((job for job in window.findChildren(OverlayJob) if job.busy), None)
