"""Measures a file's real length, and checks that it is complete, without decoding it.

The length is added up from the packets' timestamps, since a header can be wrong. Then come the checks for damage that
FFmpeg does not report: a file shorter than its header says, frames missing from an AVI, a stream that begins midway.
"""

import os
import re
from collections import Counter
from contextlib import suppress
from threading import Lock
from typing import Any, NamedTuple
from uuid import UUID

import av.logging
import numpy as np
from av.container import InputContainer

from captions.limits import limits
from captions.video.decoding import Length, first_error
from captions.video.opening import Source, open_file, open_video, packets
from captions.video.pictures.images import DAMAGED

TS_PACKETS = (188, 192, 204)  # Bytes. A whole transport stream is a multiple of one of these.
ASF_FILE_PROPERTIES = UUID("8CABDCA1-A947-11CF-8EE4-00C00C205365").bytes_le
UNKNOWN_RIFF_SIZE = 2**32  # An AVI that states this size or more was written as a stream, and its size is unknown.
END_BYTES = 4096  # Where a file states its size or marks its end, it does so this near to one end.
LISTED_STREAM = re.compile(r"^  Stream #0:(\d+)\S*: (?:Video|Subtitle)", re.MULTILINE)

HEIF_BRANDS = ("heic", "heix", "mif1", "avif")
Positions = np.ndarray[Any, np.dtype[np.int64]]

_listing = Lock()


class Survey(NamedTuple):
    """`seconds` is that of the longest video stream. `damage` is what is wrong that decoding might not show.

    `positions` has the byte at which each frame starts, by FFmpeg's index of the stream, in files that can hide frames.
    """

    seconds: float
    damage: str
    positions: dict[int, Positions]


def survey(path: Source) -> Survey:
    """Raises VideoError if the file is no video or is past a limit, and stops there."""
    limit = limits()
    # An edit list is a header too, and can hide hours of frames that some players show.
    with av.logging.Capture() as log, open_video(path, ignore_editlist="1", flv_full_metadata="1") as container:
        lengths = {stream.index: Length(container) for stream in container.streams.video}
        counts: Counter[int] = Counter()
        with suppress(av.FFmpegError):  # Decoding meets it too, and can say when.
            for packet in packets(container, container.streams.video):
                if packet.size:
                    counts[packet.stream_index] += 1
                    length, tick = lengths[packet.stream_index], float(packet.time_base or 0)
                    # Some containers have no decoding time for their first few packets.
                    if packet.dts is not None or packet.pts is None:
                        length.add(None if packet.dts is None else packet.dts * tick, (packet.duration or 0) * tick)
                        limit.check_length(length.seconds)
        demuxer = container.format.name
        positions = {s.index: _positions(s) for s in container.streams.video if demuxer.startswith("mov,")}
        damage = _unreported_damage(container, path, counts)
    error = first_error((level, name, message) for level, name, message in log if name == demuxer)
    if not damage and error is not None:
        damage = f"The video is damaged or cut short ({error})."
    return Survey(max(length.seconds for length in lengths.values()), damage, positions)


def _positions(stream: av.VideoStream) -> Positions:
    return np.fromiter((entry.pos for entry in stream.index_entries if entry.size and not entry.is_discard), np.int64)


def hidden_frames(stream: av.VideoStream, whole: Survey) -> set[int]:
    """The bytes at which the frames start that an edit list hides. Trimming without encoding leaves such frames."""
    if stream.index not in whole.positions:
        return set()
    return set(np.setdiff1d(whole.positions[stream.index], _positions(stream)).tolist())


def _unreported_damage(container: InputContainer, path: Source, counts: Counter[int]) -> str:
    if _cut_short(container, path):
        return "The file is cut short."
    if container.metadata.get("major_brand") in HEIF_BRANDS and max(counts.values(), default=0) <= 1:
        return DAMAGED  # Pillow has refused it, and FFmpeg gives only its tiles.
    if _frames_missing(container, counts):
        return "The file is damaged: its index lists frames that are not there."
    if _has_late_stream(container):
        return "A stream that begins midway through the file was not read."
    return ""


def _frames_missing(container: InputContainer, counts: Counter[int]) -> bool:
    """AVI's demuxer skips frames without an error where their headers are damaged."""
    return container.format.name == "avi" and any(
        counts[stream.index] < sum(entry.size > 0 for entry in stream.index_entries)
        for stream in container.streams.video
    )


def _has_late_stream(container: InputContainer) -> bool:
    """PyAV gives only the streams that opening found. FFmpeg's own list, which it logs, has them all."""
    with _listing:
        av.logging.set_level(av.logging.INFO)
        listing = container.dumps_format()  # type: ignore[attr-defined]
        av.logging.set_level(av.logging.ERROR)
    return any(int(index) >= len(container.streams) for index in LISTED_STREAM.findall(listing))


def _cut_short(container: InputContainer, path: Source) -> bool:
    """For the formats whose demuxer takes the end of the bytes for the end of the video."""
    with open_file(path) as file:
        head, size = file.read(END_BYTES), file.seek(0, os.SEEK_END)
        file.seek(max(0, size - END_BYTES))
        tail = file.read()
    match container.format.name:
        case "avi":
            riff_size = 8 + int.from_bytes(head[4:8], "little")  # The stated size leaves out the first 8 bytes.
            return size < riff_size < UNKNOWN_RIFF_SIZE
        case "asf":
            properties = head.partition(ASF_FILE_PROPERTIES)[2]
            file_size, flags = int.from_bytes(properties[24:32], "little"), int.from_bytes(properties[72:73])
            is_broadcast = flags & 1  # Then the stated size is not valid.
            return not is_broadcast and size < file_size
        case "flv" | "live_flv":
            stated = container.metadata.get("filesize", "")
            return stated.isdecimal() and size < int(stated)
        case "gif":  # A frame ends with a zero, and the file with a semicolon.
            return tail.endswith(b"\0") and not tail.rstrip(b"\0").endswith(b"\0;")
        case "mpegts":
            return all(size % packet for packet in TS_PACKETS)
    return False
