import cv2
import numpy as np
import pytest

from captions.geometry import Box
from captions.papers import projection, song
from captions.papers.gradients import sobel
from captions.papers.song import clustering
from tests.helpers.clips import Text, draw_frames
from tests.helpers.masks import picture


def test_sobel_gives_the_height_of_a_step_and_the_root_of_both_squares():
    step = np.repeat([[10, 10, 110, 110]], 4, axis=0).astype(np.uint8)
    assert sobel(step)[1].tolist() == [0, 100, 100, 0]
    ramp = np.add.outer(3 * np.arange(5), 4 * np.arange(5)).astype(np.uint8)
    assert sobel(ramp)[2, 2] == pytest.approx(10)  # Gx = 4·8 and Gy = 4·6, over 4.


def test_the_pyramid_has_half_once_and_twice_the_size():
    assert [level.shape for level in song.pyramid(np.zeros((240, 352), np.uint8))] == [
        (120, 176),
        (240, 352),
        (480, 704),
    ]
    assert [level.shape[1] for level in song.pyramid(np.zeros((720, 1280), np.uint8))] == [320, 640, 1280]


def test_a_window_is_marked_only_with_an_edge_point_in_each_quarter():
    edges = picture("#..##.......", "....#...####", ".#..#...#...", "..#.#...#...")
    assert song.marking_map(edges).tolist() == [[True, False, False]]


def test_the_scales_are_fused_by_union():
    assert projection.fused([picture("#."), picture("....", "...#")]).tolist() == picture("##..", "##.#").tolist()


@pytest.mark.parametrize(
    ("bgr", "cube"),
    [
        ((255, 255, 255), (1, 0.5, 0.5)),
        ((0, 0, 255), (1, 0.5, 1)),  # H = 0, S = V = 1.
        ((0, 255, 255), (1, (3**0.5 / 2 + 1) / 2, 0.75)),  # H = 60°.
        ((102, 102, 51), (0.4, 0.5, 0.4)),  # H = 180°, S = 0.5, V = 0.4.
    ],
)
def test_colours_take_their_places_in_the_cube(bgr, cube):
    assert clustering.colour_cube(np.array([[bgr]], np.uint8))[0, 0] == pytest.approx(cube, abs=1e-3)


def test_edge_density_counts_a_square_of_25():
    edges = np.zeros((9, 9), bool)
    edges[4, 2:6] = edges[2, 4] = edges[1, 4] = True
    assert clustering.edge_density(edges)[4, 4] == pytest.approx(5 / 25)


def test_the_fullest_bins_are_taken_until_they_hold_nine_tenths():
    points = np.repeat([[0.5] * 4, [0.9] * 4, [0.0] * 4, [0.1] * 4, [0.3] * 4], [15, 60, 10, 10, 5], axis=0)
    means, shares = clustering.fullest_bins(points)
    assert shares.tolist() == [0.6, 0.2, 0.15]
    assert means[:, 0] == pytest.approx([0.9, 0.05, 0.5])  # 0 and 0.1 share the first of eight bins.


def test_starts_are_chosen_by_distance_and_share_until_none_is_worth_it():
    means = np.array([[0.0] * 4, [0.02] * 4, [0.8] * 4, [0.6, 0.6, 0.8, 0.8], [0.7, 0.8, 0.8, 0.8]])
    shares = np.array([0.5, 0.11, 0.1, 0.05, 0.04])
    # f is 0.065, 0.45, 0.375 and 0.4075; then 0.065, 0.075 and 0.0325; and then all are under 0.07.
    assert clustering.starts(means, shares).tolist() == means[[0, 2, 3]].tolist()


def test_k_means_finds_as_many_clusters_as_there_are_colours():
    truth = np.random.default_rng(1).integers(0, 3, (20, 50))
    noise = np.random.default_rng(2).normal(0, 0.005, (20, 50, 4))
    features = np.array([[0.06, 0.56, 0.56, 0.06], [0.94, 0.56, 0.56, 0.56], [0.56, 0.94, 0.06, 0.31]])[truth] + noise
    labels, centres = clustering.clusters(features, features)
    assert len(centres) == len(set(zip(truth.flat, labels.flat, strict=True))) == 3


def test_projections_cut_rows_then_columns_then_rows_again():
    edges = np.zeros((60, 200), bool)
    lines = [Box(5, 5, 60, 10), Box(5, 20, 40, 10), Box(120, 10, 70, 16), Box(30, 45, 100, 10)]
    for line in lines:
        edges[line.slices] = True
    edges[45:55, 70:78] = False  # A gap between words.
    assert sorted(projection.cut(edges, Box.of(edges))) == sorted(lines)


def test_a_valley_need_not_be_empty():
    assert sorted(projection.bands(np.array([0, 50, 60, 50, 9, 9, 9, 40, 45, 40, 40, 2, 0, 0]))) == [(1, 4), (7, 11)]


def test_a_curved_rail_and_a_bright_spot_are_not_lines():
    frame = np.full((240, 352, 3), 190, np.uint8)
    cv2.ellipse(frame, (260, 0), (110, 24), 0, 0, 180, (20, 20, 20), 4, cv2.LINE_AA)
    frame[100:140, 40:100] = 30
    cv2.ellipse(frame, (70, 120), (9, 5), 30, 0, 360, (240, 240, 240), -1, cv2.LINE_AA)
    [frame] = draw_frames([Text("Evening news", size=20)], [0], (352, 240), lambda time: frame)
    grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
    [line] = projection.lines(grey, song.marks(grey))
    assert line.y < 204 < line.bottom
