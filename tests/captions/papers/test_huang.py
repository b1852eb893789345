import math

import numpy as np
import pytest
from skimage.feature import graycomatrix, graycoprops

from captions.papers import huang
from captions.papers.huang import cooccurrence, homogeneity
from tests.helpers.masks import picture


def test_the_s_function():
    values = homogeneity.s_function(np.array([0, 20, 40, 60, 90, 120, 200]), 20, 60, 120)
    assert values == pytest.approx([0, 0, 400 / 4000, 1600 / 4000, 1 - 900 / 6000, 1, 1])


def test_its_ends_are_the_first_and_last_peak():
    assert homogeneity.outer_peaks(np.array([1, 5, 2, 9, 3, 4, 0])) == (1, 5)
    assert homogeneity.outer_peaks(np.array([0, 0, 7, 0])) == (0, 3)


def test_the_threshold_has_the_greatest_entropy():
    # After 0: 0 + 0.950. After 1: 0.637 + 0.562 = 1.199. After 2: 1.040 + 0.
    assert homogeneity.entropy_threshold(np.array([2, 1, 1, 3])) == 1
    # After 1: 0.325 + ln 3 = 1.424. After 2: 0.600 + ln 2 = 1.293.
    assert homogeneity.entropy_threshold(np.array([9, 1, 1, 1, 1])) == 1
    assert homogeneity.entropy_threshold(np.array([1, 1, 1, 1, 9])) == 2


def test_texture_is_the_four_laws_masks_over_their_greatest():
    dot = np.zeros((11, 11), np.float32)
    dot[5, 5] = 1
    # At the dot, L5·S5 = 12 twice. Beside it, L5·E5 = 12 and S5·L5 = 8. Next, 6, 6 and 2. Diagonally, 8 twice.
    expected = np.sqrt([288, 208, 76, 128]) / math.sqrt(288)
    assert homogeneity.texture(dot)[(5, 5, 5, 6), (5, 6, 7, 6)] == pytest.approx(expected)


def test_homogeneity_is_the_product_of_what_is_not_texture_and_not_edge():
    grey = np.full((11, 11), 50, np.uint8)
    grey[5, 5] = 200
    assert homogeneity.edginess(homogeneity.fuzzified(grey))[5, 5:8] == pytest.approx([0, 1, 0])
    expected = [0, 0, 1 - math.sqrt(76 / 288), (1 - math.sqrt(128 / 288)) * (1 - math.sqrt(2) / 2), 1]
    assert homogeneity.homogeneity(grey)[(5, 5, 5, 6, 0), (5, 6, 7, 6, 0)] == pytest.approx(expected, abs=1e-5)


def test_a_flat_frame_is_wholly_homogeneous():
    assert (homogeneity.homogeneity(np.full((16, 16), 90, np.uint8)) == 1).all()


def test_a_matrix_and_its_statistics():
    block = np.array([[[0, 0, 1], [0, 2, 2]]], np.uint8)
    shares = cooccurrence.matrices(block, 0, 1)
    assert {(a, b): shares[0, a, b] for a, b in np.argwhere(shares[0])} == dict.fromkeys(
        [(0, 0), (0, 1), (0, 2), (2, 2)], 0.25
    )
    assert cooccurrence.statistics(shares)[0] == pytest.approx([0.25, math.log(4), 1.25, (1 + 0.5 + 0.2 + 1) / 4])


def test_the_48_features_agree_with_scikit_image():
    image = np.random.default_rng(1).random((32, 48), np.float32) ** 2
    blocks = cooccurrence.windows(cooccurrence.quantised(image)).reshape(6, 16, 16)
    assert (blocks[4] == (image[16:, 16:32] * 8).astype(int)).all()
    for block, ours in zip(blocks, cooccurrence.features(blocks), strict=True):
        theirs = []
        for step in (1, 3, 5):
            # Its angles turn clockwise, and its distances are measured along them.
            for distance, degrees in ((step, 0), (step * 2**0.5, 135), (step, 90), (step * 2**0.5, 45)):
                matrix = graycomatrix(block, [distance], [math.radians(degrees)], levels=8, normed=True)
                theirs += [graycoprops(matrix, name)[0, 0] for name in ("ASM", "entropy", "contrast", "homogeneity")]
        assert ours == pytest.approx(theirs, rel=1e-4)


def test_growing_drops_a_window_that_stands_alone():
    assert (
        huang.grown(picture("##....#", "..#....", "......#")).tolist()
        == picture("##.....", "..#....", ".......").tolist()
    )


def test_dense_rows_are_filled_and_sparse_ones_emptied():
    before = picture(".#........#.", "##.###.####.")
    assert huang.regularised(before).tolist() == picture("............", "###########.").tolist()
