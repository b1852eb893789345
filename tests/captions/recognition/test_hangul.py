import numpy as np
import pytest

from captions.recognition.ctc import Symbol, decode_ctc
from captions.recognition.hangul import with_default, with_likelier_syllables
from captions.recognition.scripts import ALPHABET


def spelled(*syllables):
    """Each argument maps a syllable's candidates to their probabilities. A syllable takes four steps."""
    probabilities = np.zeros((4 * len(syllables), len(ALPHABET)), np.float32)
    probabilities[:, 0] = 1
    for step, candidates in zip(probabilities[1::4], syllables, strict=True):
        step[0] = 0
        step[[ALPHABET.index(syllable) for syllable in candidates]] = list(candidates.values())
    return with_likelier_syllables(decode_ctc(probabilities, ALPHABET), probabilities)


def test_a_doubtful_syllable_gives_way_to_the_one_that_makes_a_word():
    _, second = spelled({"사": 1}, {"량": 0.6, "랑": 0.4})
    assert (second.text, second.runners_up) == ("랑", "량")


def test_the_following_syllable_counts_too():
    assert spelled({"갈": 0.55, "칼": 0.45}, {"슘": 1})[0].text == "칼"


def test_a_particle_that_fits_its_word_is_preferred():
    assert spelled({"생": 1}, {"각": 1}, {"온": 0.7, "은": 0.3})[2].text == "은"


def test_a_common_word_outweighs_a_fairly_sure_syllable_that_makes_none():
    second = spelled({"사": 1}, {"랏": 0.94, "람": 0.021})[1]
    assert (second.text, second.runners_up) == ("람", "랏")


def test_a_clear_syllable_stays_although_it_makes_no_word():
    assert spelled({"사": 1}, {"량": 0.96, "랑": 0.04})[1].text == "량"


def test_without_neighbours_the_picture_decides():
    assert spelled({"량": 0.6, "랑": 0.4})[0].text == "량"


@pytest.mark.parametrize(
    ("read", "confidence", "expected"),
    [
        ("가입비 25OO원", 0.8, "가입비 2500원"),
        ("10,OOO명", 0.8, "10,000명"),
        ("비타민 ㅌ 없고", 0.8, "비타민 E 없고"),
        ("1OFF 할인", 0.8, "1OFF 할인"),
        ("ㅌㅌ 사이트", 0.8, "ㅌㅌ 사이트"),
        ("가입비 25OO원", 0.99, "가입비 25OO원"),
    ],
)
def test_only_a_doubtful_look_alike_is_replaced(read, confidence, expected):
    own = [Symbol(character, index / len(read), confidence) for index, character in enumerate(read)]
    assert "".join(symbol.text for symbol in with_default(own, [], 0.01)) == expected
