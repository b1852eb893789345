"""Picture files as phones and editors save them."""

import struct

import av
import numpy as np
from PIL import Image

from tests.helpers.clips import Text, draw_frames


def picture(text, size=(480, 270), **style):
    [pixels] = draw_frames([Text(text, at=(size[0] / 2, size[1] / 2), **style)] if text else [], [0], size)
    return Image.fromarray(pixels)


def _box(kind, *parts):
    body = b"".join(parts)
    return (8 + len(body)).to_bytes(4) + kind + body


def _hevc(pixels, path):
    """The decoder's configuration box, and the coded picture."""
    with av.open(str(path), "w", format="mp4") as container:
        # With B-frames allowed, x265 gives a lone frame a random decoding time, which the muxer may refuse.
        options = {"preset": "ultrafast", "x265-params": "log-level=none:bframes=0"}
        stream = container.add_stream("libx265", 1, options=options)
        stream.height, stream.width = pixels.shape[:2]
        container.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels))) + stream.encode())
    with av.open(str(path)) as container:
        return _box(b"hvcC", container.streams.video[0].codec_context.extradata), bytes(next(container.demux()))


def save_heic(image, path):
    """As a grid of two tiles side by side. The HEIF library that the product installs cannot write."""
    width, height = image.size
    (configuration, left), (_, right) = (_hevc(half, path) for half in np.hsplit(np.asarray(image), 2))
    items = [(b"grid", struct.pack(">4B2H", 0, 0, 0, 1, width, height)), (b"hvc1", left), (b"hvc1", right)]
    version_0 = bytes(4)

    def header(offset):
        places, names = [], []
        for number, (kind, data) in enumerate(items, 1):
            places.append(struct.pack(">3H2I", number, 0, 1, offset, len(data)))
            names.append(_box(b"infe", struct.pack(">4B2H", 2, 0, 0, kind != b"grid", number, 0), kind, b"\0"))
            offset += len(data)
        sizes = [_box(b"ispe", version_0, struct.pack(">2I", side, height)) for side in (width, width // 2)]
        owners = struct.pack(">IH2B", 3, 1, 1, 1) + b"".join(struct.pack(">H3B", n, 2, 0x83, 2) for n in (2, 3))
        return _box(b"ftyp", b"heic", version_0, b"mif1heic") + _box(
            b"meta",
            version_0,
            _box(b"hdlr", bytes(8), b"pict", bytes(13)),
            _box(b"pitm", version_0, (1).to_bytes(2)),
            _box(b"iloc", version_0, b"\x44\0", (3).to_bytes(2), *places),
            _box(b"iinf", version_0, (3).to_bytes(2), *names),
            _box(b"iref", version_0, _box(b"dimg", struct.pack(">4H", 1, 2, 2, 3))),
            _box(b"iprp", _box(b"ipco", *sizes, configuration), _box(b"ipma", version_0, owners)),
        )

    path.write_bytes(header(len(header(0)) + 8) + _box(b"mdat", *(data for _, data in items)))
    return path
