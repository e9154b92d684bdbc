"""A drop-down list of values with titles."""

from collections.abc import Mapping

from PySide6.QtWidgets import QComboBox


class DropDown(QComboBox):
    """Titles for values. `activated` fires only for the user's own choice."""

    def __init__(self, name: str, titles: Mapping[str, str]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        for value, title in titles.items():
            self.addItem(title, value)

    def show_value(self, value: str) -> None:
        self.setCurrentIndex(self.findData(value))
