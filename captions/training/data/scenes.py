"""Whole frames with captions whose places are known, for the papers' classifiers and the detector's calibration."""

from collections.abc import Iterator
from random import Random

import cv2

from captions.geometry import Box
from captions.training.data import texts
from captions.training.data.backgrounds import background, compressed, paste
from captions.training.data.lines import MARGIN, MIN_BARE_CONTRAST, contrasting, luma, sprite
from captions.video.pictures.picture import Image

SIZES = ((352, 240), (640, 360), (960, 540))
SOFT_FOOTAGE_SHARE = 0.3


def scene(rng: Random) -> tuple[Image, list[Box]]:
    """A BGR frame, and the boxes of its lines."""
    width, height = rng.choice(SIZES)
    picture, boxes = background(rng, width, height), list[Box]()
    if rng.random() < SOFT_FOOTAGE_SHARE:  # Footage is often softer than the text on it.
        picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.4, 1.5))
    for _ in range(rng.choice((0, 2, 3, 4, 6))):
        line = sprite(rng, *texts.line(rng, rng.choice(("zh", "ko", "en"))))
        scale = max(9, height * 2 ** rng.uniform(-4.9, -3)) / (len(line.picture) - 2 * MARGIN)
        small = cv2.resize(line.picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        if small.shape[1] < width:
            whole = Box(rng.randrange(width - small.shape[1]), rng.randrange(height - len(small)), *small.shape[1::-1])
            if not any(whole.intersection(box).area for box in boxes):
                behind = picture[whole.slices]
                if line.bare and abs(luma(cv2.mean(behind)[:3]) - luma(line.ink)) < MIN_BARE_CONTRAST:
                    behind[:] = 0.3 * behind + [0.7 * part for part in contrasting(rng, line.ink, 110)]
                paste(picture, small, whole.x, whole.y)
                boxes.append(whole.grown(1 - MARGIN * scale, 1 - MARGIN * scale))
    return compressed(rng, picture, 0.5), boxes


def scenes(rng: Random, count: int) -> Iterator[tuple[Image, list[Box]]]:
    """Each frame's luma in video range, and the boxes of its lines."""
    for _ in range(count):
        picture, boxes = scene(rng)
        yield cv2.convertScaleAbs(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), alpha=219 / 255, beta=16), boxes
