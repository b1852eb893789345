"""Counts how often each Korean syllable follows each other one inside a word."""

from collections import defaultdict
from itertools import pairwise
from random import Random

import numpy as np
import wordfreq

from captions import models
from captions.recognition.scripts import JAMO_COUNTS, SYLLABLES, is_syllable
from captions.training.data import texts

# Frequencies in running text that are assumed for a word that only the dictionary has, and for a pair that no word has.
DICTIONARY_WORD, UNSEEN_PAIR = 3e-7, 1e-7
# The word lists hold stems without their particles. Which particles fit depends on whether a final consonant is before.
PARTICLES_AFTER_VOWEL, PARTICLES_AFTER_CONSONANT = "는를가와의에도로", "은을이과의에도으"
PARTICLE_SHARE = 0.03  # Of a word's uses, those that are assumed to have each particle.


def _particles(syllable: str) -> str:
    has_final = SYLLABLES.index(syllable) % JAMO_COUNTS[-1]
    return PARTICLES_AFTER_CONSONANT if has_final else PARTICLES_AFTER_VOWEL


def build(rng: Random) -> None:
    """Writes the sorted `pairs`, and as `gains` the logarithm of how much likelier each is than an unseen one."""
    words = dict.fromkeys(texts.dictionary(), DICTIONARY_WORD) | wordfreq.get_frequency_dict("ko")
    frequencies: dict[str, float] = defaultdict(float)
    for word, frequency in words.items():
        for first, second in pairwise(word):
            if is_syllable(first) and is_syllable(second):
                frequencies[first + second] += frequency
        if len(word) > 1 and is_syllable(word[-1]):
            for particle in _particles(word[-1]):
                frequencies[word[-1] + particle] += PARTICLE_SHARE * frequency
    pairs = sorted(frequencies)
    gains = np.log1p(np.array([frequencies[pair] for pair in pairs]) / UNSEEN_PAIR)
    np.savez_compressed(models.SYLLABLE_PAIRS, pairs=np.array(pairs), gains=gains.astype(np.float16))
