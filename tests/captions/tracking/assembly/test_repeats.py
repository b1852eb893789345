import pytest

from captions import Box, Caption, Character
from captions.tracking.assembly.repeats import without_repeats


def caption(text, start, end, x=100, y=100, height=30, velocity=(20, 0), doubtful=""):
    """Letters 20 pixels apart. Those named in `doubtful` have a confidence of 0.8."""
    boxes = [Box(x + 20 * index, y, 20, height) for index in range(len(text))]
    letters = tuple(Character(c, box, start, 0.8 if c in doubtful else 1.0) for c, box in zip(text, boxes, strict=True))
    return Caption(text, start, end, Box.around(boxes), 1.0, letters, velocity)


def said(*captions):
    return sorted(line.text for line in without_repeats(list(captions)))


def test_the_pieces_of_a_passing_line_become_one_caption_that_spans_them_all():
    pieces = [("FRESH CO", 0), ("FRESH COFFEE DAILY", 0.6), ("FEE DAILY", 1.2), ("DAILY", 1.8)]
    [line] = without_repeats([caption(text, start, start + 0.4, y=100 + round(20 * start)) for text, start in pieces])
    assert (line.text, line.start, line.end) == ("FRESH COFFEE DAILY", 0, pytest.approx(2.2))
    assert line.locate(0, 5).time == 0.6


def test_a_line_that_is_also_outlined_too_tall_keeps_the_outline_that_lasted():
    tight, tall = caption("SALE TODAY", 0, 5, velocity=(0, 0)), caption("SALE TODAY", 1, 2, 100, 70, 90, (0, 0))
    assert without_repeats([tall, tight]) == [tight]


@pytest.mark.parametrize("order", [1, -1])
def test_a_doubtful_letter_stays_as_a_runner_up(order):
    first, second = [("请到赌场领取", "赌"), ("请到球场领取", "")][::order]
    [line] = without_repeats([caption(first[0], 0, 1, doubtful=first[1]), caption(second[0], 1, 2, doubtful=second[1])])
    assert (line.text, line.runners_up) == ("请到球场领取", {2: "赌"})


@pytest.mark.parametrize(
    ("other", "doubtful"),
    [("请到赌场领取奖品", ""), ("请到赌城领取奖品", "赌城"), ("请到球场领取奖品红包", "红包"), ("请到场领取奖品", "")],
    ids=["a sure letter", "two doubtful letters", "more letters", "a sure gap"],
)
def test_a_reading_that_could_hold_another_hit_is_kept(other, doubtful):
    best = "快来请到球场领取奖品"
    assert said(caption(best, 0, 1), caption(other, 1, 2, doubtful=doubtful)) == sorted([best, other])


@pytest.mark.parametrize(
    "other",
    [caption("BUY NOW", 0, 1, y=135), caption("BUY NOW", 1, 2, y=400), caption("BUY NOW", 2.5, 3)],
    ids=["on the next row", "far away", "later"],
)
def test_the_same_words_elsewhere_are_another_caption(other):
    assert said(caption("BUY NOW", 0, 1), other) == ["BUY NOW"] * 2


def test_still_captions_that_follow_each_other_stay_apart():
    still = {"velocity": (0, 0)}
    assert said(caption("bet", 0, 1, **still), caption("alphabet", 1, 2, **still)) == ["alphabet", "bet"]


def test_no_captions_give_none():
    assert said() == []
