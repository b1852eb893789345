"""Gives the frames of a video as a player would show them, and notes any damage.

Packets are decoded in order. A frame that no other depends on is skipped if the frames around it are close enough in
time. Timestamps become times that start at zero and always rise, also where they are missing or start again. Decoding
continues past errors: the first one, raised or only logged by FFmpeg, is kept as the stream's `damage`.

A file's streams are counted in this order: its pictures or pages, its video streams, and then each video stream once
more, whole, with the frames that an edit list hides.
"""

import logging
import re
from bisect import bisect, insort
from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager
from itertools import chain, pairwise
from typing import Any, NamedTuple, cast

import av
import av.logging
import numpy as np
from av.container import InputContainer
from av.sidedata.sidedata import SideDataContainer
from av.video.reformatter import ColorRange, VideoReformatter

from captions.errors import FrameTooLarge, TooLong, VideoError
from captions.limits import limits
from captions.process.isolation import pulse
from captions.video.closed_captions import ClosedCaptions
from captions.video.opening import (
    Source,
    declared_duration,
    decoder_options,
    open_file,
    open_video,
    packets,
    tail,
    video_streams,
)
from captions.video.pictures.images import ImageDecoder, contents
from captions.video.pictures.picture import Display, Image, Picture
from captions.video.pictures.transparency import Background

# Errors that FFmpeg logs about undamaged files, although every frame comes out whole.
HARMLESS = ("SEI", "mmco", "co located POCs", "number of reference frames", "APP fields", "chapter")
USUAL_DURATION = 0.04  # Seconds of a frame that states none.
# Where broadcast recordings are joined, the clock jumps. A step this many times the one before is such a jump.
JUMP_RATIO = 1000
# A timestamp this far before the previous frame's means that the clock started again, not that frames are out of order.
RESTART_SECONDS = 1
GAP_TOLERANCE = 1.01  # A gap between frames may exceed the longest allowed by this factor, as timestamps are rounded.
HISTORY_PIXELS = 40_000_000  # Of the recent frames that a reader may keep. It bounds the memory at 4K and above.
REORDER_FRAMES = 64  # Timestamps kept to find a frame's neighbours. Codecs reorder far fewer frames: H.264 at most 16.
MAX_STRETCH = 8  # A pixel aspect ratio beyond this, either way, is taken as a wrong header.
ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own decoders drop the transparency.
# What a packet with closed captions holds: the mark of ATSC A/53, or in MPEG-2 any user data.
CAPTION_MARK, MPEG2_CAPTION_MARK = b"GA94\x03", b"\0\0\1\xb2"
OVERSIZE = re.compile(r"Picture size (\d+)x(\d+)")  # How FFmpeg's log refuses a frame.


av.logging.set_level(av.logging.ERROR)
av.logging.set_skip_repeated(False)
# What matters of FFmpeg's log is captured and becomes a reading's reason. The rest would only alarm.
logging.getLogger("libav").addHandler(logging.NullHandler())
logging.getLogger("libav").propagate = False


class Info(NamedTuple):
    """`duration` is what the file declares, which may be absent or wrong."""

    width: int
    height: int
    duration: float | None


def first_error(log: Iterable[tuple[int, str, str]]) -> str | None:
    """The first message in FFmpeg's log that means damage."""
    for level, _, message in log:
        if level <= av.logging.ERROR and not any(word in message for word in HARMLESS):
            return message.strip()
    return None


def _side_data(frame: av.VideoFrame, kind: str) -> bytes:
    # `frame.side_data` makes a reference cycle, which would keep each frame until Python next collects garbage.
    return bytes(SideDataContainer(frame).get(kind) or b"")  # type: ignore[call-arg]


class Length:
    """Adds up a stream's real length from its timestamps, which may be absent, stand still or start again."""

    def __init__(self, container: InputContainer) -> None:
        self.seconds = self._step = 0.0
        self._stamp: float | None = None
        self._may_jump = bool(container.format.flags & av.format.Flags.ts_discont.value)  # type: ignore[operator]

    def add(self, stamp: float | None, duration: float) -> None:
        previous, self._stamp = self._stamp, stamp
        if previous is None and stamp is not None:
            return  # The first timestamp only says where to count from.
        step = 0.0 if stamp is None or previous is None else stamp - previous
        jumps = self._may_jump and 0 < JUMP_RATIO * self._step < step
        if step <= 0:
            self._step = duration or USUAL_DURATION
        elif not jumps:
            self._step = step
        self.seconds += self._step


class Decoder:
    """Decodes one video stream past any damage, and notes the first in `damage`.

    With `only`, it gives just the frames whose packets start at those bytes.
    """

    def __init__(self, container: InputContainer, stream: int = 0, only: Set[int] | None = None) -> None:
        self.container, self.stream = container, video_streams(container)[stream]
        self.damage = ""
        self.origin: float | None = None  # The timestamp of time zero.
        self.time = 0.0
        self.closed_captions = ClosedCaptions()
        self._has_closed_captions = False
        self._only = only
        self._unwanted: set[int | None] = set()  # Timestamps of frames that are being decoded only for others' sake.
        self._background = Background()
        self._position, self._size = 0, container.size or 0  # Asking for the size seeks, so no other thread may.
        self._reformatter = VideoReformatter()
        self._displays: dict[tuple[int, int], Display] = {}
        if self.stream.codec_context is None:
            raise VideoError("The video's codec is not supported.")
        self._limits = limits()
        self._oversize: FrameTooLarge | None = None
        self._limits.check_frame(self.stream.codec_context.width, self.stream.codec_context.height)
        self._codec = self.stream.codec_context
        if self._codec.name in ALPHA_DECODERS and "alpha_mode" in map(str.lower, self.stream.metadata):
            self._codec = cast(av.VideoCodecContext, av.CodecContext.create(ALPHA_DECODERS[self._codec.name], "r"))
        self._codec.options = decoder_options()
        # FFmpeg reports concealed damage only in its log, and only a thread's own log can be told from others'.
        self._codec.thread_count = 1

    @property
    def share_read(self) -> float:
        """By bytes, since a declared duration cannot be trusted."""
        return min(1, self._position / max(1, self._size))

    def pictures(self, longest_gap: float = 0.0) -> Iterator[Picture]:
        """Frames in order of time. Those that no other depends on are left undecoded, up to `longest_gap` seconds."""
        previous, length = None, Length(self.container)
        for frame in self._frames(longest_gap):
            pulse()
            if not self._fits(frame.width, frame.height):
                continue
            duration = float(frame.duration * (self.stream.time_base or 0)) or USUAL_DURATION
            self.time = self._time_of(frame, previous)
            length.add(self.time, duration)
            try:
                self._limits.check_length(length.seconds)
            except TooLong as error:
                self.damage = f"{error} The rest was not read."
                return
            previous = Picture(self._planes(frame), self.time, duration, self._display(frame))
            if frame.pts in self._unwanted:
                continue
            if self._has_closed_captions and (data := _side_data(frame, "A53_CC")):
                self.closed_captions.add(data, self.time)
            yield previous
        entries = self.stream.index_entries
        if len(entries) and entries[-1].pos + entries[-1].size > self._size:
            self._note(f"The file is cut short at about {self.time:.1f} s.")

    def seek(self, time: float) -> None:
        """Goes to a key frame near this time, once a frame has been decoded. Raises av.FFmpegError if it cannot."""
        self.container.seek(round(((self.origin or 0) + time) / (self.stream.time_base or 1)), stream=self.stream)
        self._codec.flush_buffers()
        self.damage = ""

    def _time_of(self, frame: av.VideoFrame, previous: Picture | None) -> float:
        """Seconds from the start, and always later than the previous frame."""
        expected = previous.time + previous.duration if previous else 0.0
        if frame.pts is None:
            return expected
        stamp = float(frame.pts * (self.stream.time_base or 0))
        if self.origin is None or (previous and stamp - self.origin < previous.time - RESTART_SECONDS):
            self.origin = stamp - expected
        time = stamp - self.origin
        return expected if previous and time <= previous.time else time

    def _note(self, damage: str) -> None:
        self.damage = self.damage or damage

    def _fits(self, width: int, height: int) -> bool:
        try:
            self._limits.check_frame(width, height)
        except FrameTooLarge as error:
            if not self._oversize:  # A change of size often comes with less important errors.
                self.damage, self._oversize = "", error
            self._note(f"{str(error).removesuffix('.')} at about {self.time:.1f} s.")
            return False
        return True

    @contextmanager
    def _noting_errors(self) -> Iterator[None]:
        failure = None
        with av.logging.Capture() as log:
            try:
                yield
            except av.FFmpegError as error:
                failure = error.strerror
        for *_, message in log:
            if size := OVERSIZE.match(message):
                self._fits(int(size[1]), int(size[2]))
        failure = failure or first_error(log)
        if failure is not None:
            self._note(f"The video is damaged or cut short ({failure}) at about {self.time:.1f} s.")

    def _packets(self) -> Iterator["av.Packet[av.VideoStream]"]:
        ours = packets(self.container, [self.stream])
        wanted = None if self._only is None else set(self._only)
        while wanted is None or wanted:
            packet, before = None, self._position
            with self._noting_errors():
                packet = next(ours, None)
            if packet is None:
                break
            self._position = packet.pos or before
            if packet.is_corrupt:
                self._note(f"The video is damaged or cut short at about {self.time:.1f} s.")
            if wanted is not None:
                if packet.pos in wanted:
                    wanted.remove(packet.pos)
                else:
                    self._unwanted.add(packet.pts)
            if packet.size:
                yield packet

    def _frames(self, longest_gap: float) -> Iterator[av.VideoFrame]:
        codec = self._codec
        mark = MPEG2_CAPTION_MARK if codec.name == "mpeg2video" else CAPTION_MARK
        gap = longest_gap / float(self.stream.time_base or 1) * GAP_TOLERANCE
        decoded: list[int] = []
        first: int | None = None
        if longest_gap:
            codec.options["skip_loop_filter"] = "bidir"  # Smoothing B-frames does nothing for text.
        for packet, following in pairwise(chain(self._packets(), [None, None])):  # None drains the decoder.
            has_mark = packet is not None and mark in bytes(packet)
            self._has_closed_captions |= has_mark
            # The last packet is always decoded, since only that shows whether it is whole.
            if packet is not None and following is not None and packet.pts is not None and longest_gap and not has_mark:
                first = packet.pts if first is None else first
                # Frames that are a whole gap apart are kept, or the tracker would have to sample more often.
                step = int(gap // packet.duration) if packet.duration else 0
                on_grid = step > 0 and round((packet.pts - first) / (packet.duration or 1)) % step == 0
                # Packets come in the order of decoding, so a frame's neighbours in time have come before it.
                place = bisect(decoded, packet.pts)
                skippable = not on_grid and 0 < place < len(decoded) and decoded[place] - decoded[place - 1] <= gap
                codec.skip_frame = "NONREF" if skippable else "DEFAULT"
                if not skippable:
                    insort(decoded, packet.pts)
                    del decoded[:-REORDER_FRAMES]
            else:
                codec.skip_frame = "DEFAULT"
            frames = []
            with self._noting_errors():
                frames = codec.decode(packet)
            yield from frames

    def _planes(self, frame: av.VideoFrame) -> list[Image]:
        stored = frame.format
        if stored.name == "yuv420p" and frame.color_range != ColorRange.JPEG:
            planes: Any = frame.planes
        else:
            has_alpha = stored.has_palette or any(component.is_alpha for component in stored.components)
            # By default PyAV starts a thread for each core of the machine, whatever the container's quota.
            planes = self._reformatter.reformat(
                frame, format="yuva420p" if has_alpha else "yuv420p", dst_color_range=ColorRange.MPEG, threads=1
            ).planes
        arrays = [np.frombuffer(p, np.uint8).reshape(p.height, p.line_size)[:, : p.width] for p in planes]
        return self._background.flatten(arrays)

    def _display(self, frame: av.VideoFrame) -> Display:
        size = (frame.width, frame.height)
        if size not in self._displays:
            matrix = _side_data(frame, "DISPLAYMATRIX")
            # The matrix maps a stored (x, y) to the shown (a·x + c·y, b·x + d·y).
            a, b, _, c, d = np.frombuffer(matrix, np.int32, 5).tolist() if matrix else (1, 0, 0, 0, 1)
            turned = abs(b) > abs(a)
            # The container states the ratio for the first size. After a change, only the codec knows it.
            shape = (self.stream.codec_context if self._displays else self.stream).sample_aspect_ratio
            stretch = float(shape) if shape and 1 / MAX_STRETCH <= shape <= MAX_STRETCH else 1.0
            x_sign, y_sign = (c, b) if turned else (a, d)
            self._displays[size] = Display(stretch=stretch, transpose=turned, flip_x=x_sign < 0, flip_y=y_sign < 0)
        return self._displays[size]._replace(interlaced=frame.interlaced_frame)

    @property
    def failure(self) -> VideoError:
        """Why there was no frame."""
        return self._oversize or VideoError(f"No frame can be decoded. {self.damage}".strip())

    def first(self) -> Picture:
        picture = next(self.pictures(), None)
        if picture is None:
            raise self.failure
        return picture


@contextmanager
def open_stream(path: Source, stream: int = 0) -> Iterator[Decoder | ImageDecoder]:
    """A decoder for the stream with this number in `Caption.stream`."""
    with open_file(path) as file:
        pages, start, _ = contents(file)
        if stream < len(pages):
            yield ImageDecoder(file, pages[stream])
            return
        video, stream = tail(file, start or 0), stream - len(pages)
        with open_video(video) as container:
            count = len(container.streams.video)
            if stream < count:
                yield Decoder(container, stream)
                return
        with open_video(video, ignore_editlist="1") as container:
            yield Decoder(container, stream - count)


def probe(path: Source) -> Info:
    """The size of the first frame as shown. Raises VideoError if there is none, or it or the file is too large."""
    with open_stream(path) as decoder:
        box = decoder.first().box
        duration = declared_duration(decoder.container) if isinstance(decoder, Decoder) else None
        return Info(box.width, box.height, duration)


def frames(path: Source) -> Iterator[tuple[float, Image]]:
    """The time and BGR pixels of every frame of the main stream."""
    with open_stream(path) as decoder:
        for picture in decoder.pictures():
            yield picture.time, picture.bgr(picture.box)
