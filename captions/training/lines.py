"""Draws lines of text as television and short videos dress them, and crops them as the detector would."""

import re
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
import PIL.Image
import PIL.ImageDraw

from captions.training.backgrounds import Colour, background, colour, compressed, paste, smooth_noise
from captions.training.fonts import SIZE, Font
from captions.video.picture import Image

MARGIN = 22  # Pixels around the ink, for outlines, shadows and plates.


class Sprite(NamedTuple):
    """A BGRA picture whose ink stands `MARGIN` from each side. If `bare`, nothing parts its ink from the footage."""

    picture: Image
    ink: Colour
    bare: bool


def luma(bgr: Colour) -> float:
    return 0.114 * bgr[0] + 0.587 * bgr[1] + 0.299 * bgr[2]


def against(rng: Random, other: Colour, contrast: float = 90) -> Colour:
    while abs(luma(chosen := colour(rng)) - luma(other)) < contrast:
        pass
    return chosen


def _glyphs(rng: Random, text: str, font: Font, stacked: bool) -> Image:
    """The ink of a line. A stacked line runs downwards, and comes turned a quarter to the left, as it is read."""
    spaced = rng.random() < 0.25 and max(text) > "\u3000"
    mixed = rng.random() < 0.12
    pieces = list(text) if stacked or spaced else re.findall(r"\S+| ", text) if mixed else [text]
    canvas = PIL.Image.new("L", (int(SIZE * 1.7 * (len(text) + 2)), SIZE * 3))
    x, tracking = float(SIZE), SIZE * rng.uniform(-0.08, 0.2) * spaced
    for piece in pieces:
        face = font.face.font_variant(size=SIZE * rng.uniform(0.7, 1.15)) if mixed and not stacked else font.face
        if stacked:
            cell = PIL.Image.new("L", (SIZE * 2, SIZE * 2))
            PIL.ImageDraw.Draw(cell).text((SIZE, SIZE), piece, 255, face, "mm")
            cell = cell.transpose(PIL.Image.Transpose.ROTATE_90)
            canvas.paste(255, (int(x) - SIZE // 2, SIZE // 2), cell)
            x += SIZE * 0.5 if piece == " " else SIZE * 1.03 + abs(tracking)
        else:
            PIL.ImageDraw.Draw(canvas).text((x, SIZE * 2), piece, 255, face, "ls")
            x += face.getlength(piece) + tracking
    return _trimmed(np.asarray(canvas))


def _trimmed(mask: Image) -> Image:
    x, y, width, height = cv2.boundingRect(mask)
    return np.pad(mask[y : y + height, x : x + width], MARGIN)


def _reshaped(rng: Random, mask: Image) -> Image:
    """The same letters as another type designer might have drawn them: slanted, warped, bolder or narrower."""
    height, width = mask.shape
    xs, ys = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    if rng.random() < 0.2:
        xs += (ys - height / 2) * rng.uniform(-0.05, 0.3)
    if rng.random() < 0.5:
        warp = smooth_noise(rng, width, height, rng.uniform(12, 26), 2) * rng.uniform(0.3, 1.4)
        xs, ys = xs + warp[..., 0], ys + warp[..., 1]
    mask = cv2.remap(mask, xs, ys, cv2.INTER_LINEAR)
    heavy = mask[MARGIN:-MARGIN, MARGIN:-MARGIN].mean() > 75
    if rng.random() < 0.35:
        kernel = np.ones((rng.randint(1, 2), rng.randint(1, 2 if heavy else 4)), np.uint8)
        mask = cv2.dilate(mask, kernel)
    stretch = rng.choice((rng.uniform(0.55, 0.85), rng.uniform(0.7, 1.0), rng.uniform(0.8, 1.15)))
    return _trimmed(cv2.resize(mask, None, fx=stretch, fy=1, interpolation=cv2.INTER_AREA))


def sprite(rng: Random, text: str, font: Font, stacked: bool = False) -> Sprite:
    mask = _reshaped(rng, _glyphs(rng, text, font, stacked))
    height, width = mask.shape
    distance = cv2.distanceTransform((mask < 110).astype(np.uint8), cv2.DIST_L2, 3)
    ink = behind = colour(rng)
    fill = np.full((height, width, 3), ink, np.uint8)
    if rng.random() < 0.3:  # A gradient, or words in a second colour.
        second = np.full_like(fill, np.clip([c + rng.uniform(-110, 110) for c in ink], 0, 255))
        ramp = np.clip((np.arange(height, dtype=np.float32) - MARGIN) / (height - 2 * MARGIN), 0, 1)[:, None]
        share = ramp if rng.random() < 0.6 else np.arange(width)[None] > rng.randrange(width)
        weight = np.broadcast_to(share, mask.shape).astype(np.float32)
        fill = cv2.blendLinear(second, fill, weight, 1 - weight)
    layers: list[tuple[Image, Image | Colour]] = [(mask.astype(np.float32) / 255, fill)]
    reach = 0.0
    for _ in range(rng.choice((0, 0, 1, 1, 1, 2))):  # Outlines.
        reach, behind = reach + rng.uniform(1, 4), against(rng, behind)
        layers.append((np.clip(reach + 1 - distance, 0, 1), behind))
    if rng.random() < 0.3:  # A shadow, a glow or solid depth.
        dx, dy, shape = rng.randint(-3, 5), rng.randint(-1, 5), layers[-1][0]
        shadow = np.roll(shape, (dy, dx), (0, 1))
        if rng.random() < 0.6:
            shadow = np.clip(cv2.GaussianBlur(shadow, (0, 0), rng.uniform(0.7, 4)) * rng.uniform(0.7, 2), 0, 1)
        else:
            shadow = np.maximum(shadow, np.roll(shape, (dy // 2, dx // 2), (0, 1)))
        layers.append((shadow, against(rng, ink)))
    if rng.random() < 0.35:  # A plate, perhaps with a border.
        x, y = rng.randint(0, MARGIN - 4), rng.randint(0, MARGIN - 4)
        for inset in range(rng.randint(1, 2)):
            plate = np.zeros(mask.shape, np.float32)
            left, top = max(0, x - 4 * inset), max(0, y - 4 * inset)
            plate[top : height - top, left : width - left] = rng.choice((1, 1, rng.uniform(0.5, 1)))
            layers.append((plate, against(rng, ink, 90 if len(layers) == 1 else 0)))
    picture, cover = fill, np.zeros(mask.shape, np.float32)
    for alpha, paint in layers:  # From the front to the back.
        shown = alpha * (1 - cover)
        picture = cv2.blendLinear(picture, np.full_like(fill, paint), cover + np.float32(1e-4), shown)
        cover = cover + shown
    return Sprite(np.dstack((picture, (cover * 255).astype(np.uint8))), ink, len(layers) == 1)


def crop(rng: Random, line: Sprite, height: int) -> Image:
    """The line on footage, at the size and quality that a video might have, cut out and brought to `height`."""
    full_height, full_width = line.picture.shape[:2]
    picture = background(rng, full_width, full_height)
    if line.bare and abs(luma(cv2.mean(picture)[:3]) - luma(line.ink)) < 80:
        picture = cv2.addWeighted(picture, 0.3, np.full_like(picture, against(rng, line.ink, 110)), 0.7, 0)
    ink_height = full_height - 2 * MARGIN
    if rng.random() < 0.15:  # A loose crop catches the edge of the next line.
        offset = rng.choice((-1, 1)) * int(ink_height * rng.uniform(1.12, 1.4))
        paste(picture, np.roll(line.picture, rng.randrange(full_width), 1), 0, offset)
    paste(picture, line.picture, 0, 0, rng.uniform(0.5, 1) if rng.random() < 0.08 else 1)
    tilt = rng.gauss(0, 150 / full_width) if rng.random() < 0.4 else 0
    turn = cv2.getRotationMatrix2D((full_width / 2, full_height / 2), tilt, 1)
    picture = cv2.warpAffine(picture, turn, (full_width, full_height), borderMode=cv2.BORDER_REPLICATE)
    top, bottom, left, right = (
        max(0, MARGIN - round(max(ink_height, 24) * rng.triangular(0, most, 0.13))) for most in (0.33, 0.33, 0.5, 0.5)
    )
    picture = picture[top : full_height - bottom, left : full_width - right]
    width = max(2, round(picture.shape[1] * height / picture.shape[0] / 8)) * 8
    scale = min(1, 2 ** rng.triangular(3.7, 6.5, 5) / picture.shape[0])
    picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.resize(compressed(rng, picture, picture.shape[0] / 38), (width, height), interpolation=cv2.INTER_LINEAR)
