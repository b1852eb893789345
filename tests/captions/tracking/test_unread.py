"""What was found but not read goes to a person, if it is prominent and lasts."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from captions import Box, read
from captions.detection.glyphs import square_at
from captions.recognition.ctc import Symbol
from captions.recognition.recogniser import Text
from captions.tracking.track import Gathered
from captions.tracking.unread import UnreadText, mark_left_overs
from captions.video.pictures.picture import Strip
from tests.helpers.clips import draw_clip, on_arc

LINE = Strip(320, 200, 300, 60)


def track(start, end, strip=LINE, confidence=0.4, no_text=0.0, several_lines=0.0, **changes):
    text = Text(
        [Symbol("x", place / 6, confidence) for place in range(6)], no_text=no_text, several_lines=several_lines
    )
    fields = {"start": start, "end": end, "time": start, "origin": strip, "frame": Box(0, 0, 640, 360), "text": text}
    flags = {"certain": True, "unknown_script": False, "moving": False, "gathered": None, "reportable": text.legible}
    return SimpleNamespace(**fields | flags | {"strip": strip, "is_left_over": False} | changes)


def unread(*tracks):
    found = UnreadText(0)
    for one in tracks:
        found.add(one)
    return [(line.start, line.end) for line in found.lines()]


def test_a_large_illegible_line_that_lasts_goes_to_a_person():
    assert unread(track(1, 3)) == [(1, 3)]


def test_brief_tracks_at_one_place_add_up():
    assert unread(track(1, 1.6), track(1.8, 2.4)) == [(1, 1.6), (1.8, 2.4)]


def test_readable_captions_before_and_after_at_its_place_do_not_excuse_it():
    before, after = track(0, 1, confidence=0.99), track(3, 4, confidence=0.99)
    assert unread(before, track(1, 3, unknown_script=True), after) == [(1, 3)]


def test_a_line_that_is_read_later_while_it_stays_does_not_go():
    assert not unread(track(1, 3), track(2, 3, confidence=0.99))


def test_a_still_picture_needs_no_duration():
    assert unread(track(0, 0.04)) == [(0, 0.04)]


@pytest.mark.parametrize(
    "tracks",
    [
        [track(1, 1.6)],
        [track(1, 3, Strip(320, 200, 100, 14))],
        [track(1, 3, no_text=0.9)],
        [track(1, 3, certain=False)],
        [track(1.1, 1.4, unknown_script=True, moving=True)],
        [track(1, 3, unknown_script=True), *(track(0, 3, Strip(320, y, 280, 24), 0.99) for y in (185, 215))],
    ],
    ids=["brief", "small", "a pattern", "footage", "blurred by motion", "around lines that were read"],
)
def test_nothing_else_does(tracks):
    assert not unread(*tracks)


def test_handwriting_that_was_read_is_not_overruled_by_a_chain_through_it():
    chained = SimpleNamespace(text=Text([Symbol("x", 0.5, 0.3)], unknown_script=0.99), strip=LINE)
    assert not unread(track(1, 3, confidence=0.9, certain=False, gathered=chained))


def gathered(strip=LINE):
    """Six sure letters, spread over the strip."""
    symbols = [Symbol("x", (index + 0.5) / 6, 0.99) for index in range(6)]
    return Gathered(Text(symbols), [square_at(strip.point(symbol.place), 40) for symbol in symbols], strip, 1)


@pytest.mark.parametrize(
    ("x", "confidence", "expected"),
    [(500, 0.6, [(1, 3)]), (500, 0.99, []), (445, 0.6, []), (600, 0.6, [])],
    ids=["doubtful and next to it", "sure", "in the line", "far away"],
)
def test_a_letter_that_a_gathered_line_left_out_goes_to_a_person(x, confidence, expected):
    letter = track(1, 3, Strip(x, 200, 50, 50), text=Text([Symbol("x", 0.5, confidence)]))
    tracks = [track(1, 3, confidence=0.99, gathered=gathered()), letter]
    mark_left_overs(tracks)
    assert unread(*tracks) == expected


def test_a_line_with_one_doubtful_letter_is_not_left_over_from_its_neighbour():
    text = Text([Symbol("x", place / 8, 0.99 if place else 0.6) for place in range(8)])
    tracks = [track(1, 3, confidence=0.99, gathered=gathered()), track(1, 3, LINE.moved(0, 60), text=text)]
    mark_left_overs(tracks)
    assert not unread(*tracks)


def test_two_rows_in_one_outline_go_to_a_person_unless_both_were_read():
    def rows(line):
        return unread(track(1, 3, confidence=0.8, several_lines=0.3, gathered=line))

    assert rows(None) == rows(gathered()) == [(1, 3)]
    assert not rows(replace(gathered(), others=[gathered(LINE.moved(0, 45))]))


def test_an_unknown_script_on_an_arc_goes_to_a_person(tmp_path):
    letters = on_arc("ЖДЁШЬБОЛЬШЕДЕНЕГ", 150, size=44, family="DejaVu Sans:bold")
    assert read(draw_clip(tmp_path / "clip.mp4", letters, seconds=1.4, rate=10)).unread
