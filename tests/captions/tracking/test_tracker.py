"""Text on an object is followed and read seldom, yet no change in it is missed."""

import gc
import weakref

import cv2
import numpy as np
import pytest

from captions import read
from captions.detection.interface import FoundLine
from captions.detection.scouting.scouted import ScoutedFinder
from captions.pipeline import parts
from captions.recognition.recogniser import Readers, recognise
from captions.tracking.tracker import WORK_AT_ONCE, Tracker
from captions.video.pictures.picture import Picture, Strip
from tests.helpers.clips import Text, draw_clip, draw_frames, flat

SIZE, CENTRE = (640, 360), (320, 180)
CHINESE, ENGLISH, KOREAN = "扫码进群领取现金红包", "Double your money tonight", "지금 가입하면 보너스 지급"
COLUMNS, ROWS = np.meshgrid(*(np.arange(side, dtype=np.float32) - side / 2 for side in SIZE))


def paper(*lines):
    texts = [Text(text, at=(320, y), size=size, colour=(20, 20, 20), outline=None) for text, y, size in lines]
    return next(draw_frames(texts, [0], SIZE, flat(SIZE, (225, 220, 205))))


def sign(text):
    return paper((text, 180, 28))


def remapped(image, x, y):
    x, y = (np.float32(place + middle) for place, middle in zip((x, y), CENTRE, strict=True))
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def zooming(image, time):
    return remapped(image, COLUMNS / (1 + 0.1 * time), ROWS / (1 + 0.1 * time))


def waved(image, time):
    turned = (COLUMNS - 25 * np.sin(2 * time) + 1j * (ROWS - 20 * np.sin(3 * time))) * np.exp(0.12j * np.sin(2 * time))
    return remapped(image, turned.real, turned.imag)


def bending(image, time):
    return remapped(image, COLUMNS * (1 + 0.04 * time), ROWS - 4 * time * (COLUMNS / 180) ** 2)


@pytest.fixture
def scan(tmp_path, monkeypatch):
    """Gives the texts of a clip of these frames, and counts the recogniser's calls in `scan.readings`."""

    def counted(crop):
        scan.readings += 1
        return recognise(crop)

    def scan(frames, seconds=2.4):
        scan.readings = 0
        reading = read(draw_clip(tmp_path / "clip.mp4", background=frames, seconds=seconds))
        assert (reading.complete, reading.unread) == (True, [])
        return [caption.text for caption in reading.captions]

    monkeypatch.setattr(parts, "recognise", counted)
    return scan


@pytest.mark.parametrize("motion", [zooming, waved, bending])
@pytest.mark.parametrize("text", [CHINESE, ENGLISH, KOREAN], ids=["zh", "en", "ko"])
def test_a_sign_that_changes_shape_is_one_caption_from_a_few_readings(scan, text, motion):
    image = sign(text)
    assert scan(lambda time: motion(image, time)) == [text]
    assert scan.readings <= 4  # There are 13 sampled frames.


@pytest.mark.parametrize("motion", [zooming, waved, bending])
@pytest.mark.parametrize(
    "texts",
    [("欢迎来到球场领取奖品", "欢迎来到赌场领取奖品"), ("Place your best now", "Place your bets now")],
    ids=["zh", "en"],
)
def test_a_small_change_on_such_a_sign_is_read(scan, texts, motion):
    images = [sign(text) for text in texts]
    assert scan(lambda time: motion(images[time > 1.1], time)) == list(texts)


@pytest.mark.parametrize("motion", [zooming, waved])
@pytest.mark.parametrize(
    "words", [("online", "casino"), ("去球场", "去球赌"), ("bat", "bet")], ids=["en", "zh", "short"]
)
def test_a_short_word_that_gives_way_to_a_similar_one_is_not_taken_for_it(scan, words, motion):
    images = [paper((word, 180, 60)) for word in words]
    assert scan(lambda time: motion(images[time > 0.7], time), seconds=1.2) == list(words)


def test_a_slow_dissolve_in_a_zoom_is_read(scan):
    before, after = sign("今天天气很好适合散步"), sign(CHINESE)

    def frame(time):
        share = np.clip((time - 0.4) / 2, 0, 1)
        return zooming(cv2.addWeighted(before, 1 - share, after, share, 0), time)

    assert {"今天天气很好适合散步", CHINESE} <= set(scan(frame, seconds=3))


def test_a_sign_that_is_too_far_at_first_is_read_when_it_has_come_near(scan):
    image = paper((CHINESE, 180, 56))

    def frame(time):
        zoom = 0.13 * 1.6**time
        small = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        top, left = (SIZE[1] - small.shape[0]) // 2, (SIZE[0] - small.shape[1]) // 2
        padding = (top, SIZE[1] - top - small.shape[0]), (left, SIZE[0] - left - small.shape[1]), (0, 0)
        return cv2.GaussianBlur(np.pad(small, padding, "edge"), (0, 0), 1.2)

    assert CHINESE in scan(frame, seconds=3)


def picture(image, time, still=False):
    planes = cv2.split(cv2.cvtColor(image, cv2.COLOR_RGB2YUV))
    return Picture([planes[0], *(plane[::2, ::2].copy() for plane in planes[1:])], time, 0.2, still=still)


def tracked(image, outlines, reader=recognise, still=False):
    """The tracks of a finder that gives each of these lists of outlines in one sampled frame."""

    class Finder:
        update = forget = staticmethod(lambda _: None)
        find_near = staticmethod(lambda picture, places: [])

        def find(self, picture, hints):
            return [FoundLine(strip, certain=True) for strip in outlines[round(picture.time * 5)]]

    tracker = Tracker(Readers(reader, reader), lambda *_: Finder(), thorough=False)
    tracks = list(tracker.tracks(picture(image, index / 5, still) for index in range(len(outlines))))
    assert tracker.overrun is None
    return tracks


def test_a_line_that_is_outlined_again_too_tall_goes_on_as_one_track():
    tight, tall = Strip(320, 182, 310, 42), Strip(320, 182, 400, 126)
    [track] = [track for track in tracked(sign(CHINESE), [[tight], [tall], [tall], []]) if track.is_text]
    assert (track.origin, track.text.text, track.end) == (tight, CHINESE, pytest.approx(0.8))


def test_lines_that_are_outlined_again_as_one_block_are_not_read_again():
    rows, block = [Strip(320, y + 2, 310, 42) for y in (160, 200)], Strip(320, 182, 360, 100)
    tracks = tracked(paper((CHINESE, 160, 28), ("名额有限先到先得快来", 200, 28)), [rows, [block], []])
    assert [(track.origin, track.end) for track in tracks] == [(row, pytest.approx(0.6)) for row in rows]


def test_frames_are_freed_without_waiting_for_garbage_collection():
    frames = [picture(sign(CHINESE), step / 5) for step in range(3)]
    last = weakref.ref(frames[-1])
    gc.disable()
    try:
        list(Tracker(Readers(recognise, recognise), ScoutedFinder, thorough=False).tracks(frames))
        frames.clear()
        assert last() is None
    finally:
        gc.enable()


def test_a_large_still_has_the_budget_for_more_than_a_page():
    blank = recognise(np.zeros((48, 48, 3), np.uint8))
    rows = [Strip(500, 10 + 12 * row, 1000, 10) for row in range(WORK_AT_ONCE // 100 + 20)]
    assert len(tracked(np.zeros((4000, 1000, 3), np.uint8), [rows], lambda crop: blank, still=True)) == len(rows)
