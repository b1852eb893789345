"""Reads one cropped line.

The backbone turns the line into features, from which the classifier tells its kind. The rest of PP-OCRv6's
recogniser, the default, spells the line. Unless that is surely all, our Hangul head reads the same pass. It spells
Korean, checks the spaces in Latin, and knows a mirrored or upside-down line, which is flipped and read again.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from captions import models
from captions.recognition import hangul, latin
from captions.recognition.ctc import CERTAIN, LIKELY, SURE, Symbol, decode_ctc
from captions.recognition.scripts import COMMON_SYLLABLES, FLIPS, CropClass, LineClass, is_hangul
from captions.video.pictures.picture import Image, resized, with_contrast

STEP = 8  # Pixels of the scaled line to one answer of the recogniser.
MAX_WIDTH = 3200  # Pixels. Attention costs the square of the width.
LEGIBLE = 0.7  # Mean probability that a line's letters need.
LONG_LINE = 4  # Letters. Twigs and railings are easily read as fewer, so shorter lines need more confidence.
FEW_LETTERS = 2  # Up to this many, a reading is tiny: a logo, a badge or a piece of a line.
MAX_NO_TEXT_SHORT = 0.1  # Probability of "no text" that such a short line may have.
TWO_ROWS = 0.1  # Probability of several lines from which an unsure reading may be of two rows.
ICON = 0.9  # Probability of "no text" from which doubtful Hangul at the end of a line is an icon.
GUESS = 0.3  # Confidence under which five in six syllables are wrong.
ICON_REACH = 5  # Columns of the backbone's map, of 4 pixels each, that an icon covers on each side of its centre.
MARKED_LETTER = re.compile("[\u00c0-\u024f]")  # Latin letters with accents and other marks.
BREAK_EVEN = 0.6  # Confidence under which a letter is a guess, and lowers a reading's score.
MIN_SCORE_GAIN = 0.3  # By which a reading must score higher to replace another: about one more sure letter.
TRY_FLIP = 0.3  # Probability of a flipped class from which the line is read again, flipped.
LATIN_WORD = re.compile("[A-Za-z] ?[A-Za-z] ?[A-Za-z]")  # Enough letters for a space or a vowel to have been lost.


@dataclass(frozen=True)
class Text:
    """What a line says. `unknown_script`, `no_text` and `several_lines` are the probabilities of those classes."""

    symbols: list[Symbol]
    unknown_script: float = 0.0
    no_text: float = 0.0
    several_lines: float = 0.0
    backwards: bool = False  # It is mirrored or upside down, so its places fall.

    @cached_property
    def text(self) -> str:
        return "".join(symbol.text for symbol in self.symbols)

    @cached_property
    def confidences(self) -> list[float]:
        """The confidence of each letter and digit."""
        return [symbol.confidence for symbol in self.symbols if symbol.text.isalnum()]

    @cached_property
    def confidence(self) -> float:
        return sum(self.confidences) / max(1, len(self.confidences))

    @cached_property
    def doubtful(self) -> bool:
        return min(self.confidences, default=0) < SURE

    @cached_property
    def legible(self) -> bool:
        if len(self.confidences) >= LONG_LINE:
            return self.confidence >= LEGIBLE and (self.no_text < LIKELY or not self.doubtful)
        needed = SURE if len(self.confidences) == 1 else (LEGIBLE + SURE) / 2
        return self.confidence >= needed and self.no_text < MAX_NO_TEXT_SHORT

    @property
    def tiny(self) -> bool:
        return len(self.confidences) <= FEW_LETTERS

    @property
    def may_be_two_rows(self) -> bool:
        return self.several_lines > (TWO_ROWS if self.confidence < SURE else SURE)

    @property
    def hopeless(self) -> bool:
        """Whether it is not worth reading again."""
        not_text = self.no_text > LIKELY or (self.tiny and self.confidence < LIKELY)
        return not_text and not self.legible and self.unknown_script < LIKELY

    @cached_property
    def score(self) -> float:
        """For choosing between readings of one line: each sure letter adds to it, and each guess takes away."""
        return sum(confidence - BREAK_EVEN for confidence in self.confidences)


Reader = Callable[[Image], Text]  # From a level BGR line to what it says.


class Readers(NamedTuple):
    """`check` tells whether a line has changed. It never binarises, since that depends on the footage behind."""

    read: Reader
    check: Reader

    @property
    def binarises(self) -> bool:
        return self.read is not self.check


def _classify(features: Image) -> list[float]:
    """The probability of each CropClass."""
    [scores] = models.session(models.CLASSIFIER).run(None, {models.FEATURES: np.ascontiguousarray(features)})
    return [float(probability) for probability in np.exp(scores[0])]


def _without_icons(symbols: list[Symbol], features: Image) -> list[Symbol]:
    """The head can read an icon at either end of a line as a jamo or a rare syllable, so the classifier looks at it.

    A common syllable stays, unless it is a guess and a word of its own: the classifier errs on some, and one lost
    syllable can hide a keyword.
    """
    ends = symbols[:1] + symbols[1:][-1:]
    apart = [end for end, inner in zip(ends, symbols[1:2] + symbols[-2:-1], strict=False) if inner.text == " "]

    def is_icon(symbol: Symbol) -> bool:
        is_likely = symbol.text in COMMON_SYLLABLES and not (symbol.confidence < GUESS and symbol in apart)
        if not is_hangul(symbol.text) or is_likely or symbol.confidence > CERTAIN:
            return False
        centre = round(symbol.place * features.shape[3])
        return _classify(features[..., max(0, centre - ICON_REACH) : centre + ICON_REACH])[CropClass.NO_TEXT] > ICON

    return [symbol for symbol in symbols if not (symbol in ends and is_icon(symbol))]


def _lacks_letters(default: Text, own: list[Symbol]) -> bool:
    """Whether the readings bear out the classifier: the default has marked letters, or fewer than the head sees."""
    letters = sum(symbol.text.isalpha() and symbol.text.isascii() for symbol in own)
    dropped = letters > sum(map(str.isalpha, default.text))
    return " " in default.text and (dropped or bool(MARKED_LETTER.search(default.text)))


def _read(line: Image) -> tuple[Text, Image]:
    """The reading, and the probability of each LineClass."""
    features = models.line_features(line)
    crop, (probabilities, taps) = _classify(features), models.run_recogniser(features)
    default = Text(decode_ctc(probabilities, models.default_alphabet()))
    plain, has_latin = crop[CropClass.PLAIN] > CERTAIN, LATIN_WORD.search(default.text)
    if plain and not default.doubtful and not has_latin:
        return default, np.zeros(len(LineClass))
    own, classes, spaces = hangul.read(taps)
    unknown, no_text = float(classes[LineClass.UNKNOWN_SCRIPT]), float(classes[LineClass.NO_TEXT])
    # The head has seen no emoji, blur, paragraphs or accents, and takes them for a script. The classifier overrules it.
    if plain or crop[CropClass.NO_TEXT] + crop[CropClass.SEVERAL_LINES] > SURE:
        unknown = 0
    step, symbols = 1 / len(probabilities), default.symbols
    if any(is_hangul(symbol.text) for symbol in own):
        own = _without_icons(own, features)
    confidences = [symbol.confidence for symbol in own if is_hangul(symbol.text)]
    korean = classes[LineClass.KOREAN] > classes[LineClass.PLAIN]
    if confidences and (korean or (default.doubtful and max(confidences) > SURE)):
        symbols = hangul.with_default(own, symbols, step)
    elif has_latin and crop[CropClass.MISSING_LETTERS] > LIKELY and _lacks_letters(default, own):
        # The default drops such letters. The head reads them without their marks, which still shows the words.
        symbols, unknown = hangul.with_default(own, symbols, step), 1
    elif has_latin:
        symbols = latin.respaced(symbols, line, [probabilities[:, -1], spaces])
    # The classifier also takes some short stickers for emoji, so it cannot overrule a sure reading.
    if crop[CropClass.NO_TEXT] > SURE and Text(symbols).confidence < SURE:
        no_text = max(no_text, crop[CropClass.NO_TEXT])
    return Text(symbols, unknown, no_text, crop[CropClass.SEVERAL_LINES]), classes


def recognise(crop: Image) -> Text:
    """Read a level BGR line of any size, also if it is mirrored or upside down."""
    width = round(crop.shape[1] * models.LINE_HEIGHT / len(crop) / STEP) * STEP
    line = resized(with_contrast(crop), min(max(2 * STEP, width), MAX_WIDTH), models.LINE_HEIGHT)
    text, classes = _read(line)
    for line_class, flip in FLIPS.items():
        if classes[line_class] > TRY_FLIP:
            other = _read(cv2.flip(line, flip))[0]
            # Characters such as 六合 look the same in a mirror, which changes only their order.
            symmetric = not text.doubtful and sorted(other.text) == sorted(text.text)
            better = other.score > text.score or (other.confidence > SURE and classes[line_class] > SURE)
            if better and not symmetric:
                backwards = [symbol._replace(place=1 - symbol.place) for symbol in other.symbols]
                text = replace(other, symbols=backwards if flip else other.symbols, backwards=bool(flip))
    return text
