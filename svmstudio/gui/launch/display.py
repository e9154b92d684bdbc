"""Explains why no window can open. Left to itself, Qt aborts and blames the wrong library."""

import ctypes
import os
import re
import sys
from pathlib import Path

from svmstudio.base.errors import InputError

_HEADLESS = "The commands need no window, for example: svmstudio fit DATA --plot figure.png"
_DEBIAN_PACKAGES = (
    "libglib2.0-0 libdbus-1-3 libegl1 libgl1 libfontconfig1 libxkbcommon0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0"
)


def require_display() -> None:
    named = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    if sys.platform == "linux" and not named:
        raise InputError(
            "There is no display to open the window on. Run this on a desktop, or connect with "
            f"ssh -X.\n{_HEADLESS}"
        )


def require_qt() -> None:
    try:
        # Before pyqtgraph, which would hide the name of the missing library.
        import PySide6.QtWidgets  # noqa: F401
    except ImportError as error:
        raise InputError(_missing_library(str(error))) from error


def explain_platform_failure(plugins: Path) -> str:
    """Qt could not start. `plugins` is the folder of its plug-ins."""
    chosen = os.environ.get("QT_QPA_PLATFORM")
    x11_plugin = plugins / "platforms" / "libqxcb.so"
    if chosen in (None, "", "xcb") and x11_plugin.exists():
        try:
            ctypes.CDLL(str(x11_plugin))
        except OSError as error:
            return _missing_library(str(error))
    names = ("QT_QPA_PLATFORM", "WAYLAND_DISPLAY", "DISPLAY")
    values = ", ".join(f"{name}={os.environ[name]}" for name in names if os.environ.get(name))
    return (
        f"The display cannot be reached ({values or 'none is named'}). Check that it is running "
        f"and that you may use it.\n{_HEADLESS}"
    )


def _missing_library(reason: str) -> str:
    library = re.search(r"(lib[\w.+-]+): cannot open", reason)
    if library is None:
        return (
            f"Qt cannot be loaded: {reason.rstrip('.')}. Install it again with: "
            f"pip install --force-reinstall PySide6-Essentials\n{_HEADLESS}"
        )
    return (
        f"The window needs the system library {library[1]}, which is missing. "
        f"On Debian or Ubuntu, run: sudo apt install {_DEBIAN_PACKAGES}\n{_HEADLESS}"
    )
