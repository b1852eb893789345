"""Cut and bit-flipped copies of our own clips: each ends read, incomplete or refused, and says why."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import av
import pytest

from captions import VideoError
from captions.errors import Crashed
from captions.pipeline.isolated_reading import read_isolated
from captions.pipeline.recipe import Recipe
from captions.process.cores import usable_cores
from tests.helpers.clips import Text, draw_clip
from tests.helpers.containers import remux_for_streaming

SECONDS = 1.2
KINDS = {
    "h264.mp4": {},
    "h264.mkv": {},
    "h264.ts": {},
    "h264.flv": {"codec": "libx264"},
    "hevc.mov": {"codec": "libx265", "options": {"preset": "ultrafast", "x265-params": "log-level=none"}},
    "av1.mkv": {"codec": "libsvtav1", "options": {"preset": "12"}},
    "vp9.webm": {},
    "mpeg4.avi": {},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
    "mpeg2.ts": {"codec": "mpeg2video"},
    "mpeg2.mpg": {},
    "spark.flv": {},
    "wmv2.wmv": {},
    "gif.gif": {},
}


def originals(folder):
    for name, options in KINDS.items():
        yield draw_clip(folder / name, [Text("Easy money", 0.2, size=24)], SECONDS, (256, 144), **options)
    yield remux_for_streaming(folder / "h264.mp4", folder / "streamed.mp4")


def damaged(original, seed):
    chance, data = random.Random(seed), bytearray(original.read_bytes())
    how = chance.choice(["anywhere", "at a packet", "at a block", "flips", "header flips"])
    if how == "anywhere":
        del data[chance.randrange(len(data)) :]
    elif how == "at a block":
        del data[chance.randrange(0, len(data), 188 if original.suffix == ".ts" else 2048) :]
    elif how == "at a packet":
        with av.open(str(original)) as container:
            del data[chance.choice([packet.pos for packet in container.demux() if packet.pos]) :]
    else:
        for _ in range(chance.choice([1, 3, 30, 300])):
            place = chance.randrange(len(data)) if how == "flips" else chance.randrange(-1000, 1000)
            data[place] ^= 1 << chance.randrange(8)
    copy = original.with_name(f"{seed}-{original.name}")
    copy.write_bytes(data)
    return copy


def frame_sizes(path):
    with av.open(str(path)) as container:
        return [packet.size for packet in container.demux() if packet.size]


@pytest.mark.parametrize("copies", [45, pytest.param(1000, marks=pytest.mark.full)])
def test_each_damaged_copy_ends_with_a_reading_or_a_reason(tmp_path, limit, copies):
    limit(memory_bytes=2**30, stall_seconds=10)
    sources = list(originals(tmp_path))

    def within_time(progress):
        assert progress.seconds < 30

    def outcome(seed):
        source = sources[seed % len(sources)]
        copy = damaged(source, seed)
        try:
            reading = read_isolated(copy, Recipe(), within_time)
        except Crashed as error:
            pytest.fail(f"{copy.name}: {error}")
        except VideoError as error:
            return "refused" if str(error) else pytest.fail(f"{copy.name} has no reason.")
        if reading.complete and reading.duration < SECONDS - 0.1:
            # These state no length. Begun late or cut between two frames, one is just a shorter recording.
            assert source.suffix in (".ts", ".mpg"), copy.name
            assert source.suffix == ".mpg" or frame_sizes(copy) == frame_sizes(source)[: len(frame_sizes(copy))], (
                copy.name
            )
            return "read, as a shorter recording"
        return "read" if reading.complete else "incomplete"

    with ThreadPoolExecutor(usable_cores()) as pool:
        outcomes = Counter(pool.map(outcome, range(copies)))
    print(dict(outcomes))
    assert outcomes.keys() >= {"read", "incomplete", "refused"}
