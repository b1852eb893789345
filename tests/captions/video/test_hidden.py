"""Text that is in a video, but not in the colours of the frames that it shows."""

import random
from fractions import Fraction

import av
import numpy as np
import pytest

from captions import read
from captions.video.closed_captions import ClosedCaptions, Cue
from captions.video.seeking import frame_at
from tests.helpers.clips import Text, add_stream, draw_clip, draw_frames, encode
from tests.helpers.containers import claim
from tests.helpers.pictures import picture

TEXT = "online casino"
POP_ON, SWAP, ERASE, ROLL_UP, PAINT_ON, NEW_LINE, ROW_14, ROW_15 = (
    bytes([0x14, code]) * 2 for code in (0x20, 0x2F, 0x2C, 0x25, 0x29, 0x2D, 0x50, 0x70)
)


@pytest.mark.parametrize("codec", ["libvpx-vp9", "libvpx"])
@pytest.mark.parametrize("where", ["opacity", "colour"])
def test_text_in_a_transparent_video_is_read_and_shown(tmp_path, codec, where):
    letters = np.pad(np.asarray(Text(TEXT, outline=None).sprite())[..., 3], ((60, 120), (40, 120)))[:180, :320]
    with av.open(str(tmp_path / "clip.webm"), "w") as container:
        stream = add_stream(container, (320, 180), codec, pix_fmt="yuva420p", options={"auto-alt-ref": "0", "g": "5"})
        for index in range(15):
            text = letters * (index >= 8)
            layers = [np.full_like(text, 255)] * 3 + [text] if where == "opacity" else [text] * 3 + [text * 0]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.dstack(layers), "rgba")))
        container.mux(stream.encode())
    [caption] = read(tmp_path / "clip.webm").captions
    assert caption.text == TEXT
    assert np.ptp(frame_at(tmp_path / "clip.webm", 0.5)[caption.box.slices]) > 60


def trimmed(folder, texts, start):
    """Four seconds with one key frame, copied so that an edit list hides the part before `start`."""
    source = draw_clip(folder / "whole.mp4", texts, seconds=4, size=(320, 180))
    with av.open(str(source)) as original, av.open(str(folder / "trimmed.mp4"), "w") as copy:
        stream = copy.add_stream_from_template(original.streams[0])
        for packet in original.demux():
            if packet.size:
                shift = round(start / packet.time_base)
                packet.stream, packet.pts, packet.dts = stream, packet.pts - shift, packet.dts - shift
                copy.mux(packet)
    return folder / "trimmed.mp4"


@pytest.mark.parametrize("end", ["start", "end"])
def test_frames_hidden_by_trimming_are_read_and_can_be_shown(tmp_path, end):
    texts = [Text("always here", at=(160, 40)), Text(TEXT, *((0.4, 1) if end == "start" else (3, 3.6)))]
    path = trimmed(tmp_path, texts, 2) if end == "start" else claim(trimmed(tmp_path, texts, 0), 2, [b"elst"])
    reading = read(path)
    assert (reading.reason, reading.duration) == ("", pytest.approx(2, abs=0.1))
    assert [(c.text, c.stream) for c in reading.captions] == [("always here", 0), (TEXT, 1)]
    time = reading.captions[1].locate(0, 6).time
    assert np.array_equal(frame_at(path, time, 1), frame_at(tmp_path / "whole.mp4", time))


def test_minutes_hidden_by_a_header_are_read(tmp_path):
    with av.open(str(tmp_path / "clip.mp4"), "w") as container:
        times = range(0, 100, 2)
        encode(container, add_stream(container, (320, 180)), draw_frames([Text(TEXT, 90)], times, (320, 180)), times)
    reading = read(claim(tmp_path / "clip.mp4", 5))
    assert (reading.reason, [caption.text for caption in reading.captions]) == ("", [TEXT])


def triplets(data, flags=0xFC):
    return [bytes([flags]) + data[index : index + 2].ljust(2, b"\0") for index in range(0, len(data), 2)]


def with_closed_captions(path, each_frame, codec="libx264"):
    """Puts ATSC A/53 data before the first slice of each frame."""
    source = draw_clip(path.with_name("plain.ts"), seconds=2, size=(160, 96), codec=codec, options={"bf": "3"})
    with av.open(str(source)) as original, av.open(str(path), "w") as copy:
        stream = copy.add_stream_from_template(original.streams[0])
        packets = [packet for packet in original.demux() if packet.size]
        order = sorted(packet.pts for packet in packets)
        for old in packets:
            index, data = order.index(old.pts), bytes(old)
            body = b"GA94\x03\x41\xff" + (each_frame[index] if index < len(each_frame) else b"\xfc\x80\x80") + b"\xff"
            if codec == "libx264":
                extra = b"\0\0\1\x06\x04" + bytes([len(body) + 3]) + b"\xb5\0\x31" + body + b"\x80"
                place = next(p for kind in b"\x65\x41\x01" if (p := data.find(b"\0\0\1" + bytes([kind]))) > 0)
            else:
                extra, place = b"\0\0\1\xb2" + body, data.index(b"\0\0\1\1")
            packet = av.Packet(data[:place] + extra + data[place:])
            packet.stream, packet.pts, packet.dts, packet.time_base = stream, old.pts, old.dts, old.time_base
            packet.is_keyframe = old.is_keyframe
            copy.mux(packet)
    return path


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.ts", "libx264"), ("a.ts", "mpeg2video")])
def test_closed_captions_are_read_from_every_frame_in_the_order_shown(tmp_path, name, codec):
    data = POP_ON + ROW_15 + b"online casino\0" + SWAP + b"\x80" * 24 + ERASE
    reading = read(with_closed_captions(tmp_path / name, triplets(data), codec))
    assert reading.complete
    assert [(c.text, c.start, c.end, c.subtitle) for c in reading.captions] == [(TEXT, 0.44, 1, True)]


def test_captions_in_cea_708_alone_make_the_reading_incomplete(tmp_path):
    reading = read(with_closed_captions(tmp_path / "clip.ts", triplets(TEXT.encode(), 0xFE)))
    assert "unknown kind" in reading.reason


def decoded(*frames):
    closed = ClosedCaptions()
    for time, frame in enumerate(frames):
        closed.add(b"".join(frame), time)
    return closed.finish(len(frames))


@pytest.mark.parametrize(
    ("parts", "cues"),
    [
        ([POP_ON + ROW_15 + b"down" + ROW_14 + b"up", SWAP], [Cue(1, 2, ["up", "down"])]),
        ([POP_ON + ROW_15 + b"never shown!"], []),
        ([ROLL_UP + b"on", b"e\0", NEW_LINE + b"two\0"], [Cue(0, 2, ["one"]), Cue(2, 3, ["two"])]),
        ([PAINT_ON + ROW_15 + b"casino", ROW_15 + b"hello!"], [Cue(0, 1, ["casino"]), Cue(1, 2, ["hello!"])]),
        ([ROLL_UP + b"caf\\ u" + b"\x12\x25" * 2 + b"\x11\x37" * 2], [Cue(0, 1, ["café ü♪"])]),
    ],
    ids=["pop-on", "not shown", "roll-up", "overwritten", "accents"],
)
def test_each_style_of_closed_caption_is_decoded(parts, cues):
    assert decoded(*map(triplets, parts)) == cues


def test_the_four_channels_are_kept_apart():
    first, second = b"\x14\x25", b"\x1c\x25"
    field_1 = triplets(first + b"on" + second + b"tw" + first + b"e\0" + second + b"o\0")
    field_2 = triplets(b"\x15\x25thre" + b"\x01\x03News\x0f\x01" + b"\x15\x25e\0\x1d\x25four", 0xFD)
    assert [cue.lines for cue in decoded(field_1 + field_2)] == [["one"], ["two"], ["three"], ["four"]]


def test_any_bytes_give_cues_with_text_and_times_in_order():
    chance = random.Random(1)
    pairs = [bytes([chance.randrange(0x10, 0x28), chance.randrange(0x80)]) for _ in range(20_000)]
    cues = decoded(*(triplets(pair, chance.randrange(0xF8, 0x100)) for pair in pairs))
    assert cues
    assert all(cue.start <= cue.end and all(line and line.isprintable() for line in cue.lines) for cue in cues)


@pytest.mark.parametrize(
    ("name", "codec", "stored", "shown"),
    [
        ("a.mp4", "mov_text", "go {online casino} {\\now}", "go {online casino} {\\now}"),
        ("a.mkv", "subrip", "{\\an8}<b>go</b> {online casino}", "go {online casino}"),
        ("a.mkv", "webvtt", "<b>go</b> {online casino}", "go {online casino}"),
        ("a.mkv", "ass", "0,0,Default,,0,0,0,,{\\b1}go{a note} \\{now\\}", "go {now}"),
    ],
)
def test_braces_that_a_player_shows_are_text(tmp_path, name, codec, stored, shown):
    with av.open(str(tmp_path / name), "w") as container:
        video, track = add_stream(container, (96, 64)), container.add_mux_stream(codec)
        encode(container, video, [np.asarray(picture("", (96, 64)))] * 5, [index / 25 for index in range(5)])
        packet = av.Packet((len(stored).to_bytes(2) if codec == "mov_text" else b"") + stored.encode())
        packet.stream, packet.pts, packet.dts, packet.duration, packet.time_base = track, 0, 0, 200, Fraction(1, 1000)
        container.mux(packet)
    assert [caption.text for caption in read(tmp_path / name).captions] == [shown]


def test_a_quicktime_track_of_closed_captions_is_read_to_its_last_line(tmp_path):
    with av.open(str(tmp_path / "clip.mov"), "w") as container:
        video, track = add_stream(container, (96, 64)), container.add_mux_stream("eia_608")
        encode(container, video, [np.asarray(picture("", (96, 64)))] * 25, [index / 25 for index in range(25)])
        pairs = POP_ON + ROW_15 + b"online casino\0" + SWAP
        packet = av.Packet(b"".join(triplets(pairs)))
        packet.stream, packet.pts, packet.dts, packet.duration, packet.time_base = track, 0, 0, 200, Fraction(1, 1000)
        container.mux(packet)
    assert [(c.text, c.start, c.end) for c in read(tmp_path / "clip.mov").captions] == [(TEXT, 0, 1)]
