"""Pictures without text: photographs, cut-outs and procedural clutter, and the wear of video compression."""

from functools import cache
from random import Random

import cv2
import numpy as np

from captions.training.data import sources
from captions.video.pictures.picture import Image

Colour = tuple[float, float, float]

CAPTION_COLOUR_SHARE = 0.45  # Of colours: white, black or yellow.
PHOTO_SHARE = 0.75  # Of backgrounds. The others are noise.
RECOLOURED_SHARE = 0.4  # Of photographs, whose channels are shuffled.
FILLED_SHARE = 0.5  # Of the grids among the clutter.
BLURRED_SHARE, NOISY_SHARE = 0.3, 0.2  # Of compressed pictures.


def colour(rng: Random) -> Colour:
    """White, black and yellow as often as captions have them."""
    if rng.random() < CAPTION_COLOUR_SHARE:
        return rng.choice(((255, 255, 255), (255, 255, 255), (0, 0, 0), (0, 0, 0), (0, 230, 255)))
    return rng.uniform(0, 255), rng.uniform(0, 255), rng.uniform(0, 255)


def smooth_noise(rng: Random, width: int, height: int, grain: float, channels: int = 1) -> Image:
    """Noise of about unit strength whose features are `grain` pixels across."""
    shape = (int(height / grain) + 2, int(width / grain) + 2, channels)
    coarse = np.random.default_rng(rng.getrandbits(32)).standard_normal(shape, np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def paste(picture: Image, sprite: Image, x: int, y: int, opacity: float = 1.0) -> None:
    """Lay a BGRA sprite over a picture, in place."""
    target = picture[max(0, y) : max(0, y + sprite.shape[0]), max(0, x) : max(0, x + sprite.shape[1])]
    part = sprite[max(0, -y) :, max(0, -x) :][: target.shape[0], : target.shape[1]]
    if target.size:
        alpha = part[..., 3].astype(np.float32) * np.float32(opacity / 255)
        target[:] = cv2.blendLinear(cv2.cvtColor(part, cv2.COLOR_BGRA2BGR), target, alpha, 1 - alpha)


@cache
def _photos() -> list[Image]:
    photos: list[Image] = []
    for path in sources.files("photos"):
        photo = np.asarray(cv2.imread(str(path)))
        for width in (sources.PHOTO_WIDTH, sources.PHOTO_WIDTH // 2, sources.PHOTO_WIDTH // 4):
            scale = min(1, width / photo.shape[1])
            photos.append(cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    return photos


@cache
def _stamps() -> list[Image]:
    stamps = (np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED)) for path in sources.files("stamps"))
    return [stamp for stamp in stamps if stamp.shape[2:] == (4,) and stamp.dtype == np.uint8]


def _photo(rng: Random, photo: Image, width: int, height: int) -> Image:
    centre = (rng.uniform(0, photo.shape[1]), rng.uniform(0, photo.shape[0]))
    turn = cv2.getRotationMatrix2D(centre, rng.choice((0, 0, 90, rng.uniform(0, 360))), rng.uniform(0.8, 1.6))
    turn[:, 2] += np.subtract((width / 2, height / 2), centre)
    picture = cv2.warpAffine(photo, turn, (width, height), borderMode=cv2.BORDER_REFLECT)
    if rng.random() < RECOLOURED_SHARE:
        picture = np.ascontiguousarray(picture[..., rng.choices(range(3), k=3)])
    gain = rng.uniform(0.5, 1.8)
    return cv2.addWeighted(picture, gain, picture, 0, 110 * (1 - gain) + rng.uniform(-40, 60))


def _clutter(rng: Random, picture: Image) -> None:
    """What is most easily taken for text: railings, windows, stripes, dots, twigs and borders."""
    height, width = picture.shape[:2]
    x, y, ink = rng.randrange(width), rng.randrange(height), colour(rng)
    size, thickness, smooth = 2 ** rng.uniform(1.5, 5.5), rng.choice((1, 1, 2, 3, 5)), cv2.LINE_AA
    shape = rng.randrange(6)
    if shape == 0:
        corner = (x + rng.randint(-width, width), y + rng.randint(-height, height) // rng.choice((1, 5)))
        cv2.rectangle(picture, (x, y), corner, ink, rng.choice((-1, thickness)))
    elif shape == 1:
        steps = [(rng.gauss(0, size), rng.gauss(0, size)) for _ in range(rng.randint(2, 14))]
        cv2.polylines(
            picture, [(np.cumsum(steps, 0) + np.array((x, y))).astype(np.int32)], False, ink, thickness, smooth
        )
    elif shape == 2:
        for _ in range(rng.randint(3, 60)):
            centre = (int(rng.gauss(x, 3 * size)), int(rng.gauss(y, 3 * size)))
            axes = (int(size * rng.random() / 2), int(size * rng.random() / 2))
            cv2.ellipse(picture, centre, axes, rng.uniform(0, 180), 0, 360, rng.choice((ink, colour(rng))), -1, smooth)
    else:
        dx, dy = int(size * rng.choice((0, 0, rng.random()))), int(size * rng.uniform(0.3, 4))
        step, rise, rows = dx + thickness + size * rng.uniform(0.1, 0.8), rng.gauss(0, 0.1), rng.randint(1, 4)
        draw, filled = rng.choice((cv2.rectangle, cv2.line)), rng.random() < FILLED_SHARE
        for column in range(rng.randint(3, 25)):
            for row in range(rows):
                left, top = int(x + column * step), int(y + column * step * rise + row * dy * 1.4)
                draw(picture, (left, top), (left + dx, top + dy), ink, thickness + filled * dx // 2, smooth)


def background(rng: Random, width: int, height: int, photos: list[Image] | None = None) -> Image:
    if rng.random() < PHOTO_SHARE:
        picture = _photo(rng, rng.choice(photos or _photos()), width, height)
    else:
        grains = (2 ** rng.uniform(0.5, 8) for _ in range(2))
        noise = sum(smooth_noise(rng, width, height, grain, 3) * rng.uniform(0, 6) ** 2 for grain in grains)
        picture = np.clip(noise + np.array(colour(rng), np.float32), 0, 255).astype(np.uint8)
    for _ in range(rng.choice((0, 0, 1, 2, 5))):
        stamp = rng.choice(_stamps())
        scale = rng.uniform(40, 300) / max(stamp.shape)
        stamp = cv2.resize(stamp, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        paste(picture, stamp, rng.randint(-50, width), rng.randint(-50, height))
    cluttered = picture.copy()
    for _ in range(rng.choice((0, 0, 1, 3, 6))):
        _clutter(rng, cluttered)
    strength = rng.uniform(0.3, 1)
    return cv2.addWeighted(cluttered, strength, picture, 1 - strength, 0)


def compressed(rng: Random, picture: Image, most_blur: float) -> Image:
    if rng.random() < BLURRED_SHARE:
        picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.2, most_blur))
    if rng.random() < NOISY_SHARE:
        noise = smooth_noise(rng, picture.shape[1], picture.shape[0], 1.2, 3) * rng.uniform(1, 8)
        picture = np.clip(picture + noise, 0, 255).astype(np.uint8)
    _, data = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, rng.randint(40, 95)))
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))
