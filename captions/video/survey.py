"""Goes through a file's packets without decoding them: how long is it really, and is it all there?"""

import os
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import NamedTuple
from uuid import UUID

import av.logging
from av.container import InputContainer

from captions.limits import limits
from captions.video.decoding import Length, complaint_in
from captions.video.opening import open_video, packets

TS_PACKETS = (188, 192, 204)  # Bytes. A whole transport stream is a multiple of one of these.
ASF_FILE_PROPERTIES = UUID("8CABDCA1-A947-11CF-8EE4-00C00C205365").bytes_le
END_BYTES = 4096  # Where a file states its size or marks its end, it does so this near to one end.
LISTED_STREAM = re.compile(r"^  Stream #0:(\d+)\S*: (?:Video|Subtitle)", re.MULTILINE)

_listing = Lock()


class Survey(NamedTuple):
    """`seconds` is that of the longest video stream. `damage` is what is wrong that decoding might not show."""

    seconds: float
    damage: str


def survey(path: str | Path) -> Survey:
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
        kind = container.format.name
        flaws = {
            "The file is cut short.": _cut_short(container, Path(path)),
            "The file is damaged: its index lists frames that are not there.": _frames_missing(container, counts),
            "A stream that begins midway through the file was not read.": _has_late_stream(container),
        }
    complaint = complaint_in(entry for entry in log if entry[1] == kind)
    damage = next((flaw for flaw, found in flaws.items() if found), complaint and f"{complaint}.")
    return Survey(max(length.seconds for length in lengths.values()), damage)


def _frames_missing(container: InputContainer, counts: Counter[int]) -> bool:
    """AVI's demuxer passes over frames in silence where their headers are damaged."""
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


def _cut_short(container: InputContainer, path: Path) -> bool:
    """For the formats whose demuxer takes the end of the bytes for the end of the video."""
    with path.open("rb") as file:
        head, size = file.read(END_BYTES), file.seek(0, os.SEEK_END)
        file.seek(max(0, size - END_BYTES))
        tail = file.read()
    match container.format.name:
        case "avi":
            return size < int.from_bytes(head[4:8], "little") + 8 < 2**32
        case "asf":
            properties = head.partition(ASF_FILE_PROPERTIES)[2]
            live = int.from_bytes(properties[72:73]) & 1
            return not live and size < int.from_bytes(properties[24:32], "little")
        case "flv" | "live_flv":
            stated = container.metadata.get("filesize", "")
            return stated.isdecimal() and size < int(stated)
        case "gif":  # A frame ends with a zero, and the file with a semicolon.
            return tail.endswith(b"\0") and not tail.rstrip(b"\0").endswith(b"\0;")
        case "mpegts":
            return all(size % packet for packet in TS_PACKETS)
    return False
