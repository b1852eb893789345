"""Greedy CTC decoding: from each character's probability at each step along a line to the characters themselves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from captions.video.pictures.picture import Image

LIKELY = 0.5  # Probability above which a class or a character is more likely than not.
SURE = 0.9  # Probability above which a character or a class is not in doubt.
CERTAIN = 0.98  # Probability above which a character has no runner-up, and is never dropped.
RUNNER_UP = 0.02  # Probability from which another character is kept as a runner-up.
MAX_RUNNERS_UP = 3
SPACE = 0.25  # Probability from which a space is kept, as the networks favour the blank between words.


class Symbol(NamedTuple):
    """A recognised character, whose centre is `place` of the way along the line."""

    text: str
    place: float
    confidence: float
    runners_up: str = ""


def decode_ctc(probabilities: Image, alphabet: Sequence[str]) -> list[Symbol]:
    """The characters, with their places and runners-up. The alphabet starts with the blank."""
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
