from types import SimpleNamespace

import pytest

from captions import Box, Unread, read
from captions.recognition.ctc import Symbol
from captions.recognition.recogniser import Text
from captions.tracking.assembly.assembling import assemble
from captions.video.pictures.picture import Strip
from tests.helpers import clips


def track(letters, start, end, left=100, y=50, speed=0, **changes):
    """A finished track of 20 × 20 characters, read at its start. A space is only a gap."""
    strip = Strip(left + 10 * len(letters), y, 20 * len(letters), 20)
    symbols = [Symbol(c, (index + 0.5) / len(letters), 0.95) for index, c in enumerate(letters) if c != " "]
    times = {"start": start, "end": end, "time": start, "first_seen": start, "last_seen": end}
    places = {"origin": strip, "first": strip, "strip": strip.moved(speed * (end - start), 0), "outlines": []}
    rest = {"text": Text(symbols), "frame": Box(0, 0, 400, 200), "velocity": (speed, 0), "reportable": True}
    flags = {"unknown_script": False, "gathered": None, "is_left_over": False, "certain": False, "moving": bool(speed)}
    return SimpleNamespace(**times | places | rest | flags | changes)


def captions(*tracks):
    return sorted((caption.text, caption.start, caption.end) for caption in assemble(tracks, 0))


def test_each_character_gets_a_box_around_its_centre():
    [caption] = assemble([track("bet", 1, 2)], stream=3)
    assert [c.box for c in caption.characters] == [Box(102, 40, 16, 20), Box(122, 40, 16, 20), Box(142, 40, 16, 20)]
    assert (caption.box, caption.confidence, caption.stream) == (Box(102, 40, 56, 20), 0.95, 3)


def test_a_finders_outlines_give_the_box_by_their_median():
    outlines = [Strip(130, 50, 60, 14), Strip(130, 50, 60, 14), Strip(150, 55, 100, 24)]
    [caption] = assemble([track("bet", 1, 2, outlines=outlines)], 0)
    assert caption.box == Box(100, 43, 60, 14)


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (track("bet", 1.4, 2), [("bet", 0, 2)]),
        (track("bet", 1.6, 2), [("bet", 0, 1), ("bet", 1.6, 2)]),
        (track("bet", 1, 2, y=61), [("bet", 0, 1), ("bet", 1, 2)]),
        (track("betting", 1, 2), [("betting", 0, 2)]),
        (track("bed", 1, 2), [("bed", 1, 2), ("bet", 0, 1)]),
    ],
    ids=["short pause", "long pause", "another row", "typed further", "changed"],
)
def test_a_later_track_joins_only_the_same_line(second, expected):
    assert captions(second, track("bet", 0, 1)) == expected


def test_a_ticker_is_joined_across_tracks_and_split_at_its_gaps():
    first, second = track("ab  cdef", 0, 2, left=240, speed=-100), track("cdefgh", 2, 6, left=120, speed=-100)
    # The right side of b is at x = 278 at first, and that of h at x = 238 after 2 s.
    assert captions(first, second) == [("ab", 0, 2.78), ("cdefgh", 0, 4.38)]


def test_an_unknown_script_is_reported_and_an_unreadable_track_is_dropped():
    tracks = [track("???", 1, 2, unknown_script=True, reportable=False), track("xx", 1, 2, reportable=False)]
    assert list(assemble(tracks, 0)) == [Unread(1, 2, 1, Box(100, 40, 60, 20))]


def test_a_ticker_nearly_as_tall_as_the_frame_is_read_whole(tmp_path):
    line = clips.Text("Play at our casino today", at=(640, 170), anchor="left", size=200, velocity=(-500, 0))
    reading = read(clips.draw_clip(tmp_path / "clip.mp4", [line], seconds=6, rate=20))
    assert any("our casino today" in caption.text for caption in reading.captions)
