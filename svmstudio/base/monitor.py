"""Progress and cancellation for long work, the same in the window and the commands."""

from collections.abc import Callable

from svmstudio.base.errors import Cancelled

ProgressListener = Callable[[float | None, str], None]


class Monitor:
    """The line between a piece of work and whoever waits for it. Any thread may use it."""

    def __init__(self, listener: ProgressListener | None = None) -> None:
        self._listener = listener
        self._cancelled = False
        self._parent: Monitor | None = None

    def cancel(self) -> None:
        self._cancelled = True

    @property
    def cancelled(self) -> bool:
        return self._cancelled or (self._parent is not None and self._parent.cancelled)

    def check(self) -> None:
        """Raise `Cancelled` if the work is no longer wanted."""
        if self.cancelled:
            raise Cancelled

    def report(self, fraction: float | None, text: str = "") -> None:
        """Say how much is done, from 0 to 1, or None where that is unknown."""
        if self._listener is not None:
            self._listener(fraction, text)

    def step(self, fraction: float | None, text: str = "") -> None:
        """Report progress, and stop here if cancelled."""
        self.check()
        self.report(fraction, text)

    def part(self, start: float, end: float) -> "Monitor":
        """A monitor for the stage that takes this work from `start` to `end`."""

        def forward(fraction: float | None, text: str) -> None:
            self.report(start + (fraction or 0.0) * (end - start), text)

        return self.heard_by(forward)

    def silent(self) -> "Monitor":
        """A monitor that reports nothing. It is cancelled with this one, or by itself."""
        return self.heard_by(None)

    def heard_by(self, listener: ProgressListener | None) -> "Monitor":
        """A monitor that is cancelled with this one, but reports elsewhere."""
        child = Monitor(listener)
        child._parent = self
        return child
