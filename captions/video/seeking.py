"""Finds the frame that a player shows at a given time.

It seeks to the key frame before that time and decodes forward. If that gives no undamaged frame near the time, it
seeks further back, and in the end decodes from the start.
"""

from collections.abc import Iterator

import av
import av.logging

from captions.video.decoding import Decoder
from captions.video.opening import Source, open_video
from captions.video.picture import Image, Picture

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


def frame_at(path: Source, time: float, stream: int = 0) -> Image:
    """The BGR pixels of the frame shown at `time`, or of the last one if the video is shorter."""
    with open_video(path) as container:
        decoder = Decoder(container, stream)
        decoder.first()
        origin = decoder.origin
        for lead in SEEK_LEADS:
            if origin is None or time <= lead:
                break
            try:
                container.seek(round((origin + time - lead) / (decoder.stream.time_base or 1)), stream=decoder.stream)
            except av.FFmpegError:
                break
            decoder.damage, decoder.origin = "", origin
            shown = _shown_at(decoder.pictures(), time)
            if shown and time - shown.time < NEAR_SECONDS and not decoder.damage:
                return shown.bgr(shown.box)
    with open_video(path) as container:
        shown = _shown_at(Decoder(container, stream).pictures(), max(0, time))
        assert shown  # The first frame is at time zero, and was decoded above.
        return shown.bgr(shown.box)
