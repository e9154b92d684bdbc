"""Generated scenes: stick figures among clutter."""

from dataclasses import replace
from functools import cache
from unittest import mock

import numpy as np
from PIL import Image, ImageDraw

from svmstudio.base.monitor import Monitor
from svmstudio.detector import training
from svmstudio.detector.images import AnnotatedImage
from svmstudio.detector.model import Layout
from svmstudio.detector.training import Recipe, train_on_images

SMALL = Layout(24, 48, cell=4)
SMALL_OPTIONS = "--window 24x48 --cell 4 --rounds 1"


def clutter(random, size):
    image = Image.fromarray(random.integers(110, 140, (*size[::-1], 3), dtype=np.uint8))
    pen = ImageDraw.Draw(image)
    for _ in range(size[0] * size[1] // 1500):
        x, y = random.random(2) * size
        shape = (pen.line, pen.rectangle, pen.ellipse)[random.integers(3)]
        colour = tuple(random.integers(70, 180, 3).tolist())
        shape([x, y, *np.add((x, y), random.uniform(3, 40, 2))], fill=colour, width=3)
    return image


def draw_figure(image, box, random):
    x, y, w, h = box
    pen, ink = ImageDraw.Draw(image), ((15, 15, 15), (240, 240, 240))[random.integers(2)]
    middle, thickness = x + w / 2, max(2, round(h / 12))
    pen.ellipse([middle - h / 10, y, middle + h / 10, y + h / 5], fill=ink)
    pen.rectangle([middle - h / 12, y + h / 5, middle + h / 12, y + 0.6 * h], fill=ink)
    for side in (x + thickness / 2, x + w - thickness / 2):
        pen.line([middle, y + 0.55 * h, side, y + h], fill=ink, width=thickness)
        pen.line([middle, y + 0.22 * h, side, y + 0.5 * h], fill=ink, width=thickness)


@cache
def scene(seed, heights=(40, 90)):
    """Two figures of any height and stride, one in each half."""
    random = np.random.default_rng(seed)
    image, boxes = clutter(random, (160, 110)), []
    for left in (0, 80):
        h = random.uniform(*heights)
        w = h * random.uniform(0.3, 0.55)
        boxes.append((left + random.uniform(0, 80 - w), random.uniform(0, 110 - h), w, h))
        draw_figure(image, boxes[-1], random)
    bare = AnnotatedImage.of_pixels(f"scene{seed}.png", np.asarray(image))
    return replace(bare, boxes=np.array(boxes), difficult=np.zeros(2, dtype=bool))


def scenes(seeds, **options):
    return [scene(seed, **options) for seed in seeds]


def few_windows():
    """Training samples a fifth of its budget as background, however small the images are."""
    return mock.patch.object(training, "MOST_WINDOWS", 1500)


def train(images, rounds):
    with few_windows():
        return train_on_images(images, Recipe(SMALL, rounds=rounds), Monitor())


@cache
def trained():
    return train(scenes(range(16)), rounds=2)


def write_scenes(folder, seeds):
    """Returns the boxes file, which lies beside the folder."""
    folder.mkdir()
    lines = ["image,x,y,w,h"]
    for each in scenes(seeds):
        Image.fromarray(each.read()).save(folder / each.name)
        lines += [",".join([each.name, *(f"{value:.1f}" for value in box)]) for box in each.boxes]
    folder.with_suffix(".csv").write_text("\n".join(lines) + "\n")
    return folder.with_suffix(".csv")


def write_crops(root):
    """Folders of positives, in the small window's shape at various sizes, and of negatives."""
    random = np.random.default_rng(0)
    positives, negatives = root / "positives", root / "negatives"
    for folder in (positives, negatives):
        folder.mkdir()
    for index in range(24):
        unit = 6 + index % 3 * 2
        crop = clutter(random, (4 * unit, 8 * unit))
        draw_figure(crop, (0.7 * unit, unit, 2.6 * unit, 6 * unit), random)
        crop.save(positives / f"{index}.png")
    for index in range(8):
        clutter(random, (160, 110)).save(negatives / f"{index}.jpg")
    return positives, negatives
