"""Reads a whole file: every video stream and every subtitle track.

The file is first checked against the limits and for damage. Then each video stream is decoded in one thread, while
another finds, tracks and reads its lines of text. Subtitle tracks come last. Whatever was not read gives
the reading a `reason`.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from queue import Queue
from threading import Event, Thread

from captions.caption import Caption, Reading
from captions.errors import VideoError
from captions.pipeline.parts import tracker_for
from captions.pipeline.recipe import Recipe
from captions.pipeline.subtitle_tracks import read_tracks
from captions.tracking.assembling import assemble
from captions.video.decoding import Decoder, probe
from captions.video.opening import open_video
from captions.video.picture import Picture
from captions.video.survey import survey

AHEAD_PIXELS = 30_000_000  # Decoded frames that may wait for the tracker: 14 at 1080p.
AHEAD_FRAMES = 30  # The same limit for small frames. More would not make reading faster.
MAX_STREAMS = 16  # Each costs a pass through the file. A file with more is reported as not fully read.
# A clip that was trimmed without encoding it again hides the frames up to the next key frame, at each end.
HIDDEN_SECONDS = 30


def _ahead(pictures: Iterator[Picture]) -> Generator[Picture, None, None]:
    """The same pictures, decoded on another core."""
    queue: Queue[Picture | BaseException | None] = Queue()
    stop = Event()

    def decode() -> None:
        try:
            for picture in pictures:
                if stop.is_set():
                    break
                queue.maxsize = min(AHEAD_FRAMES, 1 + AHEAD_PIXELS // picture.box.area)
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
        # The file must stay open until the thread has stopped using it.
        stop.set()
        while isinstance(item, Picture):
            item = queue.get()
    if item:
        raise item


def _read_stream(
    decoder: Decoder, index: int, recipe: Recipe, reading: Reading, progress: Callable[[float], None]
) -> None:
    tracker, last = tracker_for(recipe), None

    def watched(pictures: Iterator[Picture]) -> Iterator[Picture]:
        nonlocal last
        for last in pictures:
            progress(decoder.share_read)
            yield last

    with closing(_ahead(decoder.pictures(tracker.interval))) as pictures:
        for line in assemble(tracker.tracks(watched(pictures)), index):
            if isinstance(line, Caption):
                reading.captions.append(line)
            else:
                reading.unread.append(line)
    if last is None:
        raise VideoError("No frame can be decoded.")
    reading.duration = max(reading.duration, round(last.time + last.duration, 3))
    reading.reason = reading.reason or decoder.damage
    if tracker.overrun is not None and reading.complete:
        reading.reason = f"From {tracker.overrun:.1f} s on there is too much changing text to read all."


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
    for index in range(min(streams, MAX_STREAMS)):

        def report(share: float, done: int = index) -> None:
            if progress:
                progress((done + share) / streams)

        with open_video(path) as container:
            try:
                decoder = Decoder(container, index)
                _read_stream(decoder, index, recipe, reading, report)
                if index == 0:
                    origin = decoder.origin or 0
            except VideoError as error:
                reading.reason = reading.reason or f"Video stream {index + 1} was not read. {error}"
    if streams > MAX_STREAMS:
        reading.reason = f"Only the first {MAX_STREAMS} of {streams} video streams were read."
    reading.reason = reading.reason or whole.damage
    if whole.seconds > reading.duration + HIDDEN_SECONDS and reading.complete:
        reading.reason = f"The file holds {whole.seconds:.0f} s of video, but shows only {reading.duration:.0f} s."
    if has_subtitles:
        with open_video(path) as container:
            read_tracks(container, origin, reading)
    reading.captions.sort(key=lambda caption: (caption.start, caption.box.y, caption.box.x))
    return reading
