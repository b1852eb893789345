import pytest

from captions.tracking.edges import Edges
from tests.helpers.bars import ROW, bars


@pytest.fixture
def edges():
    return Edges(bars(), ROW)


@pytest.mark.parametrize("ink", [220, 120], ids=["unchanged", "fading"])
def test_the_same_line_keeps_all_its_edges(edges, ink):
    result = edges.compare(bars(ink=ink), ROW)
    assert (result.kept, result.changed.max()) == (pytest.approx(1, abs=0.01), 0)


@pytest.mark.parametrize("count", [0, 3, 9])
def test_each_of_ten_bars_holds_a_tenth_of_the_edges(edges, count):
    assert edges.compare(bars(shown=range(count)), ROW).kept == pytest.approx(count / 10, abs=0.01)


def test_dark_bars_are_not_the_light_ones(edges):
    assert edges.compare(bars(ink=0), ROW).kept < 0.01


@pytest.mark.parametrize(("shown", "x"), [([0, 1, 3, 4, 5, 6, 7, 8, 9], 130), (range(11), 226)], ids=["lost", "added"])
def test_a_change_is_reported_where_it_is(edges, shown, x):
    # The comparison starts half a line's height before the line, at x = 82.
    places = (edges.compare(bars(shown=shown), ROW).changed > 0.3).nonzero()[0] + 82
    assert x - 10 < places.min() < x < places.max() < x + 10


def test_a_small_move_is_measured(edges):
    assert edges.refine(bars(dx=3, dy=-2), ROW)[:2] == pytest.approx((163, 58), abs=0.3)


def test_a_large_move_is_found_only_if_there_was_time_for_it(edges):
    moved = bars(dx=30, dy=25)
    assert edges.search(moved, ROW, 0.2)[:2] == pytest.approx((190, 85), abs=0.5)
    assert edges.search(moved, ROW, 0.01) is None


def test_edges_that_vanished_from_an_unchanged_line_no_longer_count(edges):
    edges.refresh(bars(shown=range(8)), ROW)
    assert edges.compare(bars(shown=range(4)), ROW).kept == pytest.approx(4 / 8, abs=0.01)
