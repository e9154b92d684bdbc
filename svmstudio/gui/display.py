"""Which parts of the picture are shown."""

from dataclasses import dataclass

from svmstudio.workspace.scene import LAYERS


@dataclass(frozen=True, kw_only=True)
class Display:
    regions: bool = True
    boundary: bool = True
    margins: bool = True
    support: bool = True
    errors: bool = True
    legend: bool = True
    points: bool = True
    model: bool = True  # False hides all of the SVM, whatever the others say

    @property
    def hidden(self) -> frozenset[str]:
        """The scene's layers that are left out."""
        shown = {
            "regions": self.regions,
            "boundary": self.boundary,
            "margins": self.margins,
            "support": self.support,
            "misclassified": self.errors,
        }
        return frozenset(name for name in LAYERS if not (self.model and shown.get(name, True)))
