"""Trains the scout: a very small network that marks where a frame may hold text, and how tall that text is."""

from collections.abc import Iterator
from itertools import chain, count
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from captions import models
from captions.detection.scouting.scout import CELL
from captions.training.data import sources, texts
from captions.training.data.backgrounds import background, compressed, paste
from captions.training.data.lines import MARGIN, Sprite, contrasting, luma, sprite
from captions.training.fitting import export, fit, prepare
from captions.video.pictures.picture import Image, resized

SIDE = 192  # Pixels of a training scene.
SCENES, SPRITES, STEPS, BATCH = 45_000, 6_000, 32_000, 24
CALIBRATION_SCENES = 300
LEARNING_RATE = 6e-3
SIZE_WEIGHT = 0.03  # Of the error in height, beside that in finding the text.
MIN_INK_CHANGE = 4  # Levels by which ink must vary more than the footage. Fainter ink is not judged.
TEXT_FREE = 0.5  # The detector's greatest probability in an illustration that counts as footage.
MIN_COVER = 0.24  # Share of a cell that ink must cover for it to be labelled as text.
# The share of lines, scenes or batches that get each effect.
SHARES = {
    "short": 0.35,
    "spaced out": 0.06,
    "stacked": 0.1,
    "long line": 0.08,
    "translucent": 0.2,
    "hue only": 0.15,
    "soft footage": 0.2,
    "page": 0.1,
    "decorated page": 0.2,
    "paper": 0.3,
    "compressed": 0.5,
    "mirrored": 0.3,
    "transposed": 0.2,
}


def _has(rng: Random, effect: str) -> bool:
    return rng.random() < SHARES[effect]


def _layer(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


class ScoutNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.edges, self.level = nn.Conv2d(3, 32, 6, 4, 1, bias=False), nn.BatchNorm2d(32)
        with torch.no_grad():  # Most filters start without a response to flat colour, as edge detectors.
            self.edges.weight[2:] -= self.edges.weight[2:].mean((2, 3), keepdim=True)
            self.level.weight.fill_(1)
        self.fine = nn.Sequential(_layer(32, 32, 2), _layer(32, 32))
        self.middle = nn.Sequential(_layer(32, 48, 2), _layer(48, 48))
        self.coarse = nn.Sequential(_layer(48, 48, 2), _layer(48, 48), _layer(48, 48))
        self.merge = _layer(48, 32)
        self.out = nn.Sequential(_layer(32, 32, size=1), nn.Conv2d(32, 2, 1))

    def forward(self, planes: Tensor) -> Tensor:
        """From Y, U and V to each cell's log-odds of text, and log2 of that text's height in cells."""
        # The ceiling lets a faint edge count nearly as much as a strong one.
        fine = self.fine(self.level(self.edges(planes.float())).clamp(0, 2))
        middle = self.middle(fine)
        middle = self.merge(middle + functional.interpolate(self.coarse(middle), scale_factor=2.0))
        return self.out(fine + functional.interpolate(middle, scale_factor=2.0))


def _without_text() -> list[Image]:
    """More kinds of footage than the wallpapers have: every illustration in which the detector finds no text."""
    photos = []
    for path in sources.files("illustrations"):
        photo = cv2.imread(str(path))
        if photo is not None and min(photo.shape[:2]) >= 150 and photo.std() > 25:
            scale = min(1, 640 / max(photo.shape))
            photo = resized(photo, *(max(1, round(side * scale / 32)) * 32 for side in photo.shape[1::-1]))
            if models.session(models.DETECTOR).run(None, models.paddle_input(photo))[0].max() < TEXT_FREE:
                photos += [photo, resized(photo, photo.shape[1] // 2, photo.shape[0] // 2)]
    return photos


def _place(rng: Random, picture: Image, heights: Image, line: Sprite, height: float, at: Image, angle: float) -> None:
    """Draw the line, and write its height over its ink in `heights`, or -1 if it can hardly be seen."""
    rows, columns = line.picture.shape[:2]
    scale = height / (rows - 2 * MARGIN)
    centre = np.array((columns, rows)) * scale / 2
    turn = cv2.getRotationMatrix2D(tuple(centre), angle, 1)
    turn[:, 2] += at - centre
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (2 * centre - 2 * MARGIN * scale) + MARGIN * scale
    area = np.zeros((SIDE, SIDE), np.uint8)
    cv2.fillConvexPoly(area, cv2.transform(corners[None], turn).round().astype(np.int32), 1)
    if not area.any() or heights[area > 0].any():
        return
    small = cv2.warpAffine(
        cv2.resize(line.picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), turn, area.shape
    )
    small[heights > 0] = 0  # Its plate must not cover another line.
    before = picture.copy()
    paste(picture, small, 0, 0, rng.uniform(0.15, 0.8) if _has(rng, "translucent") else 1)
    if line.bare and _has(rng, "hue only") and abs(luma(line.ink) - 128) < 100:  # Only its hue sets it apart.
        tinted = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV)
        tinted[..., 0] = cv2.cvtColor(before, cv2.COLOR_BGR2GRAY)
        picture[:] = cv2.cvtColor(tinted, cv2.COLOR_YUV2BGR)
    change = cv2.meanStdDev(cv2.subtract(picture, before, dtype=cv2.CV_16S), mask=area)[1].max()
    texture = cv2.meanStdDev(cv2.subtract(before, cv2.blur(before, (9, 9)), dtype=cv2.CV_16S), mask=area)[1].max()
    heights[area > 0] = height if change > MIN_INK_CHANGE + texture else -1


def _page(rng: Random, picture: Image, heights: Image, line: Sprite) -> None:
    """A block of close lines in one style, as on a notice or in a chat. From afar it looks like a texture."""
    height = 2 ** rng.triangular(2.2, 5, 3)
    scale = height / (len(line.picture) - 2 * MARGIN)
    row = cv2.resize(line.picture[:, MARGIN:-MARGIN], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    left, top = (max(0, rng.randint(-SIDE, SIDE // 2)) for _ in range(2))
    block = picture[top:, left : left + row.shape[1]]
    if line.bare or _has(rng, "paper"):
        paper = np.full_like(block, contrasting(rng, line.ink, rng.choice((40, 110, 110))))
        cover = rng.choice((1, 1, rng.uniform(0.6, 1)))
        block[:] = cv2.addWeighted(paper, cover, block, 1 - cover, 0)
    for y in np.arange(0, len(block), height * rng.triangular(1.05, 2, 1.2)):
        paste(block, np.roll(row, rng.randrange(row.shape[1]), 1), 0, round(y - MARGIN * scale))
        heights[top + round(y) : top + round(y + height), left : left + row.shape[1]] = height


def _scene(rng: Random, sprites: list[Sprite], long: list[Sprite], photos: list[Image]) -> tuple[Image, Image]:
    picture = background(rng, SIDE, SIDE, rng.choice((photos, None)))
    heights = np.zeros((SIDE, SIDE), np.float32)
    if _has(rng, "soft footage"):  # Footage is often softer than the text on it.
        picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.4, 2))
    if _has(rng, "page"):
        _page(rng, picture, heights, rng.choice(long))
    for _ in range(rng.choice((0, 1, 1, 2, 3, 4))):
        height, at = 2 ** rng.uniform(2, 6.1), np.array((rng.uniform(0, SIDE), rng.uniform(0, SIDE)))
        angle = rng.choices((0, 90, rng.uniform(-45, 45)), (75, 13, 12))[0]
        step = np.array((np.sin(np.radians(angle)), np.cos(np.radians(angle)))) * (height * rng.uniform(1.1, 1.6) + 1)
        for row in range(rng.choice((1, 1, 1, 2, 2, 4))):
            line = rng.choice(long if _has(rng, "long line") else sprites)
            _place(rng, picture, heights, line, height, at + row * step, angle)
    if _has(rng, "compressed"):
        picture = compressed(rng, picture, 0.6)
    cells = heights.reshape(SIDE // CELL, CELL, SIDE // CELL, CELL)
    cover, tallest = (cells > 0).mean((1, 3)), cells.max((1, 3))
    # Cells that the ink hardly covers are not judged.
    labels = np.where(cover > MIN_COVER, tallest, np.where((cover > 0) | (cells.min((1, 3)) < 0), -1, 0))
    return cv2.cvtColor(picture, cv2.COLOR_BGR2YUV).transpose(2, 0, 1), labels.astype(np.float32)


def _varied(rng: Random, planes: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """The same scenes mirrored, turned, in other colours and at another exposure."""
    for axis in (-1, -2):
        if _has(rng, "mirrored"):
            planes, labels = planes.flip(axis), labels.flip(axis)
    if _has(rng, "transposed"):
        planes, labels = planes.mT, labels.mT
    gain = torch.empty(len(planes), 3, 1, 1).uniform_(0.55, 1.1)
    gain *= torch.where(torch.rand_like(gain) < torch.tensor([0.1, 0.4, 0.4])[:, None, None], -1, 1)
    shift = 128 - 128 * gain + (1 - gain.abs()) * torch.randn_like(gain) * torch.tensor([60, 10, 10])[:, None, None]
    return torch.addcmul(shift, planes.float(), gain).contiguous(memory_format=torch.channels_last), labels


def train(rng: Random) -> None:
    prepare(rng)
    sprites, photos = [], _without_text()
    for _ in range(SPRITES):
        text, font = texts.line(rng, rng.choice(("zh", "zh", "zh", "ko", "ko", "en", "en", "en", "foreign")))
        text = text[: rng.randint(1, 3)].strip() if _has(rng, "short") else text
        text = " ".join(text[:8].replace(" ", "")) if _has(rng, "spaced out") else text
        sprites.append(sprite(rng, text, font, stacked=_has(rng, "stacked")))
    long: list[Sprite] = []
    while len(long) < SPRITES // 10:
        language = rng.choice(("zh", "zh", "ko", "en"))
        text, font = texts.line(rng, language)
        more = (texts.line(rng, language)[0] for _ in range(8))
        line = sprite(rng, ("" if language == "zh" else " ").join([text, *filter(font.draws, more)]), font)
        long += [line] if line.bare or _has(rng, "decorated page") else []
    scenes, truths = torch.empty(SCENES, 3, SIDE, SIDE, dtype=torch.uint8), torch.empty(SCENES, *[SIDE // CELL] * 2)
    for index in range(SCENES):
        scenes[index], truths[index] = map(torch.from_numpy, _scene(rng, sprites, long, photos))
    model = ScoutNetwork().to(memory_format=torch.channels_last)

    def losses() -> Iterator[Tensor]:
        for batch in chain.from_iterable(torch.randperm(SCENES).split(BATCH) for _ in count()):
            planes, labels = _varied(rng, scenes[batch], truths[batch])
            with torch.autocast("cpu", torch.bfloat16):
                odds, size = model(planes).float().unbind(1)
            text = labels > 0
            # Small text covers few cells, and would otherwise be given up for the large.
            weight = torch.where(text, (20 / labels.clamp(min=1)).clamp(0.6, 2), (labels == 0).float())
            found = functional.binary_cross_entropy_with_logits(odds, text.float(), weight)
            yield found + SIZE_WEIGHT * functional.smooth_l1_loss(size[text], (labels[text] / CELL).log2())

    fit(model, losses(), STEPS, LEARNING_RATE)
    export(model, list(_examples(rng)), ["cells"], ["/edges/", "/out/out.1/"], models.SCOUT)


def _examples(rng: Random) -> Iterator[dict[str, Image]]:
    sprites = [sprite(rng, *texts.line(rng, language)) for language in ("zh", "ko", "en") * 20]
    for _ in range(CALIBRATION_SCENES):
        yield {"planes": _scene(rng, sprites, sprites, [])[0][None]}
