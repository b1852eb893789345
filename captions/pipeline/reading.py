"""Reads a whole file: every video stream and every subtitle track."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from queue import Queue
from threading import Event, Thread

import cv2

from captions.caption import Caption, Reading
from captions.errors import VideoError
from captions.pipeline.recipe import Recipe
from captions.pipeline.subtitle_tracks import read_tracks
from captions.tracking.assembling import assemble
from captions.tracking.tracker import Scan
from captions.video.decoding import Decoder, probe
from captions.video.opening import open_video
from captions.video.picture import Picture
from captions.video.survey import survey

AHEAD_PIXELS = 30_000_000  # Decoded frames that may wait for the scan: 14 at 1080p.
MOST_STREAMS = 16
# A clip that was trimmed without encoding it again hides the frames up to the next key frame, at each end.
HIDDEN_SECONDS = 30

# Its pool only gets in the way of the small operations here.
cv2.setNumThreads(1)


def _ahead(pictures: Iterator[Picture]) -> Generator[Picture, None, None]:
    """The same pictures, decoded on another core."""
    queue: Queue[Picture | BaseException | None] = Queue()
    stop = Event()

    def decode() -> None:
        try:
            for picture in pictures:
                if stop.is_set():
                    break
                queue.maxsize = min(30, 1 + AHEAD_PIXELS // picture.box.area)
                queue.put(picture)
            queue.put(None)
        except BaseException as error:
            queue.put(error)

    Thread(target=decode, daemon=True).start()
    item = queue.get()
    try:
        while isinstance(item, Picture):
            yield item
            item = queue.get()
    finally:
        # The file must stay open until the thread has let go of it.
        stop.set()
        while isinstance(item, Picture):
            item = queue.get()
    if item:
        raise item


def _read_stream(
    decoder: Decoder, index: int, recipe: Recipe, reading: Reading, progress: Callable[[float], None]
) -> None:
    scan, last = Scan(recipe), None

    def watched(pictures: Iterator[Picture]) -> Iterator[Picture]:
        nonlocal last
        for last in pictures:
            progress(decoder.share_read)
            yield last

    with closing(_ahead(decoder.pictures(scan.interval))) as pictures:
        for line in assemble(scan.tracks(watched(pictures)), index):
            if isinstance(line, Caption):
                reading.captions.append(line)
            else:
                reading.unread.append(line)
    if last is None:
        raise VideoError("No frame can be decoded.")
    reading.duration = max(reading.duration, round(last.time + last.duration, 3))
    crowded = (
        "" if scan.overrun is None else f"From {scan.overrun:.1f} s on there is too much changing text to read all."
    )
    reading.reason = reading.reason or decoder.damage or crowded


def read(
    path: str | Path,
    *,
    thorough: bool = False,
    method: str = "",
    engine: str = "",
    languages: Sequence[str] = (),
    progress: Callable[[float], None] | None = None,
) -> Reading:
    """Read every line of text in a video or still picture.

    Text shown for 0.2 s is read; with `thorough`, text shown for a single frame. `progress` is called often with the
    share done, and may raise to cancel. A damaged file gives what can be read, with `complete` false and a `reason`.
    Raises VideoError if the file is no video, is past a limit, or no frame of it can be decoded.
    """
    recipe = Recipe(thorough, method, engine, tuple(languages))
    info, whole = probe(path), survey(path)
    reading = Reading(width=info.width, height=info.height)
    with open_video(path) as container:
        streams, has_subtitles = len(container.streams.video), bool(container.streams.subtitles)
    origin = 0.0
    for index in range(min(streams, MOST_STREAMS)):

        def report(share: float, done: int = index) -> None:
            if progress:
                progress((done + share) / streams)

        with open_video(path) as container:
            try:
                decoder = Decoder(container, index)
                _read_stream(decoder, index, recipe, reading, report)
                origin = origin if index else decoder.origin or 0
            except VideoError as error:
                reading.reason = reading.reason or f"Video stream {index + 1} was not read. {error}"
    if streams > MOST_STREAMS:
        reading.reason = f"Only the first {MOST_STREAMS} of {streams} video streams were read."
    reading.reason = reading.reason or whole.damage
    if whole.seconds > reading.duration + HIDDEN_SECONDS and reading.complete:
        reading.reason = f"The file holds {whole.seconds:.0f} s of video, but shows only {reading.duration:.0f} s."
    if has_subtitles:
        with open_video(path) as container:
            read_tracks(container, origin, reading)
    reading.captions.sort(key=lambda caption: (caption.start, caption.box.y, caption.box.x))
    return reading
