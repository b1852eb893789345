"""Finds the frame that a player shows at a given time.

It seeks to the key frame before that time and decodes forward. If that gives no undamaged frame near the time, it
seeks further back, and in the end decodes from the start.
"""

from collections.abc import Iterator

import av

from captions.video.decoding import Decoder, open_stream
from captions.video.opening import Source
from captions.video.pictures.picture import Image, Picture

TIME_TOLERANCE = 0.001  # Seconds. Times are stored to the millisecond.
# Seconds before the target to seek to. Formats without an index land after the target, or between key frames.
SEEK_LEADS = (0, 2, 20)
NEAR_SECONDS = 1  # A frame further than this before the target may mean that the seek lost the frames between.


def _shown_at(pictures: Iterator[Picture], time: float) -> Picture | None:
    shown = None
    for picture in pictures:
        if picture.time > time + TIME_TOLERANCE:
            break
        shown = picture
    return shown


def _after_seeking(decoder: Decoder, time: float) -> Picture | None:
    decoder.first()
    origin = decoder.origin
    for lead in SEEK_LEADS:
        if origin is None or time <= lead:
            break
        decoder.origin = origin
        try:
            decoder.seek(time - lead)
        except av.FFmpegError:
            break
        shown = _shown_at(decoder.pictures(), time)
        if shown and time - shown.time < NEAR_SECONDS and not decoder.damage:
            return shown
    return None


def frame_at(path: Source, time: float, stream: int = 0) -> Image:
    """The BGR pixels of the frame shown at `time`, or of the last one if the video is shorter."""
    with open_stream(path, stream) as decoder:
        shown = _after_seeking(decoder, time) if isinstance(decoder, Decoder) else None
    if shown is None:
        with open_stream(path, stream) as decoder:
            shown = _shown_at(decoder.pictures(), max(0, time)) or decoder.first()
    return shown.bgr(shown.box)
