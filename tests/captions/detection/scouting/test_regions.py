import pytest

from captions import Box
from captions.detection.scouting.regions import Region, around, completed, merged, padded
from captions.video.pictures.picture import Strip

FRAME = Box(0, 0, 640, 360)
WORD = Region(Box(200, 100, 100, 20), 20)


def test_a_region_around_a_line_leaves_out_its_margin():
    assert around(Strip(100, 50, 80, 20)) == Region(Box(60, 43, 80, 14), 14)


@pytest.mark.parametrize(
    ("box", "expected"),
    [
        (WORD.box, Box(172, 82, 156, 56)),
        (Box(200, 100, 20, 100), Box(182, 72, 56, 156)),
        (Box(0, 0, 100, 20), Box(0, 0, 128, 38)),
    ],
    ids=["row", "column", "corner"],
)
def test_padding_is_wider_along_the_line_and_stays_in_the_frame(box, expected):
    assert padded(Region(box, 20), [], FRAME).box == expected


def test_padding_takes_in_a_line_that_the_region_continues():
    before, above = Strip(140, 110, 100, 20), Strip(140, 70, 100, 20)
    assert padded(WORD, [before, above], FRAME).box == Box(62, 82, 266, 56)


def test_overlapping_regions_merge_at_the_text_height_of_the_larger():
    assert merged([WORD, Region(Box(280, 100, 60, 20), 15)]) == [Region(Box(200, 100, 140, 20), 20)]


@pytest.mark.parametrize(
    "other",
    [Region(Box(300, 100, 60, 20), 20), Region(Box(280, 100, 60, 20), 10), Region(Box(280, 100, 20, 200), 20)],
    ids=["no overlap", "half the text height", "mostly empty"],
)
def test_other_regions_stay_apart(other):
    assert merged([WORD, other]) == [WORD, other]


@pytest.mark.parametrize(
    ("detected", "expected"),
    [
        ([], [Strip(200, 50, 200, 20)]),
        ([Strip(130, 50, 60, 24)], [Strip(200, 50, 200, 24)]),
        ([Strip(190, 50, 180, 24)], [Strip(190, 50, 180, 24)]),
        ([Strip(200, 50, 100, 60)], [Strip(200, 50, 100, 60)]),
    ],
    ids=["missed", "a part", "nearly all", "larger text"],
)
def test_the_scouts_line_completes_what_the_detector_found(detected, expected):
    assert completed(detected, Strip(200, 50, 200, 20)) == expected
