"""Reads one cropped line.

PP-OCRv6's recogniser gives each character's probability at each step along the line, which greedy CTC decoding turns
into text. Our Hangul head reads the same pass of the backbone. It spells Korean, and classifies the line: a Korean line
takes the head's text, and a mirrored or upside-down one is flipped and read again.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import cv2
import numpy as np

from captions import models
from captions.recognition.scripts import ALPHABET, FLIPS, OTHER, LineClass, is_hangul
from captions.video.picture import Image, resized, with_contrast

STEP = 8  # Pixels of the scaled line to one answer of the recogniser.
MAX_WIDTH = 3200  # Pixels. Attention costs the square of the width.
RUNNER_UP = 0.02  # Probability from which another character is kept as a runner-up.
MAX_RUNNERS_UP = 3
SPACE = 0.25  # Probability from which a space is kept, as both heads favour the blank between words.
PRIOR = 0.5  # Weight of how common a syllable is. The head has learnt the other half from real words.
LIKELY = 0.5  # Probability above which a class or a character is more likely than not.
LEGIBLE = 0.7  # Mean probability that a line's letters need.
SURE = 0.9  # Probability above which a character or a class is not in doubt.
CERTAIN = 0.98  # Probability above which a character has no runner-up, and is never dropped.
LONG_LINE = 4  # Letters. Twigs and railings are easily read as fewer, so shorter lines need more confidence.
MAX_NO_TEXT_SHORT = 0.1  # Probability of "no text" that such a short line may have.
BREAK_EVEN = 0.6  # Confidence under which a letter is a guess, and lowers a reading's score.
TRY_FLIP = 0.3  # Probability of a flipped class from which the line is read again, flipped.
SAME_PLACE = 1.1  # Steps within which both heads read the same character. Three times that for a wide Chinese one.
DUPLICATE = 1.6  # Steps within which two syllables are one that was read twice. A real one is wider.


class Symbol(NamedTuple):
    """A recognised character, whose centre is `place` of the way along the line."""

    text: str
    place: float
    confidence: float
    runners_up: str = ""


@dataclass(frozen=True)
class Text:
    """What a line says. `unknown_script` and `no_text` are the probabilities of those classes of line."""

    symbols: list[Symbol]
    unknown_script: float = 0.0
    no_text: float = 0.0
    backwards: bool = False  # It is mirrored or upside down, so its places fall.

    @property
    def text(self) -> str:
        return "".join(symbol.text for symbol in self.symbols)

    @cached_property
    def confidences(self) -> list[float]:
        """The confidence of each letter and digit."""
        return [symbol.confidence for symbol in self.symbols if symbol.text.isalnum()]

    @property
    def confidence(self) -> float:
        return sum(self.confidences) / max(1, len(self.confidences))

    @property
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
        return len(self.confidences) < 3

    @property
    def hopeless(self) -> bool:
        """Whether it is not worth reading again."""
        not_text = self.no_text > LIKELY or (self.tiny and self.confidence < LIKELY)
        return not_text and not self.legible and self.unknown_script < LIKELY

    @property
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


@cache
def _default_alphabet() -> list[str]:
    metadata = models.session(models.RECOGNISER).get_modelmeta().custom_metadata_map
    return ["", *metadata["character"].splitlines(), " "]


def decode_ctc(probabilities: Image, alphabet: list[str] | str) -> list[Symbol]:
    """Greedy CTC decoding, which keeps each character's place and runners-up."""
    best, space = probabilities.argmax(1), alphabet.index(" ")
    best[(best == 0) & (probabilities[:, space] > SPACE)] = space
    starts = np.flatnonzero(np.diff(best, prepend=-1)).tolist()
    symbols: list[Symbol] = []
    for start, end in zip(starts, [*starts[1:], len(best)], strict=True):
        index = best[start]
        if index == 0 or (alphabet[index].isspace() and (not symbols or symbols[-1].text == " ")):
            continue
        step = probabilities[start + probabilities[start:end, index].argmax()]
        rivals = np.flatnonzero(step > RUNNER_UP).tolist() if step[index] < CERTAIN else []
        rivals.sort(key=lambda i: -step[i])
        others = "".join(alphabet[i] for i in rivals if i != index and alphabet[i].isalnum())[:MAX_RUNNERS_UP]
        text = " " if alphabet[index].isspace() else alphabet[index]
        symbols.append(Symbol(text, (start + end) / 2 / len(best), float(step[index]), others))
    return symbols[:-1] if symbols and symbols[-1].text == " " else symbols


def _syllables(scores: list[Image], prior: Image) -> Image:
    """The Hangul head's probabilities over its whole alphabet, from those of the three jamo."""
    single, initial, medial, final = (part[0] for part in scores)
    steps = np.flatnonzero(single[:, -1] > np.log(RUNNER_UP))
    sums = initial[steps, :, None, None] + medial[steps, None, :, None] + final[steps, None, None] + PRIOR * prior
    shares = np.exp(sums.reshape(len(steps), prior.size))
    probabilities = np.zeros((len(single), len(ALPHABET)), np.float32)
    probabilities[:, : -prior.size] = np.exp(single[:, :-1])
    probabilities[steps, -prior.size :] = shares / shares.sum(1, keepdims=True) * np.exp(single[steps, -1:])
    return probabilities


def _with_default(own: list[Symbol], default: list[Symbol], reach: float) -> list[Symbol]:
    """A Korean line, in which the default recogniser decides Chinese, Latin letters and digits."""
    symbols = []
    for symbol in own:
        near = min(default, key=lambda other: abs(other.place - symbol.place), default=None)
        if near and abs(near.place - symbol.place) < reach * (3 if symbol.text == OTHER else 1):
            latin = all(g.text.isascii() and g.text.isalnum() for g in (symbol, near))
            if symbol.text == OTHER or (latin and near.confidence > max(SURE, symbol.confidence)):
                symbol = near
        if symbol.text != OTHER:
            symbols.append(symbol)
    return symbols


def _without_duplicates(symbols: list[Symbol], step: float) -> list[Symbol]:
    """A doubtful syllable can come out twice, differently; and in wide fonts its upright vowel as a letter too."""
    for index in range(len(symbols) - 1, 0, -1):
        a, b = symbols[index - 1 : index + 1]
        if is_hangul(a.text) and is_hangul(b.text) and b.place - a.place < DUPLICATE * step:
            loser, winner = sorted((a, b), key=lambda symbol: symbol.confidence)
            rivals = loser.text + winner.runners_up.replace(loser.text, "")
            symbols[index - 1 : index + 1] = [winner._replace(runners_up=rivals[:MAX_RUNNERS_UP])]
    strokes = {match.start() for match in re.finditer(r"(?<=[가-힣])[Il|ㅣ](?![A-Za-z0-9])", Text(symbols).text)}
    return [symbol for index, symbol in enumerate(symbols) if index not in strokes or symbol.confidence > CERTAIN]


def _read(line: Image) -> tuple[Text, Image]:
    probabilities, taps = models.run_recogniser(line)
    *jamo, classes, prior = models.session(models.HANGUL).run(None, taps)
    classes = np.exp(classes[0])
    symbols = decode_ctc(probabilities, _default_alphabet())
    default = Text(symbols, float(classes[LineClass.UNKNOWN_SCRIPT]), float(classes[LineClass.NO_TEXT]))
    best_syllable = jamo[0][0, :, -1].max()  # The log-probability of any syllable, at the likeliest step.
    if best_syllable < np.log(LIKELY) and classes[LineClass.KOREAN] < LIKELY:
        return default, classes
    own = _without_duplicates(decode_ctc(_syllables(jamo, prior), ALPHABET), 1 / len(probabilities))
    hangul = [symbol.confidence for symbol in own if is_hangul(symbol.text)]
    korean = classes[LineClass.KOREAN] > classes[LineClass.PLAIN]
    if hangul and (korean or (default.doubtful and max(hangul) > SURE)):
        return replace(default, symbols=_with_default(own, default.symbols, SAME_PLACE / len(probabilities))), classes
    return default, classes


def recognise(crop: Image) -> Text:
    """Read a level BGR line of any size, also if it is mirrored or upside down."""
    width = round(crop.shape[1] * models.LINE_HEIGHT / len(crop) / STEP) * STEP
    line = resized(with_contrast(crop), min(max(2 * STEP, width), MAX_WIDTH), models.LINE_HEIGHT)
    text, classes = _read(line)
    for line_class, flip in FLIPS.items():
        if classes[line_class] > TRY_FLIP:
            other = _read(cv2.flip(line, flip))[0]
            if other.score > text.score or (other.confidence > SURE and classes[line_class] > SURE):
                backwards = [symbol._replace(place=1 - symbol.place) for symbol in other.symbols]
                text = replace(other, symbols=backwards if flip else other.symbols, backwards=bool(flip))
    return text
