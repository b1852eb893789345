"""Goes through a file's packets without decoding them: how long is it really, and is it all there?"""

import os
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

import av.logging
from av.container import InputContainer

from captions.limits import limits
from captions.video import Length, complaint_in, open_video, packets

TS_PACKETS = (188, 192, 204)  # Bytes. A whole transport stream is a multiple of one of these.
ASF_FILE_PROPERTIES = UUID("8CABDCA1-A947-11CF-8EE4-00C00C205365").bytes_le
HEAD_BYTES = 4096  # Where a header states the file's size, it does so this early.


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
        try:
            for packet in packets(container, container.streams.video):
                if packet.size:
                    length, tick = lengths[packet.stream_index], float(packet.time_base or 0)
                    # Some containers have no decoding time for their first few packets.
                    if packet.dts is not None or packet.pts is None:
                        length.add(None if packet.dts is None else packet.dts * tick, (packet.duration or 0) * tick)
                        limit.check_length(length.seconds)
        except av.FFmpegError:
            pass  # Decoding meets it too, and can say when.
        kind, cut = container.format.name, _cut_short(container, Path(path))
    complaint = complaint_in(entry for entry in log if entry[1] == kind)
    damage = "The file is cut short." if cut else complaint and f"{complaint}."
    return Survey(max(length.seconds for length in lengths.values()), damage)


def _cut_short(container: InputContainer, path: Path) -> bool:
    """For the formats whose demuxer takes the end of the bytes for the end of the video."""
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
        size = file.seek(0, os.SEEK_END)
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
        case "mpegts":
            return all(size % packet for packet in TS_PACKETS)
    return False
