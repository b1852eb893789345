"""Spells a line with the Hangul head.

The head scores the three jamo of a syllable separately. Their product is the syllable's probability, which CTC decodes.
Where the picture leaves a syllable in doubt, the frequencies of syllable pairs help to choose.
"""

import re
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from captions import models
from captions.recognition.ctc import CERTAIN, MAX_RUNNERS_UP, RUNNER_UP, SURE, Symbol, decode_ctc
from captions.recognition.scripts import ALPHABET, OTHER, SINGLES, is_latin, is_syllable
from captions.video.pictures.picture import Image

PRIOR_WEIGHT = 0.5  # Of how common a syllable is. The head has learnt the other half from real words.
PAIR_WEIGHT = 0.5  # Of how common it is after and before its neighbours. Generated lines read best from 0.4 to 0.6.
CLEAR = 0.95  # Probability from which a syllable stays as the picture shows it, however odd its word is.
SAME_PLACE = 1.1  # Steps within which both networks read the same Latin letter.
SAME_PLACE_WIDE = 3.3  # The same for a Chinese character.
DUPLICATE = 1.6  # Steps within which two syllables are one that was read twice. A real one is wider.
# Letters O that continue a number, and the jamo ㅌ as a word of its own.
LOOK_ALIKES = {r"(?<=[0-9])[0Ooㅇ]+(?![A-Za-z])|(?<=[0-9][,.])[0Ooㅇ]+(?![A-Za-z])": "0", r"(?<!\S)ㅌ(?!\S)": "E"}


class Spelling(NamedTuple):
    symbols: list[Symbol]  # In the head's alphabet, which includes the placeholder OTHER.
    classes: Image  # The probability of each LineClass.
    spaces: Image  # The probability of a space at each step.


@cache
def _statistics() -> dict[str, Image]:
    with np.load(models.SYLLABLE_PAIRS) as arrays:
        return dict(arrays)


def _pair_gain(pair: str) -> float:
    """How much likelier these two syllables are in this order than two that no word has, as a logarithm."""
    pairs = _statistics()["pairs"]
    place = min(int(pairs.searchsorted(pair)), len(pairs) - 1)
    return float(_statistics()["gains"][place]) if pairs[place] == pair else 0


def _probabilities(single: Image, initial: Image, medial: Image, final: Image, prior: Image) -> Image:
    """The probabilities over the whole alphabet, from the logarithms of those of the three jamo."""
    steps = np.flatnonzero(single[:, -1] > np.log(RUNNER_UP))
    weights = np.exp(PRIOR_WEIGHT * prior).ravel()
    probabilities = np.zeros((len(single), len(ALPHABET)), np.float32)
    probabilities[:, : len(SINGLES)] = np.exp(single[:, :-1])
    openings, finals = np.exp(initial[steps, :, None] + medial[steps, None]), np.exp(final[steps])
    for step, opening, ending in zip(steps, openings, finals, strict=True):
        shares = np.dot(opening.reshape(-1, 1), ending[None]).ravel() * weights
        probabilities[step, len(SINGLES) :] = shares * (np.exp(single[step, -1]) / shares.sum())
    return probabilities


def _without_duplicates(symbols: list[Symbol], step: float) -> list[Symbol]:
    """A doubtful syllable can come out twice, its upright vowel as a letter too, and an E as ㅌ too."""
    for index in range(len(symbols) - 1, 0, -1):
        a, b = symbols[index - 1 : index + 1]
        if is_syllable(a.text) and is_syllable(b.text) and b.place - a.place < DUPLICATE * step:
            loser, winner = sorted((a, b), key=lambda symbol: symbol.confidence)
            rivals = loser.text + winner.runners_up.replace(loser.text, "")
            symbols[index - 1 : index + 1] = [winner._replace(runners_up=rivals[:MAX_RUNNERS_UP])]
    text = "".join(symbol.text for symbol in symbols)
    strokes = {match.start() for match in re.finditer(r"(?<=[가-힣])[Il|ㅣ](?![A-Za-z0-9])|ㅌ(?=E)|(?<=E)ㅌ", text)}
    return [symbol for index, symbol in enumerate(symbols) if index not in strokes or symbol.confidence > CERTAIN]


def with_likelier_syllables(symbols: list[Symbol], probabilities: Image) -> list[Symbol]:
    """Each doubtful syllable is swapped with a runner-up that suits its neighbours better."""
    result = list(symbols)
    for index, symbol in enumerate(symbols):
        if is_syllable(symbol.text) and symbol.confidence < CLEAR:
            before = result[index - 1].text if index else " "
            after = symbols[index + 1].text if index + 1 < len(symbols) else " "
            step = int(symbol.place * len(probabilities))
            near, scores = probabilities[max(0, step - 1) : step + 2], {}
            for candidate in filter(is_syllable, symbol.text + symbol.runners_up):
                seen = max(RUNNER_UP, near[:, ALPHABET.index(candidate)].max())
                context = _pair_gain(before + candidate) + _pair_gain(candidate + after)
                scores[candidate] = np.log(seen) + PAIR_WEIGHT * context
            best = max(scores, key=scores.__getitem__)
            result[index] = symbol._replace(text=best, runners_up=(symbol.text + symbol.runners_up).replace(best, ""))
    return result


def read(taps: dict[str, Image]) -> Spelling:
    single, initial, medial, final, classes, prior = models.session(models.HANGUL).run(None, taps)
    probabilities = _probabilities(single[0], initial[0], medial[0], final[0], prior)
    symbols = _without_duplicates(decode_ctc(probabilities, ALPHABET), 1 / len(probabilities))
    return Spelling(
        with_likelier_syllables(symbols, probabilities), np.exp(classes[0]), probabilities[:, ALPHABET.index(" ")]
    )


def _without_look_alikes(symbols: list[Symbol]) -> list[Symbol]:
    """Replaces each doubtful symbol that looks like another which is far likelier in its place."""
    result, text = list(symbols), "".join(symbol.text for symbol in symbols)
    for pattern, likelier in LOOK_ALIKES.items():
        for index in chain.from_iterable(range(*match.span()) for match in re.finditer(pattern, text)):
            symbol = symbols[index]
            if symbol.text != likelier and symbol.confidence < CERTAIN:
                result[index] = symbol._replace(text=likelier, runners_up=symbol.text)
    return result


def with_default(own: list[Symbol], default: list[Symbol], step: float) -> list[Symbol]:
    """A Korean line, in which the default recogniser decides Chinese, and doubtful Latin letters and digits."""
    symbols: list[Symbol] = []
    for symbol in own:
        near = min(default, key=lambda other: abs(other.place - symbol.place), default=None)
        if near:
            steps = abs(near.place - symbol.place) / step
            surer = is_latin(symbol.text) and is_latin(near.text) and near.confidence > max(SURE, symbol.confidence)
            if surer and steps < SAME_PLACE:
                symbol = near._replace(runners_up=(symbol.text + near.runners_up).replace(near.text, ""))
            elif symbol.text == OTHER and steps < SAME_PLACE_WIDE:
                symbol = near
        extra_space = symbol.text == " " and (not symbols or symbols[-1].text == " ")
        if symbol.text != OTHER and not extra_space:
            symbols.append(symbol)
    return _without_look_alikes(symbols[:-1] if symbols and symbols[-1].text == " " else symbols)
