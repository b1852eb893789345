"""Decides where the spaces are in a Latin line.

Outlines fill the gaps between words, and letter spacing opens gaps inside them. Both mislead the default recogniser. So
between each two letters, its probability of a space is weighed with the Hangul head's and with the gap in the picture.
"""

from itertools import pairwise

import cv2
import numpy as np

from captions.recognition.ctc import Symbol
from captions.video.pictures.picture import Image

BODY_INK = 0.4  # Share of the fullest row's ink from which a row is in the letters' body, not an ascender or descender.
MIN_LETTER_HEIGHT = 0.2  # Share of the line's height. Lower shapes are dots and specks.
MIN_GAPS = 0.6  # Gaps to each letter. With fewer, the letters touch or were not found, so the gaps mean nothing.
USUAL_GAP = 40  # The percentile of the gaps that stands for those inside words.
GAP_VARIATION = 1.5  # Times the usual gap that one inside a word may well be.
MAX_LOGIT = 7  # Beyond this, a network's certainty counts for no more.
# A space needs a positive sum of both networks' logits, SPACE_BIAS, and GAP_WEIGHT for each body height by which the
# gap is wider than usual. The bias is there because the networks favour the blank.
SPACE_BIAS, GAP_WEIGHT = 2, 40
MAX_EXCESS = 0.2  # Body heights beyond which a gap counts for no more, so that it cannot outvote two sure networks.


def _shapes(ink: Image) -> tuple[Image, int]:
    """The parts of this mask that may be letters, and their number. What reaches the top or bottom is background."""
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(ink, connectivity=4)
    top, height = boxes[:, cv2.CC_STAT_TOP], boxes[:, cv2.CC_STAT_HEIGHT]
    letters = (top > 0) & (top + height < len(ink)) & (height > MIN_LETTER_HEIGHT * len(ink))
    letters[0] = False
    return letters.take(np.asarray(labels, np.intp)), int(letters.sum())


def _gaps(line: Image, letters: int) -> list[tuple[float, float]]:
    """The place of each gap between letters, and by how many body heights it is wider than the usual one."""
    grey = cv2.cvtColor(line, cv2.COLOR_BGR2GRAY)
    bright = cv2.threshold(grey, 0, 255, cv2.THRESH_OTSU)[1]
    ink, _ = min(_shapes(bright), _shapes(cv2.bitwise_not(bright)), key=lambda found: abs(found[1] - letters))
    rows = ink.sum(1)
    body = ink[rows > BODY_INK * rows.max()]
    columns = np.flatnonzero(body.any(0))
    before = np.flatnonzero(np.diff(columns) > 1)
    if len(before) < max(2, MIN_GAPS * (letters - 1)):
        return []
    starts, ends = columns[before] + 1, columns[before + 1]
    excess = (ends - starts - GAP_VARIATION * np.percentile(ends - starts, USUAL_GAP)) / len(body)
    return list(zip(((starts + ends) / 2 / line.shape[1]).tolist(), excess.tolist(), strict=True))


def respaced(symbols: list[Symbol], line: Image, spaces: list[Image]) -> list[Symbol]:
    """The symbols with each space between two Latin letters decided anew.

    `spaces` has each network's probability of a space at each step.
    """
    inked = [index for index, symbol in enumerate(symbols) if symbol.text != " "]
    gaps = _gaps(line, len(inked))
    probabilities = np.clip(spaces, 1e-6, 1 - 1e-6)
    logits = np.log(probabilities / (1 - probabilities)).clip(-MAX_LOGIT, MAX_LOGIT)
    result = symbols[:1]
    for first, second in pairwise(inked):
        left, right, between = symbols[first], symbols[second], symbols[first + 1 : second]
        if (left.text + right.text).isascii() and (left.text + right.text).isalpha():
            start, end = (int(symbol.place * logits.shape[1]) for symbol in (left, right))
            excess = max((excess for place, excess in gaps if left.place <= place < right.place), default=0)
            networks = logits[:, start : max(end, start + 1)].max(1).sum()
            evidence = networks + SPACE_BIAS + GAP_WEIGHT * min(max(0, excess), MAX_EXCESS)
            space = Symbol(" ", (left.place + right.place) / 2, float(1 / (1 + np.exp(-evidence))))
            between = [space] if evidence > 0 else []
        result += [*between, right]
    return result
