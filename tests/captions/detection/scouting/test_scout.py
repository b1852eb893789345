"""The scout's rules, with a network whose answer is the brightness of each cell."""

import numpy as np
import pytest

from captions import Box
from captions.detection.scouting import scout
from captions.detection.scouting.regions import Region
from captions.video.pictures.picture import Picture, Strip

LINE = Box(80, 40, 96, 16)


@pytest.fixture
def proposals(monkeypatch):
    def network(planes):
        logits = (planes[0][:: scout.CELL, :: scout.CELL].astype(np.float32) - 100) / 10
        return np.stack((logits, np.ones_like(logits)))  # All text is 2 ** 1 cells tall.

    monkeypatch.setattr(scout, "_cells", network)
    finder = scout.Scout(Box(0, 0, 320, 96))

    def proposals(logit, time=0, known=(), box=LINE):
        luma = np.zeros((96, 320), np.uint8)
        luma[box.slices] = 100 + 10 * logit
        picture = Picture([luma, luma[::2, ::2] * 0, luma[::2, ::2] * 0], time, 0.04)
        finder.update(picture)
        return list(finder.views[0].proposals(picture, list(known)))

    proposals.scout = finder
    return proposals


def test_clear_text_is_proposed_with_the_scouts_own_outline(proposals):
    [(box, height, line)] = proposals(2)
    assert (box, height) == (LINE, pytest.approx(16))
    assert line == pytest.approx(Strip(128, 48, 104, 22.4))


@pytest.mark.parametrize(("logit", "expected"), [(0, [Region(LINE, 16)]), (-0.8, []), (-2, [])])
def test_weaker_text_has_no_outline_or_is_not_proposed(proposals, logit, expected):
    assert proposals(logit) == expected


def test_a_tracked_line_is_not_proposed(proposals):
    assert proposals(2, known=[Strip(128, 48, 96, 16)]) == []


def test_a_place_is_proposed_again_only_when_it_looks_more_like_text(proposals):
    assert [len(proposals(logit)) for logit in (0, 0, 1, 2)] == [1, 0, 0, 1]


def test_the_threshold_of_a_changing_place_decays(proposals):
    assert [len(proposals(logit, time)) for logit, time in ((0, 0), (0.5, 1), (1, 2))] == [1, 0, 1]


def test_the_place_of_a_line_that_ended_is_proposed_at_once(proposals):
    proposals(2)
    proposals.scout.forget(Strip(128, 48, 96, 16))
    assert len(proposals(2)) == 1


def test_a_large_block_is_sampled_first_and_proposed_whole_if_the_sample_held_text(proposals):
    block = Box(0, 0, 320, 96)
    assert proposals(4, box=block) == [Region(Box(0, 0, 68, 20), 16)]
    view = proposals.scout.views[0]
    assert list(view.second_proposals([])) == []
    assert list(view.second_proposals([Strip(30, 10, 40, 16)])) == [Region(block, 16)]
