import pytest

from captions.detection.interface import FoundLine
from captions.recognition.ctc import Symbol
from captions.recognition.recogniser import Readers, Text
from captions.tracking.track import Track
from tests.helpers.bars import ROW, bars


def text(letters, confidence=0.99):
    return Text([Symbol(letter, (index + 0.5) / len(letters), confidence) for index, letter in enumerate(letters)])


def start(picture, *answers):
    """A track whose reader gives these answers in turn, and fails if it is asked for more."""
    answers = list(answers)

    def read(crop):
        return answers.pop(0)

    return Track(picture, FoundLine(ROW), (0, 0), Readers(read, read))


def test_a_still_line_is_read_once():
    track = start(bars(), text("0123456789"))
    assert all(track.follow(bars(step / 5)) for step in range(1, 6))
    assert (track.strip, track.velocity, track.last_seen) == (ROW, (0, 0), 1)
    assert not track.follow(bars(1.2, shown=[]))


def test_a_sure_reading_that_stops_short_of_its_outline_is_read_again():
    track = start(bars(), Text(text("0123456789").symbols[:6]), text("0123456789"))
    assert all(track.follow(bars(step / 5)) for step in range(1, 4))
    assert track.text.text == "0123456789"


def test_a_moving_line_has_a_velocity_and_has_swept_its_row():
    track = start(bars(), text("0123456789"))
    assert all(track.follow(bars(step / 10, dx=-step)) for step in range(1, 11))
    assert track.velocity == pytest.approx((-10, 0), abs=0.5)
    assert track.place(2).x == pytest.approx(140, abs=1)
    assert track.swept_area.length == pytest.approx(128 + 10, abs=0.5)


def test_changed_edges_end_a_line_if_its_text_changed_too():
    assert not start(bars(), text("0123456789"), text("xxxxxx")).follow(bars(0.2, shown=range(9)))


def test_changed_edges_do_not_end_a_line_that_reads_the_same():
    track = start(bars(), text("8" * 10), text("8" * 7))
    assert track.follow(bars(0.2, shown=[0, 1, 2, 3, 5, 6, 7, 8, 9]))


@pytest.mark.parametrize(("confidence", "expected"), [(0.95, "second"), (0.75, "first!")])
def test_a_doubtful_line_is_read_again_at_its_fourth_frame_and_the_better_reading_is_kept(confidence, expected):
    track = start(bars(), text("first!", 0.85), text("second", confidence))
    seen = [track.text.text for step in (1, 2, 3) if track.follow(bars(step / 5))]
    assert seen == ["first!", "first!", expected]


def test_the_first_and_last_frames_are_found_between_samples():
    frames = [bars(index * 0.04, shown=range(10) if 2 <= index < 8 else []) for index in range(11)]
    track = start(frames[5], text("0123456789"))
    track.trace_back(frames[5], reversed(frames[:5]), not_before=-1)
    assert not track.follow(frames[10])
    track.finish(frames[5:])
    assert (track.start, track.end) == pytest.approx((0.08, 0.32))


def test_a_change_among_frames_that_were_not_decoded_is_put_in_their_middle():
    track = start(bars(1), text("0123456789"))
    track.finish([bars(1), bars(1.2, shown=[])])
    assert track.end == pytest.approx(1.12)


def brief(time, *answers, dx=0):
    """A track that was seen in one sampled frame."""
    track = start(bars(time), *answers)
    track.first = track.strip = ROW.moved(dx, 0)
    return track


@pytest.mark.parametrize(
    ("later", "dx", "expected"),
    [("0123456789", 0, "0123456780"), ("0123456789", 300, "second one"), ("other words", 0, "second one")],
    ids=["the same line", "another place", "another line"],
)
def test_a_brief_doubtful_line_is_read_again_unless_the_next_track_has_read_it_better(later, dx, expected):
    track = brief(0, text("0123456780", 0.8), text("second one", 0.95))
    track.finalise_text([track, brief(0.2, text(later), dx=dx)])
    assert track.text.text == expected


def test_a_brief_line_that_is_far_from_legible_is_not_read_again():
    track = brief(0, text("0123456789", 0.3))
    track.finalise_text([])
    assert not track.is_text
