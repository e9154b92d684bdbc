import numpy as np

from svmstudio.detector.hog import block_grid
from svmstudio.detector.model import Layout
from svmstudio.lessons.vision.plates import cell_means, glyph_image


def test_a_glyph_runs_along_its_edge():
    layout = Layout(24, 24)
    pixels = np.where(np.subtract(*np.indices((24, 24))) > 0, 255, 0).astype(np.uint8)
    cells = cell_means(block_grid(np.dstack([pixels] * 3), layout).ravel(), layout)
    middle = glyph_image(cells, cells.max())[21:42, 21:42]
    assert middle.trace() > 4 * np.fliplr(middle).trace()
