import numpy as np
import pytest
from PIL import Image

from svmstudio.base.errors import InputError
from svmstudio.detector.images import read_image

RAMP = np.add.outer(np.arange(16) * 16, np.arange(32) // 2).astype(np.uint8)


@pytest.mark.parametrize(
    "image",
    [
        *(Image.fromarray(RAMP).convert(mode) for mode in ("L", "LA", "P", "RGB", "RGBA")),
        Image.fromarray(RAMP.astype(np.uint16) * 257),
        Image.fromarray(np.rint(RAMP * (4095 / 255)).astype(np.uint16)),
    ],
    ids=["grey", "grey alpha", "palette", "colour", "colour alpha", "16-bit", "12 of 16 bits"],
)
def test_every_kind_of_png_gives_the_same_pixels(tmp_path, image):
    image.save(tmp_path / "a.png")
    np.testing.assert_array_equal(read_image(tmp_path / "a.png"), np.dstack([RAMP] * 3))


def test_what_is_transparent_cannot_be_seen(tmp_path):
    Image.fromarray(np.dstack([RAMP, 0 * RAMP]), "LA").save(tmp_path / "a.png")
    assert np.ptp(read_image(tmp_path / "a.png")) == 0


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_a_photograph_taken_sideways_is_turned_upright(tmp_path, mode):
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned clockwise
    Image.fromarray(np.rot90(RAMP)).convert(mode).save(tmp_path / "a.jpg", exif=exif, quality=98)
    np.testing.assert_allclose(read_image(tmp_path / "a.jpg")[..., 1].astype(int), RAMP, atol=4)


@pytest.mark.parametrize("kept", [0, 20, 60])
def test_a_file_cut_short_is_named(tmp_path, kept):
    Image.fromarray(RAMP).save(path := tmp_path / "cut.png")
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match=r"cut\.png is not an image, or is damaged"):
        read_image(path)


@pytest.mark.parametrize("side", [7_100, 10_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    (path := tmp_path / "huge.pgm").write_text(f"P5 {side} {side} 255 ")
    with pytest.raises(InputError, match="50 megapixels"):
        read_image(path)
