"""Labelled crops for the classifier, as the quantised backbone sees them."""

from functools import cache
from random import Random

import cv2

from captions import models
from captions.recognition.scripts import FLIPS, CropClass, is_hangul
from captions.training.data import texts
from captions.training.data.backgrounds import background, compressed
from captions.training.data.fonts import icon_font, icons, is_icon
from captions.training.data.lines import MAX_STACKED, Sprite, crop, paragraph, sprite, with_emoji
from captions.video.pictures.picture import Image, with_contrast

MAX_WIDTH = 384  # Pixels. Longer lines are squeezed.
WIDTH_STEP = 32  # Pixels. Widths are rounded to this, so that many lines can share a batch.
LANGUAGES = {"ko": 18, "en": 16, "zh": 11, "ja": 1, "accented": 7, "vi": 16, "foreign": 8}  # Weights.
MAX_CHARACTERS = 24
SHORT_SHARE = 0.12  # Lines cut to one or two characters, which must not be taken for icons.
STACKED_SHARES = {"ko": 0.04, "zh": 0.15, "ja": 0.15, "en": 0.05}
ICON_SHARE, EMOJI_SHARE = 0.04, 0.05  # Lines with one beside their text.
# Pixels of ink height at which nobody can read a line. Legible lines start at about twice this.
BLURRED_INK = (2.5, 5.0)

_Drawn = tuple[Image, CropClass]


@cache
def _default_characters() -> frozenset[str]:
    return frozenset(models.default_alphabet())


def _sprite(rng: Random, language: str) -> tuple[Sprite, str]:
    text, font = texts.line(rng, language)
    text = text[:MAX_CHARACTERS].strip()
    if language not in ("foreign", "vi") and rng.random() < SHORT_SHARE:
        text = text[: rng.randint(1, 2)].strip()
    stacked = rng.random() < STACKED_SHARES.get(language, 0)
    if stacked:
        text = text[:MAX_STACKED].strip()
    elif rng.random() < ICON_SHARE:
        text = rng.choice((" ", "")).join(rng.sample((text, rng.choice(icons())), 2))
    line = sprite(rng, text, font, stacked)
    return with_emoji(rng, line) if rng.random() < EMOJI_SHARE else line, "".join(c for c in text if not is_icon(c))


def _line(rng: Random) -> _Drawn:
    [language] = rng.choices(list(LANGUAGES), list(LANGUAGES.values()))
    line, text = _sprite(rng, language)
    picture = crop(rng, line, models.LINE_HEIGHT)
    if language == "foreign" or any(map(is_hangul, text)):
        return picture, CropClass.OTHER_WRITING
    missing = language == "vi" and not _default_characters().issuperset(text)
    return picture, CropClass.MISSING_LETTERS if missing else CropClass.PLAIN


def _readable_sprite(rng: Random) -> Sprite:
    return _sprite(rng, rng.choice(("ko", "zh", "en")))[0]


def _flipped(rng: Random) -> _Drawn:
    flip = rng.choice(list(FLIPS.values()))
    return cv2.flip(crop(rng, _readable_sprite(rng), models.LINE_HEIGHT), flip), CropClass.OTHER_WRITING


def _footage(rng: Random) -> _Drawn:
    height, aspect = rng.randint(14, 120), 2 ** rng.triangular(-0.7, 3, 0)
    picture = compressed(rng, background(rng, round(height * aspect), height), 1.5)
    return cv2.resize(picture, (round(models.LINE_HEIGHT * aspect), models.LINE_HEIGHT)), CropClass.NO_TEXT


def _emoji(rng: Random) -> _Drawn:
    return crop(rng, with_emoji(rng, None), models.LINE_HEIGHT), CropClass.NO_TEXT


def _icons(rng: Random) -> _Drawn:
    text = rng.choice(("", " ")).join(rng.choices(icons(), k=rng.choice((1, 1, 2, 3, 4, 6))))
    return crop(rng, sprite(rng, text, icon_font()), models.LINE_HEIGHT), CropClass.NO_TEXT


def _blurred(rng: Random) -> _Drawn:
    return crop(rng, _readable_sprite(rng), models.LINE_HEIGHT, rng.uniform(*BLURRED_INK)), CropClass.NO_TEXT


def _several_lines(rng: Random) -> _Drawn:
    language, style = rng.choice(("ko", "zh", "en")), rng.getrandbits(32)
    lines = [sprite(Random(style), *texts.line(rng, language)) for _ in range(rng.choice((2, 2, 3, 4)))]
    return crop(rng, paragraph(rng, lines), models.LINE_HEIGHT, rng.uniform(30, 90)), CropClass.SEVERAL_LINES


KINDS = {_line: 77, _flipped: 4, _footage: 4, _emoji: 3, _icons: 4, _blurred: 5, _several_lines: 3}  # Weights.


def labelled_features(rng: Random) -> tuple[Image, CropClass]:
    """The backbone's features of a new crop, and its class."""
    picture, crop_class = rng.choices(list(KINDS), list(KINDS.values()))[0](rng)
    width = min(max(1, round(picture.shape[1] / WIDTH_STEP)) * WIDTH_STEP, MAX_WIDTH)
    picture = cv2.resize(with_contrast(picture), (width, models.LINE_HEIGHT), interpolation=cv2.INTER_CUBIC)
    return models.line_features(picture), crop_class
