"""Opens a video so that FFmpeg reads nothing but that file, and allocates no frame past the limits.

FFmpeg gets an open file without a name, a fixed list of demuxers and no protocols. So it judges by content alone, and
neither a file's name nor its content can make it open a URL or another file.
"""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

import av
import av.logging
from av.container import InputContainer
from av.stream import Stream

from captions.errors import VideoError
from captions.limits import limits
from captions.process.isolation import pulse

# Demuxers that read nothing but the file itself. Playlists, concat scripts and image sequences open other files.
FORMATS = (
    "mov,matroska,avi,flv,live_flv,mpegts,mpeg,mpegvideo,asf,rm,ogg,mxf,dv,nut,wtv,ivf,obu,m4v,h264,hevc,yuv4mpegpipe,"
    "gif,gif_pipe,apng,png_pipe,mjpeg,jpeg_pipe,webp_pipe,bmp_pipe,tiff_pipe,mp3,wav,flac,aac"
)
PADDING = 128  # Pixels by which a codec may round up each side of a frame.
MAX_PIXELS_OPTION = 2**31 - 1  # The highest value that FFmpeg accepts for `max_pixels`.
Source = str | Path | IO[bytes]


@contextmanager
def open_file(source: Source) -> Iterator[IO[bytes]]:
    """The file, at its start. One that is open already stays open, and its owner handles its OSErrors and its size."""
    with ExitStack() as stack:
        if isinstance(source, str | Path):
            try:
                # Opened by descriptor, so that the file object has no name for FFmpeg to see.
                source = stack.enter_context(os.fdopen(os.open(source, os.O_RDONLY), "rb"))
            except OSError as error:
                raise VideoError(f"The file cannot be opened: {error.strerror}.") from error
            limits().check_size(os.fstat(source.fileno()).st_size)
        if not source.seekable():
            raise VideoError("The file is a pipe or a device, which cannot be read twice.")
        if not source.seek(0, os.SEEK_END):
            raise VideoError("The file is empty.")
        source.seek(0)
        yield source


class _Tail(io.RawIOBase):
    def __init__(self, file: IO[bytes], start: int) -> None:
        self._file, self._start = file, start

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        return self._file.read(size)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._file.seek(offset + self._start if whence == os.SEEK_SET else offset, whence) - self._start


def tail(file: IO[bytes], start: int) -> IO[bytes]:
    """The bytes from `start` on, as a file of their own."""
    return cast(IO[bytes], _Tail(file, start)) if start else file


@contextmanager
def open_video(source: Source, **options: str) -> Iterator[InputContainer]:
    """Raises VideoError unless the file has a video stream. `options` are for FFmpeg's demuxer."""
    options |= {"format_whitelist": FORMATS, "protocol_whitelist": "none"}
    with open_file(source) as file:
        try:
            # Opening decodes a few frames already.
            container = av.open(
                file, "r", options=decoder_options(), container_options=options, metadata_errors="ignore"
            )
        except av.FFmpegError as error:
            raise VideoError("The file is not a video in a supported format, or its header is damaged.") from error
        with container:
            if not container.streams.video:
                raise VideoError(
                    "The file has sound but no picture." if container.streams.audio else "The file has no picture."
                )
            yield container


def decoder_options() -> dict[str, str]:
    """Has FFmpeg refuse a huge frame before it allocates one."""
    limit = limits()
    pixels = (limit.long_side + PADDING) * (limit.short_side + PADDING)
    return {"max_pixels": str(min(pixels, MAX_PIXELS_OPTION))}


def packets(container: InputContainer, streams: Iterable[Stream]) -> Iterator["av.Packet[Any]"]:
    """The packets of these streams. Skipping the others counts as progress too, as there may be hours of sound."""
    wanted = {stream.index for stream in streams}
    furthest: dict[int, int] = {}
    # At the very end, PyAV raises IndexError for a stream that began midway. The survey reports such streams.
    with suppress(IndexError):
        for packet in container.demux():
            if (packet.pos or 0) > furthest.get(packet.stream_index, 0):
                furthest[packet.stream_index] = packet.pos or 0
                pulse()
            if packet.stream.index in wanted:
                yield packet


def video_streams(container: InputContainer) -> list[av.VideoStream]:
    """The one that a player picks comes first. `Caption.stream` counts in this order."""
    best = container.streams.best("video")
    return sorted(container.streams.video, key=lambda stream: stream is not best)


def declared_duration(container: InputContainer) -> float | None:
    return container.duration / av.time_base if container.duration and container.duration > 0 else None
