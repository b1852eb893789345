"""Draws lines of text in the styles of television and short videos, and crops them as the detector would."""

import re
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
import PIL.Image
import PIL.ImageDraw

from captions.training.data.backgrounds import Colour, background, colour, compressed, paste, smooth_noise
from captions.training.data.fonts import SIZE, Font, emoji, icon_font, is_icon
from captions.video.pictures.picture import Image

MARGIN = 22  # Pixels around the ink, for outlines, shadows and plates.
MAX_STACKED = 9  # Characters of a line that runs downwards.
MIXED_SIZES = (32, 38, SIZE, 50)  # Pixels to the em, in a line whose words differ in size.
HEAVY_INK = 75  # Mean level of a mask from which its font is heavy, and would clog if it were made much bolder.
MIN_BARE_CONTRAST = 80  # Grey levels by which ink without an outline or a plate must differ from the footage.
# The least, greatest and commonest height of a crop in the video, as powers of two: 11, 90 and 30 pixels.
CROP_HEIGHTS = (3.5, 6.5, 4.9)
# The share of lines that get each effect.
SHARES = {
    "letter spacing": 0.3,
    "mixed sizes": 0.12,
    "uneven baseline": 0.05,
    "slant": 0.2,
    "warp": 0.45,
    "curve": 0.08,
    "bolder": 0.35,
    "second colour": 0.3,
    "hollow": 0.03,
    "struck through": 0.02,
    "shadow": 0.3,
    "plate": 0.4,
    "next line": 0.18,
    "translucent": 0.1,
    "tilt": 0.4,
    "loose crop": 0.08,
    "uneven light": 0.15,
    "motion blur": 0.06,
}


class Sprite(NamedTuple):
    """A BGRA picture whose ink stands `MARGIN` from each side. If `bare`, it has no outline, shadow or plate."""

    picture: Image
    ink: Colour
    bare: bool


def _has(rng: Random, effect: str) -> bool:
    return rng.random() < SHARES[effect]


def luma(bgr: Colour) -> float:
    return 0.114 * bgr[0] + 0.587 * bgr[1] + 0.299 * bgr[2]


def contrasting(rng: Random, other: Colour, contrast: float = 90) -> Colour:
    while abs(luma(chosen := colour(rng)) - luma(other)) < contrast:
        pass
    return chosen


def _column(rng: Random, text: str, font: Font) -> Image:
    """The ink of a line that runs downwards. It comes turned a quarter to the left, as it is read."""
    canvas = PIL.Image.new("L", (SIZE * 3, SIZE * 2 * (len(text) + 1)))
    y, step = float(SIZE), SIZE * rng.triangular(1, 1.3, 1.03)
    for character in text:
        PIL.ImageDraw.Draw(canvas).text((SIZE * 1.5, y), character, 255, font.face(), "mm")
        y += step / 2 if character == " " else step
    return _trimmed(np.asarray(canvas.transpose(PIL.Image.Transpose.ROTATE_90)))


def _row(rng: Random, text: str, font: Font) -> Image:
    """The ink of a level line."""
    letters_join = re.search("[\u0590-\u17ff]", text)  # From Hebrew to Khmer, a word must be shaped whole.
    spaced = not letters_join and _has(rng, "letter spacing")
    uneven, mixed = not letters_join and _has(rng, "uneven baseline"), _has(rng, "mixed sizes")
    pieces = list(text) if spaced or uneven else re.findall("[^ \ue000-\uf8ff]+|.", text)
    tracking = SIZE * rng.choice((rng.uniform(-0.08, 0), rng.uniform(-0.06, 0.1), rng.uniform(0, 0.35))) * spaced
    space = SIZE * rng.triangular(0.17, 0.5, 0.23) + max(0, tracking)
    canvas = PIL.Image.new("L", (SIZE * 2 * (len(text) + 2), SIZE * 3))
    x = float(SIZE)
    for piece in pieces:
        if piece == " ":
            x += space
            continue
        face = (icon_font() if is_icon(piece) else font).face(rng.choice(MIXED_SIZES) if mixed else SIZE)
        y = SIZE * (2 + uneven * rng.uniform(-0.12, 0.12) + is_icon(piece) * 0.12)
        PIL.ImageDraw.Draw(canvas).text((x, y), piece, 255, face, "ls")
        x += face.getlength(piece) + tracking
    return _trimmed(np.asarray(canvas))


def _trimmed(mask: Image) -> Image:
    x, y, width, height = cv2.boundingRect(mask)
    return np.pad(mask[y : y + max(1, height), x : x + max(1, width)], MARGIN)


def _reshaped(rng: Random, mask: Image) -> Image:
    """The same letters as another type designer might have drawn them: slanted, warped, bolder or narrower."""
    height, width = mask.shape
    xs, ys = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    if _has(rng, "slant"):
        xs += (ys - height / 2) * rng.uniform(-0.1, 0.35)
    if _has(rng, "curve"):
        ys += rng.uniform(-9, 9) * np.sin(xs * rng.uniform(2, 6) / width + rng.uniform(0, 6))
    if _has(rng, "warp"):
        warp = smooth_noise(rng, width, height, rng.uniform(12, 26), 2) * rng.uniform(0.3, 1.4)
        xs, ys = xs + warp[..., 0], ys + warp[..., 1]
    mask = cv2.remap(mask, xs, ys, cv2.INTER_LINEAR)
    heavy = mask[MARGIN:-MARGIN, MARGIN:-MARGIN].mean() > HEAVY_INK
    if _has(rng, "bolder"):
        kernel = np.ones((rng.randint(1, 2 if heavy else 3), rng.randint(1, 2 if heavy else 4)), np.uint8)
        mask = cv2.dilate(mask, kernel)
    stretch = rng.choice((rng.uniform(0.55, 0.85), rng.uniform(0.75, 1.05), rng.uniform(0.85, 1.25)))
    return _trimmed(cv2.resize(mask, None, fx=stretch, fy=1, interpolation=cv2.INTER_AREA))


def _fill(rng: Random, ink: Colour, height: int, width: int) -> Image:
    """The ink's colour, perhaps with a gradient, or with the later words in a second colour."""
    fill = np.full((height, width, 3), ink, np.uint8)
    if not _has(rng, "second colour"):
        return fill
    shaded = np.clip([part + rng.uniform(-110, 110) for part in ink], 0, 255)
    ramp = np.clip((np.arange(height, dtype=np.float32) - MARGIN) / (height - 2 * MARGIN), 0, 1)[:, None]
    later_words = np.arange(width)[None] > rng.randrange(width)
    weight = np.broadcast_to(rng.choice((ramp, later_words)), (height, width)).astype(np.float32)
    return cv2.blendLinear(np.full_like(fill, shaded), fill, weight, 1 - weight)


def _shadow(rng: Random, shape: Image) -> Image:
    """A soft shadow or glow, or solid depth."""
    dx, dy = rng.randint(-3, 5), rng.randint(-1, 5)
    shadow = np.roll(shape, (dy, dx), (0, 1))
    if rng.randrange(3):
        return np.clip(cv2.GaussianBlur(shadow, (0, 0), rng.uniform(0.7, 4)) * rng.uniform(0.7, 2), 0, 1)
    return np.maximum(shadow, np.roll(shape, (dy // 2, dx // 2), (0, 1)))


def sprite(rng: Random, text: str, font: Font, stacked: bool = False) -> Sprite:
    mask = _reshaped(rng, (_column if stacked else _row)(rng, text, font))
    height, width = mask.shape
    distance = cv2.distanceTransform((mask < 110).astype(np.uint8), cv2.DIST_L2, 3)
    ink = behind = colour(rng)
    fill, shape = _fill(rng, ink, height, width), mask.astype(np.float32) / 255
    hollow = _has(rng, "hollow")
    if hollow:
        shape = np.clip(rng.uniform(2, 3.5) - distance, 0, 1) * (1 - shape)
    if _has(rng, "struck through"):
        left, right = (round(height / 2 + rng.gauss(0, 5)) for _ in range(2))
        cv2.line(shape, (0, left), (width, right), 1, rng.randint(1, 2))
    layers: list[tuple[Image, Image | Colour]] = [(shape, fill)]
    reach = 0.0
    for _ in range(0 if hollow else rng.choice((0, 0, 0, 1, 1, 1, 2))):  # Outlines.
        reach, behind = reach + rng.uniform(1, 5), contrasting(rng, behind, rng.choice((50, 90, 90)))
        layers.append((np.clip(reach + 1 - distance, 0, 1), behind))
    if _has(rng, "shadow"):
        layers.append((_shadow(rng, layers[-1][0]), contrasting(rng, ink)))
    if _has(rng, "plate"):  # Perhaps with a border.
        x, y = (rng.choice((0, rng.randint(0, MARGIN - 4))) for _ in range(2))
        for inset in range(rng.randint(1, 2)):
            plate = np.zeros(mask.shape, np.float32)
            left, top = max(0, x - 4 * inset), max(0, y - 4 * inset)
            plate[top : height - top, left : width - left] = rng.choice((1, 1, rng.uniform(0.5, 1)))
            layers.append((plate, contrasting(rng, ink, 90 if len(layers) == 1 else 0)))
    picture, cover = fill, np.zeros(mask.shape, np.float32)
    for alpha, paint in layers:  # From the front to the back.
        shown = alpha * (1 - cover)
        picture = cv2.blendLinear(picture, np.full_like(fill, paint), cover + np.float32(1e-4), shown)
        cover = cover + shown
    return Sprite(np.dstack((picture, (cover * 255).astype(np.uint8))), ink, len(layers) == 1)


def with_emoji(rng: Random, line: Sprite | None) -> Sprite:
    """The line with coloured emoji before or after it, or a row of emoji alone."""
    height = len(line.picture) - 2 * MARGIN if line else SIZE
    count, gap = rng.choice((1, 1, 2, 3)) if line else rng.randint(1, 8), rng.randint(0, 10)
    chosen = rng.choices(emoji(), k=count) if rng.randrange(2) else [rng.choice(emoji())] * count
    tiles = [cv2.resize(tile, (height, height), interpolation=cv2.INTER_AREA) for tile in chosen]
    row = np.hstack([np.pad(tile, ((MARGIN, MARGIN), (0, gap), (0, 0))) for tile in tiles])
    if not line:
        return Sprite(np.pad(row, ((0, 0), (MARGIN, MARGIN), (0, 0))), colour(rng), False)
    added, before = row.shape[1] + MARGIN // 3, rng.randrange(2)
    picture = np.pad(line.picture, ((0, 0), (added, 0) if before else (0, added), (0, 0)), "edge")
    left = MARGIN if before else picture.shape[1] - MARGIN - row.shape[1]
    np.copyto(picture[:, left : left + row.shape[1]], row, where=row[..., 3:] > 127)
    return line._replace(picture=picture)


def paragraph(rng: Random, lines: list[Sprite]) -> Sprite:
    """The lines one below another."""
    width, gap = max(line.picture.shape[1] for line in lines), rng.randint(2, MARGIN // 2)
    rows = []
    for line in lines:
        spare = width - line.picture.shape[1]
        left = rng.choice((0, spare // 2))
        rows.append(np.pad(line.picture[MARGIN - gap : gap - MARGIN], ((0, 0), (left, spare - left), (0, 0)), "edge"))
    return lines[0]._replace(picture=np.pad(np.vstack(rows), ((MARGIN - gap, MARGIN - gap), (0, 0), (0, 0)), "edge"))


def _on_footage(rng: Random, line: Sprite) -> Image:
    height, width = line.picture.shape[:2]
    picture = background(rng, width, height)
    if line.bare and abs(luma(cv2.mean(picture)[:3]) - luma(line.ink)) < MIN_BARE_CONTRAST:
        picture = cv2.addWeighted(picture, 0.3, np.full_like(picture, contrasting(rng, line.ink, 110)), 0.7, 0)
    paste(picture, line.picture, 0, 0, rng.uniform(0.5, 1) if _has(rng, "translucent") else 1)
    if _has(rng, "next line"):  # The crop catches its edge.
        for side in rng.choice(((-1,), (1,), (-1, 1))):
            offset = side * int((height - 2 * MARGIN) * rng.uniform(1.1, 1.4))
            neighbour = np.roll(line.picture, rng.randrange(width), 1)[MARGIN - 2 : 2 - MARGIN]
            paste(picture, neighbour, 0, offset + MARGIN - 2)
    if _has(rng, "uneven light"):
        glare = np.clip(smooth_noise(rng, width, height, rng.uniform(40, 200)) * 0.25 + 0.3, 0, 0.75)
        picture = cv2.blendLinear(np.full_like(picture, colour(rng)), picture, glare, 1 - glare)
    if _has(rng, "motion blur"):
        picture = cv2.blur(picture, rng.choice(((rng.randint(2, 6), 1), (1, rng.randint(2, 4)))))
    tilt = np.clip(rng.gauss(0, 250 / width), -8, 8) if _has(rng, "tilt") else 0
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), tilt, 1)
    return cv2.warpAffine(picture, turn, (width, height), borderMode=cv2.BORDER_REPLICATE)


def crop(rng: Random, line: Sprite, height: int, ink_pixels: float | None = None) -> Image:
    """The line on footage, at the size and quality that a video might have, cut out and brought to `height`.

    If `ink_pixels` is given, the video shows the ink only that tall.
    """
    picture = _on_footage(rng, line)
    ink_height = len(picture) - 2 * MARGIN
    limits = (0.6, 0.6, 0.8, 0.8) if _has(rng, "loose crop") else (0.35, 0.35, 0.5, 0.5)  # Ink heights of margin.
    top, bottom, left, right = (
        max(0, MARGIN - round(max(ink_height, 24) * rng.triangular(-0.04, most, 0.13))) for most in limits
    )
    picture = picture[top : len(picture) - bottom, left : picture.shape[1] - right]
    rows, columns = picture.shape[:2]
    scale = min(1, ink_pixels / ink_height if ink_pixels else 2 ** rng.triangular(*CROP_HEIGHTS) / rows)
    shown = max(2, round(columns * scale)), max(2, round(rows * scale))
    picture = cv2.resize(picture, shown, interpolation=cv2.INTER_AREA)
    picture = compressed(rng, picture, max(0.5, len(picture) / 36))
    size = max(2, round(columns * height / rows / 8)) * 8, height
    return cv2.resize(picture, size, interpolation=rng.choice((cv2.INTER_LINEAR, cv2.INTER_CUBIC)))
