"""Past a limit comes a refusal that names it. What counts is what the file holds, not what its header says."""

import struct
import zlib

import pytest

from captions import read
from captions.errors import FrameTooLarge, TooLarge, TooLong
from captions.pipeline.isolated_reading import read_isolated
from captions.pipeline.recipe import Recipe
from captions.process.isolation import isolated
from captions.video.decoding import Decoder, probe
from captions.video.opening import open_video
from captions.video.survey import survey
from tests.helpers.clips import Text, draw_clip
from tests.helpers.containers import HOUR, claim, slides


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts", "flv"])
def test_thirteen_hours_are_refused_and_eleven_are_not(tmp_path, suffix):
    with pytest.raises(TooLong, match="limit of 12 hours"):
        read(slides(tmp_path / f"long.{suffix}", range(0, 13 * HOUR, 300)))
    assert survey(slides(tmp_path / f"film.{suffix}", range(0, 11 * HOUR + 1, 300))).seconds == pytest.approx(
        11 * HOUR, rel=0.02
    )


def test_a_header_that_claims_five_seconds_hides_no_hours(tmp_path):
    with pytest.raises(TooLong):
        read(claim(slides(tmp_path / "long.mp4", [0, 1, 2, *range(10, 13 * HOUR, 300)]), 5))


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "flv"])
def test_a_header_that_claims_twenty_hours_refuses_no_short_clip(tmp_path, suffix):
    path = draw_clip(tmp_path / f"clip.{suffix}", seconds=2, size=(96, 64))
    if suffix == "mp4":
        claim(path, 20 * HOUR)
    else:
        unit = 1000 if suffix == "mkv" else 1
        path.write_bytes(path.read_bytes().replace(*(struct.pack(">d", n * unit) for n in (2, 20 * HOUR)), 1))
        assert probe(path).duration == 20 * HOUR
    reading = read(path)
    assert (reading.complete, reading.duration) == (True, pytest.approx(2, abs=0.1))


def test_a_broadcast_clock_that_leaps_adds_no_length(tmp_path):
    times = [start + frame / 25 for start in (0, 13 * HOUR) for frame in range(25)]
    assert read(slides(tmp_path / "joined.ts", times)).complete


def test_frames_without_timestamps_count_too(tmp_path, limit):
    limit(seconds=2)
    with pytest.raises(TooLong, match="limit of 2 seconds"):
        read(draw_clip(tmp_path / "clip.h264", seconds=3, size=(96, 64)))


def test_decoding_stops_at_the_limit_whatever_the_packets_said(tmp_path, limit):
    limit(seconds=60)
    with open_video(slides(tmp_path / "clip.mp4", range(100))) as container:
        decoder = Decoder(container)
        assert len(list(decoder.pictures())) == 61
    assert "limit of 1 minute" in decoder.damage


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "sparse.mp4").open("wb") as file:
        file.truncate(8 * 2**30 + 1)
    with pytest.raises(TooLarge, match="limit of 8 GiB"):
        read(tmp_path / "sparse.mp4")


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts", "flv", "h264", "webm", "avi"])
@pytest.mark.parametrize("size", [(1280, 720), (336, 64)], ids=["far past", "just past"])
def test_large_frames_are_refused_in_each_container(tmp_path, limit, suffix, size):
    path = draw_clip(tmp_path / f"clip.{suffix}", seconds=0.2, size=size)
    limit(long_side=320, short_side=180)
    with pytest.raises(FrameTooLarge, match="limit of 320×180"):
        read(path)


def test_frames_at_the_limit_pass_either_way_up(tmp_path, limit):
    limit(long_side=322, short_side=182)
    for size in ((322, 182), (182, 322)):
        assert read(draw_clip(tmp_path / "clip.mp4", seconds=0.2, size=size)).complete


def peak_bytes_of_refusing(path):
    with pytest.raises(FrameTooLarge, match=r"limit of 128,000,000 pixels"):
        probe(path)
    with open("/proc/self/status") as status:  # noqa: PTH123
        return next(int(line.split()[1]) * 1024 for line in status if line.startswith("VmHWM"))


def test_a_huge_frame_is_refused_before_it_is_allocated(tmp_path, limit):
    def chunk(kind, body):
        return len(body).to_bytes(4) + kind + body + zlib.crc32(kind + body).to_bytes(4)

    side, packer = 16000, zlib.compressobj(1)
    pixels = b"".join(packer.compress(bytes(side + 1)) for _ in range(side)) + packer.flush()
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    (tmp_path / "bomb.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", pixels) + chunk(b"IEND", b""))
    limit()
    assert isolated(peak_bytes_of_refusing, tmp_path / "bomb.png") < side * side


@pytest.mark.parametrize("size", [(1920, 1080), (656, 360)], ids=["far past", "just past"])
def test_frames_that_grow_past_the_limit_are_named_and_the_rest_is_read(tmp_path, limit, size):
    small = draw_clip(tmp_path / "a.ts", [Text("Easy money")], seconds=6)
    large = draw_clip(tmp_path / "b.ts", seconds=0.4, size=size)
    (tmp_path / "both.ts").write_bytes(small.read_bytes() + large.read_bytes())
    limit(long_side=640, short_side=360)
    reading = read(tmp_path / "both.ts")
    assert [caption.text for caption in reading.captions] == ["Easy money"]
    assert "larger than the limit of 640×360" in reading.reason


@pytest.mark.full
def test_8k_is_read_within_the_memory_cap(tmp_path):
    path = draw_clip(tmp_path / "8k.mp4", [Text("Easy money", size=200)], seconds=1, size=(8192, 4320))
    reading = read_isolated(path, Recipe())
    assert (reading.complete, [caption.text for caption in reading.captions]) == (True, ["Easy money"])
