"""Video files with unusual lengths, headers and layouts."""

import av
import numpy as np

from tests.helpers.clips import add_stream, encode

HOUR = 3600


def slides(path, times, codec="libx264"):
    """A tiny frame at each of these times."""
    with av.open(str(path), "w") as container:
        stream = add_stream(container, (64, 48), codec)
        encode(container, stream, (np.full((48, 64, 3), int(time) % 200, np.uint8) for time in times), times)
    return path


def claim(path, seconds, atoms=(b"mvhd", b"tkhd", b"mdhd", b"elst")):
    """Rewrites each place where an MP4's header states a length."""
    data = bytearray(path.read_bytes())
    start = data.rindex(b"moov")
    for atom in atoms:
        place = data.index(atom, start)
        scale = int.from_bytes(data[place + 16 : place + 20]) if atom in (b"mvhd", b"mdhd") else 1000
        place += {b"tkhd": 24, b"elst": 12}.get(atom, 20)
        data[place : place + 4] = (seconds * scale).to_bytes(4)
    path.write_bytes(data)
    return path


def remux_for_streaming(source, path):
    with av.open(str(source)) as original, av.open(str(path), "w", options={"movflags": "faststart"}) as copy:
        stream = copy.add_stream_from_template(original.streams[0])
        for packet in original.demux():
            if packet.size:
                packet.stream = stream
                copy.mux(packet)
    return path
