"""How a window of pixels becomes a row of features."""

from dataclasses import dataclass

from svmstudio.base.errors import InputError

# By name: the orientation bins, and the cells along each side of a block.
STYLES = {"dalal-triggs": (9, 2), "lecture": (8, 1)}
MAX_FEATURES = 40_000


@dataclass(frozen=True)
class Layout:
    """Dalal and Triggs's by default: 15 × 7 blocks of 2 × 2 cells with 9 bins, 3,780 features."""

    width: int = 64
    height: int = 128
    cell: int = 8  # pixels along each side; also the step of the sliding window
    bins: int = 9
    block: int = 2

    def __post_init__(self) -> None:
        if not (2 <= self.cell <= 32 and 2 <= self.bins <= 36 and 1 <= self.block <= 2):
            raise InputError(
                "A cell must be 2 to 32 pixels wide with 2 to 36 bins, and a block 1 or 2 cells."
            )
        if any(side % self.cell or side < 3 * self.cell for side in (self.width, self.height)):
            raise InputError(
                f"The window cannot be {self.size}. Use sides that are multiples of the cell's "
                f"{self.cell} pixels, and at least {3 * self.cell}."
            )
        if self.features > MAX_FEATURES:
            raise InputError(
                f"A {self.size} window has {self.features:,} features, past the limit of "
                f"{MAX_FEATURES:,}. Use a smaller window or a larger cell."
            )

    @property
    def size(self) -> str:
        return f"{self.width}×{self.height}"

    @property
    def shape(self) -> tuple[int, int, int]:
        """Of a window's features: rows of blocks, columns of blocks, values in a block."""
        rows, columns = (side // self.cell - self.block + 1 for side in (self.height, self.width))
        return rows, columns, self.block**2 * self.bins

    @property
    def features(self) -> int:
        rows, columns, depth = self.shape
        return rows * columns * depth
