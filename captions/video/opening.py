"""Opens a video so that FFmpeg reads nothing but that file, and allocates no frame past the limits."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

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
Source = str | Path | IO[bytes]


@contextmanager
def open_video(source: Source, **options: str) -> Iterator[InputContainer]:
    """A file that is open already is left so, and its OSErrors are its owner's to explain."""
    with ExitStack() as stack:
        if isinstance(source, str | Path):
            try:
                # FFmpeg gets no name, so that it judges by content alone and takes no name for a URL or a pattern.
                source = stack.enter_context(os.fdopen(os.open(source, os.O_RDONLY), "rb"))
            except OSError as error:
                raise VideoError(f"The file cannot be opened: {error.strerror}.") from error
        if not source.seekable():
            raise VideoError("The file is a pipe or a device, which cannot be read twice.")
        if not source.seek(0, os.SEEK_END):
            raise VideoError("The file is empty.")
        source.seek(0)
        options |= {"format_whitelist": FORMATS, "protocol_whitelist": "none"}
        try:
            # Opening decodes a few frames already.
            container = av.open(
                source, "r", options=decoder_options(), container_options=options, metadata_errors="ignore"
            )
        except av.FFmpegError as error:
            raise VideoError("The file is not a video in a supported format, or its header is damaged.") from error
        stack.enter_context(container)
        if not container.streams.video:
            raise VideoError(
                "The file has sound but no picture." if container.streams.audio else "The file has no picture."
            )
        yield container


def decoder_options() -> dict[str, str]:
    """Has FFmpeg refuse a huge frame before it allocates one."""
    limit = limits()
    return {"max_pixels": str(min(2**31 - 1, (limit.long_side + PADDING) * (limit.short_side + PADDING)))}


def packets(container: InputContainer, streams: Iterable[Stream]) -> Iterator["av.Packet[Any]"]:
    """Those of these streams. Passing over the others counts as progress too, as there may be hours of sound."""
    wanted = {stream.index for stream in streams}
    furthest: dict[int, int] = {}
    # At the very end, PyAV can trip over a stream that began after the file was opened. The survey reports those.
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
