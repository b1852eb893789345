"""Reads one cropped line. The default recogniser and the Hangul head share a single pass of the backbone."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import cv2
import numpy as np

from captions import models
from captions.recognition.scripts import ALPHABET, FLIPS, OTHER, Kind, is_hangul
from captions.video.picture import Image, resized, with_contrast

STEP = 8  # Pixels of the scaled line to one answer of the recogniser.
WIDEST = 3200  # Pixels. Attention costs the square of the width.
RUNNER_UP = 0.02  # Probability from which another character was seriously weighed.
MOST_RUNNERS_UP = 3
SPACE = 0.25  # Probability from which a space is kept, as both heads favour the blank between words.
PRIOR = 0.5  # Weight of how common a syllable is. The head has learnt the other half from real words.
LEGIBLE = 0.7  # Mean probability that a line's letters need.
SURE = 0.9  # Probability above which a character or a kind is not in doubt.


class Glyph(NamedTuple):
    """A character whose centre is `place` of the way along the line."""

    text: str
    place: float
    confidence: float
    runners_up: str = ""


@dataclass(frozen=True)
class Text:
    """What a line says. `foreign` is the probability that it is in a script that neither head reads."""

    glyphs: list[Glyph]
    foreign: float = 0.0
    nothing: float = 0.0
    backwards: bool = False  # It is mirrored or upside down, so its places fall.

    @property
    def text(self) -> str:
        return "".join(glyph.text for glyph in self.glyphs)

    @cached_property
    def letters(self) -> list[float]:
        """The confidence of each letter and digit."""
        return [glyph.confidence for glyph in self.glyphs if glyph.text.isalnum()]

    @property
    def confidence(self) -> float:
        return sum(self.letters) / max(1, len(self.letters))

    @property
    def doubtful(self) -> bool:
        return min(self.letters, default=0) < SURE

    @cached_property
    def legible(self) -> bool:
        long = len(self.letters) > 3
        # Twigs and railings pass most easily for a few characters.
        needed = LEGIBLE if long else SURE if len(self.letters) == 1 else (LEGIBLE + SURE) / 2
        return self.confidence >= needed and (self.nothing < (0.5 if long else 0.1) or (long and not self.doubtful))

    @property
    def hopeless(self) -> bool:
        """Not worth a second look."""
        return (
            not self.legible
            and self.foreign < 0.5
            and (self.nothing > 0.5 or (len(self.letters) < 3 and self.confidence < 0.5))
        )

    @property
    def merit(self) -> float:
        """For choosing between readings of one line: each sure letter adds to it, and each guess takes away."""
        return sum(2 * confidence - 1.2 for confidence in self.letters)


Reader = Callable[[Image], Text]  # From a level BGR line to what it says.


@cache
def _default_alphabet() -> list[str]:
    metadata = models.session(models.RECOGNISER, models.TAPS).get_modelmeta().custom_metadata_map
    return ["", *metadata["character"].splitlines(), " "]


def spell(probabilities: Image, alphabet: list[str] | str) -> list[Glyph]:
    """Greedy CTC decoding, which keeps each character's place and rivals."""
    best, space = probabilities.argmax(1), alphabet.index(" ")
    best[(best == 0) & (probabilities[:, space] > SPACE)] = space
    starts = np.flatnonzero(np.diff(best, prepend=-1)).tolist()
    glyphs: list[Glyph] = []
    for start, end in zip(starts, [*starts[1:], len(best)], strict=True):
        index = best[start]
        if index == 0 or (alphabet[index].isspace() and (not glyphs or glyphs[-1].text == " ")):
            continue
        step = probabilities[start + probabilities[start:end, index].argmax()]
        rivals = sorted(np.flatnonzero(step > RUNNER_UP).tolist(), key=lambda i: -step[i]) if step[index] < 0.98 else []
        others = "".join(alphabet[i] for i in rivals if i != index and alphabet[i].isalnum())[:MOST_RUNNERS_UP]
        text = " " if alphabet[index].isspace() else alphabet[index]
        glyphs.append(Glyph(text, (start + end) / 2 / len(best), float(step[index]), others))
    return glyphs[:-1] if glyphs and glyphs[-1].text == " " else glyphs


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


def _with_default(own: list[Glyph], default: list[Glyph], reach: float) -> list[Glyph]:
    """A Korean line, in which the default recogniser has the last word on Chinese, Latin letters and digits."""
    glyphs = []
    for glyph in own:
        near = min(default, key=lambda other: abs(other.place - glyph.place), default=None)
        if near and abs(near.place - glyph.place) < reach * (3 if glyph.text == OTHER else 1):
            latin = all(g.text.isascii() and g.text.isalnum() for g in (glyph, near))
            if glyph.text == OTHER or (latin and near.confidence > max(SURE, glyph.confidence)):
                glyph = near
        if glyph.text != OTHER:
            glyphs.append(glyph)
    return glyphs


def _without_echoes(glyphs: list[Glyph], step: float) -> list[Glyph]:
    """A doubtful syllable can come out twice, differently; and in wide fonts its upright vowel as a letter too."""
    for index in range(len(glyphs) - 1, 0, -1):
        a, b = glyphs[index - 1 : index + 1]
        if is_hangul(a.text) and is_hangul(b.text) and b.place - a.place < 1.6 * step:
            loser, winner = sorted((a, b), key=lambda glyph: glyph.confidence)
            rivals = loser.text + winner.runners_up.replace(loser.text, "")
            glyphs[index - 1 : index + 1] = [winner._replace(runners_up=rivals[:MOST_RUNNERS_UP])]
    strokes = {match.start() for match in re.finditer(r"(?<=[가-힣])[Il|ㅣ](?![A-Za-z0-9])", Text(glyphs).text)}
    return [glyph for index, glyph in enumerate(glyphs) if index not in strokes or glyph.confidence > 0.98]


def _read(line: Image) -> tuple[Text, Image]:
    probabilities, taps = models.run_recogniser(line)
    *jamo, kinds, prior = models.session(models.HANGUL).run(None, taps)
    kinds = np.exp(kinds[0])
    default = Text(spell(probabilities, _default_alphabet()), float(kinds[Kind.FOREIGN]), float(kinds[Kind.NOTHING]))
    if jamo[0][0, :, -1].max() < np.log(0.5) and kinds[Kind.KOREAN] < 0.5:
        return default, kinds
    own = _without_echoes(spell(_syllables(jamo, prior), ALPHABET), 1 / len(probabilities))
    hangul = [glyph.confidence for glyph in own if is_hangul(glyph.text)]
    if hangul and (kinds[Kind.KOREAN] > kinds[Kind.PLAIN] or (default.doubtful and max(hangul) > SURE)):
        return replace(default, glyphs=_with_default(own, default.glyphs, 1.1 / len(probabilities))), kinds
    return default, kinds


def recognise(crop: Image) -> Text:
    """Read a level BGR line of any size, also if it is mirrored or upside down."""
    width = round(crop.shape[1] * models.LINE_HEIGHT / len(crop) / STEP) * STEP
    line = resized(with_contrast(crop), min(max(2 * STEP, width), WIDEST), models.LINE_HEIGHT)
    text, kinds = _read(line)
    for kind, flip in FLIPS.items():
        if kinds[kind] > 0.3:
            other = _read(cv2.flip(line, flip))[0]
            if other.merit > text.merit or (other.confidence > SURE and kinds[kind] > SURE):
                backwards = [glyph._replace(place=1 - glyph.place) for glyph in other.glyphs]
                text = replace(other, glyphs=backwards if flip else other.glyphs, backwards=bool(flip))
    return text
