import numpy as np
import pytest

from captions.recognition.ctc import Symbol
from captions.recognition.latin import respaced

UNSURE, SURELY_NOT = 0.01, 1e-5  # A network's probability of a space.


def decided(read, shown, space, ink=255):
    """`shown` is drawn as a bar for each letter, and the networks have read it as `read`."""
    line, places, x = np.full((48, 24 * len(shown), 3), 255 - ink, np.uint8), [], 8
    for character in shown:
        if character != " ":
            line[12:36, x : x + 13] = ink
            places.append((x + 6) / line.shape[1])
        x += 10 if character == " " else 16
    remaining = iter(places)
    symbols = [Symbol(c, 0 if c == " " else next(remaining), 0.99) for c in read]
    result = respaced(symbols, line, [np.full(line.shape[1] // 8, space)] * 2)
    return "".join(symbol.text for symbol in result)


@pytest.mark.parametrize("ink", [0, 255])
def test_a_gap_in_the_picture_becomes_a_space(ink):
    assert decided("freebitcoinnow", "free bitcoin now", UNSURE, ink) == "free bitcoin now"


def test_a_space_without_a_gap_is_removed():
    assert decided("IN D U LGE", "INDULGE", UNSURE) == "INDULGE"


def test_a_gap_does_not_outvote_two_sure_networks():
    assert decided("casino", "cas ino", SURELY_NOT) == "casino"


def test_spaces_beside_digits_are_left_as_read():
    assert decided("win 100now", "win100 now", UNSURE) == "win 100now"
