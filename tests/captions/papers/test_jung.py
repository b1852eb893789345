import numpy as np
import pytest

from captions.geometry import Box
from captions.papers import jung
from captions.papers.jung import components, directions
from captions.papers.jung.directions import BOTTOM, LEFT, RIGHT, TOP
from tests.helpers.masks import picture


def frame(*boxes, behind=0, level=255):
    grey = np.full((40, 60), behind, np.uint8)
    for box in boxes:
        grey[box.slices] = level
    return grey


def test_the_filter_is_the_mean_of_nine():
    assert directions.smoothed(np.arange(25, dtype=np.uint8).reshape(5, 5) * 2)[1, 2] == 14


def test_a_step_is_the_pixel_less_its_neighbour():
    smooth = np.array([(10, 20, 30), (80, 50, 40), (70, 60, 45)], np.uint8)
    assert [step[1, 1] for step in directions.steps(smooth)] == [40, 30, 20, 10, 5, 0, 0, 0]


def test_the_threshold_sinks_only_where_all_steps_are_small():
    smooth = np.repeat([[0] * 20 + [60] * 40 + [200] * 40], 5, axis=0).astype(np.uint8)
    assert directions.local_threshold(smooth)[2, (20, 40, 60)].tolist() == [30, 14, 40]


def test_local_thresholds_find_a_thin_stroke_that_the_one_threshold_loses():
    grey = frame(Box(30, 10, 1, 20), behind=60, level=170)  # 110 levels are 37 after the filter.
    assert not directions.edges(grey, local=False).any()
    assert directions.edges(grey)[20, 29:32].tolist() == [0b11000001, 0, 0b00011100]


def test_the_masks_leave_each_side_and_corner_its_own_direction():
    bits = picture(".......", ".#####.", ".#####.", ".#####.", ".#####.", ".#####.", ".......") * np.uint8(255)
    refined = directions.refined(bits)
    sides, corners = refined[(1, 3, 5, 3), (3, 5, 3, 1)], refined[(1, 1, 5, 5), (1, 5, 5, 1)]
    assert sides.tolist() == [1 << TOP, 1 << RIGHT, 1 << BOTTOM, 1 << LEFT]
    assert corners.tolist() == [1, 4, 16, 64]
    assert not refined[2:5, 2:5].any()


def test_the_masks_turn_and_mirror_with_the_picture():
    bits = (np.random.default_rng(1).random((30, 30)) < 0.55) * np.uint8(255)

    def planes(image):
        return np.unpackbits(directions.refined(np.ascontiguousarray(image))[..., None], axis=2, bitorder="little")

    assert planes(bits).sum((0, 1)).min() > 0
    assert (planes(np.rot90(bits, -1)) == np.roll(np.rot90(planes(bits), -1), 2, axis=2)).all()
    assert (planes(bits[:, ::-1]) == planes(bits)[:, ::-1, [2, 1, 0, 7, 6, 5, 4, 3]]).all()


def test_components_join_by_sides_and_not_by_corners():
    assert components.labelled(picture("##..", ".#..", "..##") * np.uint8(1)).label.tolist() == [0, 0, 0, 1, 1]


def test_an_edge_stays_only_across_from_its_opposite_in_the_same_component():
    left, right, top = 1 << LEFT, 1 << RIGHT, 1 << TOP
    bits = np.array([(left, top, right, 0, right), (left, 0, 0, 0, right)], np.uint8)
    assert components.paired(components.labelled(bits)).tolist() == [[left, 0, right, 0, 0], [0] * 5]


def test_a_stroke_is_a_candidate_and_the_border_of_an_object_is_not():
    parts = components.candidates(directions.edges(frame(Box(10, 10, 5, 20), Box(40, 0, 20, 40))))
    assert parts.total == 1
    assert parts.x.max() < 20


def test_the_ten_features():
    # A block of 5 by 4 edges, whose border has every direction that points outwards.
    bits = np.zeros((6, 7), np.uint8)
    bits[1:5, 1:6] = 0b01010101
    bits[1, 1:6] |= 1 << TOP
    bits[4, 1:6] |= 1 << BOTTOM
    bits[1:5, 1] |= 1 << LEFT
    bits[1:5, 5] |= 1 << RIGHT
    grey = np.zeros((6, 7), np.uint8)
    grey[2, 1:6] = (10, 10, 30, 50, 50)  # The columns' middles: mean 30, variance 320.
    grey[(1, 3, 4), 3] = (0, 30, 60)  # The rows', less the one that a narrower column has: variance 600.
    (features,) = components.features(components.labelled(bits), grey)
    assert features == pytest.approx([*np.array([1, 3, 1, 2, 1, 3, 1, 2]) / 20, 600**0.5, 320**0.5])


def test_the_threshold_of_a_line_is_the_mean_brightness_at_its_edges():
    grey = np.array([(0, 90, 255), (0, 150, 255)], np.uint8)
    assert jung.stroke_threshold(grey, picture(".#.", ".#.")) == 120
