import pytest

from captions import Box, Character
from captions.tracking.assembly.merging import Placed, reconciled, spliced

HEIGHT = 20


def line(text, start=0, doubtful=""):
    """Characters 20 pixels apart."""
    return [
        Placed(start + 20 * index, Character(letter, Box(0, 0, 1, 1), 0, 0.5 if letter in doubtful else 0.99))
        for index, letter in enumerate(text)
    ]


def said(merged):
    return merged and "".join(character.text for _, character in merged)


def test_the_surer_character_wins_and_the_other_becomes_its_runner_up():
    merged = reconciled(line("cas1no", doubtful="1"), line("casin0", doubtful="0"), HEIGHT)
    assert said(merged) == "casino"
    assert [character.runners_up for _, character in merged] == ["", "", "", "1", "", "0"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (line("cas"), line("casino"), "casino"),
        (line("casino"), line("sino", 40), "casino"),
        (line("bets"), line("betsx", doubtful="x"), "bets"),
        (line("best"), line("bent"), None),
        (line("abcd"), line("bcde", 20), None),
        (line("bets"), line("bets", 7), "bets"),
        (line("bets"), line("bets", 8), None),
    ],
    ids=["typed", "wiped", "doubtful extra", "changed", "lost and gained", "0.35 heights off", "further off"],
)
def test_two_readings_of_a_still_line(old, new, expected):
    assert said(reconciled(old, new, HEIGHT)) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (line("abcdefg"), line("defghij", 60), "abcdefghij"),
        (line("defghij", 60), line("abcdefg"), "abcdefghij"),
        (line("abcdefx"), line("ydefghij", 40), "abcdefghij"),
        (line("abc"), line("def", 60), "abcdef"),
        (line("abcdefg"), line("tuvwxyz", 40), None),
    ],
    ids=["overlap", "other direction", "cut at both borders", "no overlap", "disagreement"],
)
def test_two_parts_of_a_ticker(old, new, expected):
    assert said(spliced(old, new, HEIGHT)) == expected
