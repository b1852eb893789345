"""Large pictures are seen in tiles, and a still picture at several scales."""

import pytest
from PIL import Image

from captions import read
from tests.helpers.clips import Text, draw_clip, draw_frames, flat

PLAIN = {"colour": (20, 20, 20), "outline": None, "family": "Liberation Sans"}


def said(tmp_path, lines, size):
    [frame] = draw_frames(lines, [0], size, flat(size, (250, 250, 250)))
    Image.fromarray(frame).save(tmp_path / "page.png", compress_level=1)
    reading = read(tmp_path / "page.png")
    assert (reading.complete, reading.unread) == (True, [])
    return [caption.text for caption in reading.captions]


def test_every_line_of_a_long_page_is_read_once(tmp_path):
    lines = [Text(f"Small print number {row}", at=(400, 40 + 208 * row), size=16, **PLAIN) for row in range(24)]
    assert said(tmp_path, lines, (1200, 5000)) == [line.text for line in lines]


def test_a_line_across_several_tiles_stays_whole(tmp_path):
    line = Text("The quick brown fox jumps over the lazy dog and runs far away " * 2 + "today", size=30, **PLAIN)
    assert said(tmp_path, [line], (2000, 900)) == [line.text]


def test_a_headline_and_small_print_are_both_read(tmp_path):
    lines = [Text("SALE", at=(500, 300), size=360, **PLAIN), Text("while stocks last", at=(500, 700), size=11, **PLAIN)]
    assert said(tmp_path, lines, (1000, 800)) == ["SALE", "while stocks last"]


@pytest.mark.full
def test_small_text_in_a_4k_video_is_read(tmp_path):
    clip = draw_clip(tmp_path / "clip.mp4", [Text("Double your money", size=18)], 0.4, (3840, 2160), rate=5)
    assert [caption.text for caption in read(clip).captions] == ["Double your money"]
