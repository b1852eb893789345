"""Reads a whole file: every picture, video stream and subtitle track.

A video is first checked against the limits and for damage. Then one thread decodes each stream and reads its QR codes,
while another finds, tracks and reads its lines of text. Subtitle tracks and hidden frames come last. Whatever was not
read gives the reading a `reason`.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from queue import Queue
from threading import Event, Thread
from typing import IO

from captions.caption import Caption, Reading
from captions.detection.codes import CodeReader
from captions.errors import VideoError
from captions.pipeline.parts import tracker_for
from captions.pipeline.recipe import Recipe
from captions.pipeline.subtitle_tracks import add_closed_captions, read_tracks
from captions.tracking.assembly.assembling import assemble
from captions.tracking.assembly.repeats import without_repeats
from captions.video.decoding import Decoder
from captions.video.opening import open_file, open_video, tail, video_streams
from captions.video.pictures.images import ImageDecoder, contents
from captions.video.pictures.picture import Picture
from captions.video.survey import hidden_frames, survey

AHEAD_PIXELS = 30_000_000  # Decoded frames that may wait for the tracker: 14 at 1080p.
AHEAD_FRAMES = 30  # The same limit for small frames. More would not make reading faster.
MAX_STREAMS = 16  # Each costs a pass through the file. A file with more is reported as not fully read.
MAX_PAGES = 100  # The same for the pictures in one file.
MISSING_SECONDS = 30  # By which the frames may end before the packets do. Timestamps are not always exact.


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


class _FileReader:
    """Adds the parts of one file to its `reading`."""

    def __init__(self, recipe: Recipe, progress: Callable[[float], None] | None) -> None:
        self.reading = Reading()
        self._recipe, self._progress = recipe, progress
        self._share = 0.0

    def read(self, file: IO[bytes]) -> None:
        pages, video, damage = contents(file)
        for index, page in enumerate(pages[:MAX_PAGES]):
            with self._noting_failure(index, f"Picture {index + 1} was not read."):
                self._read_shown(ImageDecoder(file, page), index, len(pages) + (video is not None))
        if len(pages) > MAX_PAGES:
            self.reading.note(f"Only the first {MAX_PAGES} of {len(pages)} pictures were read.")
        self.reading.note(damage)
        if video is not None:
            with self._noting_failure(len(pages), "The video in this picture was not read."):
                self._read_video(tail(file, video), len(pages))

    @contextmanager
    def _noting_failure(self, stream: int, sentence: str) -> Iterator[None]:
        """A file is refused only if its main stream cannot be read at all."""
        try:
            yield
        except VideoError as error:
            if stream == 0:
                raise
            self.reading.note(f"{sentence} {error}")

    def _read_video(self, file: IO[bytes], first: int) -> None:
        """`first` is the number of its main stream among those of the whole file."""
        whole = survey(file)
        with open_video(file) as container:
            streams = video_streams(container)
            count, has_subtitles = len(streams), bool(container.streams.subtitles)
            hidden = [hidden_frames(stream, whole) for stream in streams[:MAX_STREAMS]]
            main = Decoder(container)
            self._read_shown(main, first, first + count)
        for index in range(1, min(count, MAX_STREAMS)):
            with self._noting_failure(index, f"Video stream {index + 1} was not read."), open_video(file) as container:
                self._read_shown(Decoder(container, index), first + index, first + count)
        if count > MAX_STREAMS:
            self.reading.reason = f"Only the first {MAX_STREAMS} of {count} video streams were read."
        self.reading.note(whole.damage)
        if has_subtitles:
            with open_video(file) as container:
                read_tracks(container, main.origin or 0, first, self.reading)
        covered = self.reading.duration
        for index, positions in enumerate(hidden):
            if positions:
                failure = self._noting_failure(count, f"Video stream {index + 1} was not read.")
                with failure, open_video(file, ignore_editlist="1") as container:
                    covered += self._read_hidden(Decoder(container, index, positions), first + count + index)
        if whole.seconds > covered + MISSING_SECONDS:
            shown = self.reading.duration
            self.reading.note(f"The file holds {whole.seconds:.0f} s of video, but shows only {shown:.0f} s.")

    def _read_shown(self, decoder: Decoder | ImageDecoder, stream: int, streams: int) -> None:
        captions, end = self._read_stream(decoder, stream, streams)
        if end is None:
            raise decoder.failure
        self.reading.captions += captions
        self.reading.duration = max(self.reading.duration, round(end, 3))

    def _read_hidden(self, decoder: Decoder, stream: int) -> float:
        """Adds only the text that the shown frames do not have too. Returns the time at which the frames end."""
        known = {(caption.text, caption.code) for caption in self.reading.captions}
        captions, end = self._read_stream(decoder, stream, stream + 1)
        self.reading.note(decoder.damage)  # Also if it left no frame.
        self.reading.captions += [caption for caption in captions if (caption.text, caption.code) not in known]
        return end or 0

    def _read_stream(
        self, decoder: Decoder | ImageDecoder, stream: int, streams: int
    ) -> tuple[list[Caption], float | None]:
        """Its captions, and the time at which its last frame ends, if it has any."""
        reading, tracker, end = self.reading, tracker_for(self._recipe), None
        codes = CodeReader(tracker.interval)

        def watched(pictures: Iterator[Picture]) -> Iterator[Picture]:
            nonlocal end
            for picture in pictures:
                end = picture.time + picture.duration
                if not reading.width:
                    reading.width, reading.height = picture.box.width, picture.box.height
                if self._progress:
                    self._share = max(self._share, (stream + decoder.share_read) / streams)
                    self._progress(self._share)
                yield picture

        with closing(_ahead(codes.watch(decoder.pictures(tracker.interval)))) as pictures:
            lines = list(assemble(tracker.tracks(watched(pictures)), stream))
        lines = [line for line in lines if not codes.is_pattern(line)]
        reading.unread += [line for line in lines if not isinstance(line, Caption)]
        if end is None:
            return [], None
        reading.note(decoder.damage)
        for overrun in (tracker.overrun, codes.overrun):
            if overrun is not None:
                reading.note(f"From {overrun:.1f} s on there is too much changing text to read all.")
        if isinstance(decoder, Decoder):
            add_closed_captions(decoder.closed_captions, end, stream, reading)
        return without_repeats([line for line in lines if isinstance(line, Caption)]) + codes.captions(stream), end


def read(
    path: str | Path,
    *,
    thorough: bool = False,
    method: str = "",
    engine: str = "",
    languages: Sequence[str] = (),
    progress: Callable[[float], None] | None = None,
) -> Reading:
    """Read every line of text and every QR code in a video or picture.

    Text shown for 0.2 s is read; with `thorough`, text shown for a single frame. `progress` is called often with the
    share done, and may raise to cancel. A damaged file gives what can be read, with `complete` false and a `reason`.
    Raises VideoError if the file is no video, is past a limit, or no frame of it can be decoded.
    """
    reader = _FileReader(Recipe(thorough, method, engine, tuple(languages)), progress)
    with open_file(path) as file:
        reader.read(file)
    reader.reading.captions.sort(key=lambda caption: (caption.start, caption.box.y, caption.box.x))
    return reader.reading
