"""Each kind of file is read as a player shows it, or refused with the reason."""

import contextlib
import os
from fractions import Fraction
from itertools import product

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from captions import VideoError, read
from captions.video.decoding import frames, open_stream, probe
from captions.video.seeking import frame_at
from captions.video.survey import survey
from tests.helpers.clips import Text, add_stream, draw_clip, draw_frames, encode
from tests.helpers.containers import remux_for_streaming

TEXT, OTHER = "高额回报 act now", "私聊领取名额"
SIZE = (640, 360)
LINE = Text(TEXT, 0.6, 1.4, at=(240, 300))
TIMES = [index / 25 for index in range(50)]


def write(path, change=lambda pixels: pixels, prepare=lambda stream: None, times=TIMES, offset=0, **options):
    """The usual clip, with its pixels and its stream changed."""
    pictures = [change(pixels) for pixels in draw_frames([LINE], times)]
    with av.open(str(path), "w") as container:
        stream = add_stream(container, pictures[0].shape[1::-1], **options)
        prepare(stream)
        encode(container, stream, pictures, [time + offset for time in times])
    return path


def assert_read_as_drawn(path, slack=0.07):
    reading = read(path)
    assert reading.complete
    assert (reading.width, reading.height) == SIZE
    [caption] = reading.captions
    assert caption.text.replace(" ", "") == TEXT.replace(" ", "")
    assert (caption.start, caption.end) == pytest.approx((0.6, 1.4), abs=slack)
    box = caption.box
    assert (box.x + box.width / 2, box.y + box.height / 2) == pytest.approx(LINE.at, abs=10)
    ink = frame_at(path, caption.locate(0, 2).time)[box.y : box.bottom, box.x : box.right]
    assert (ink.min(2) > 200).mean() > 0.1


@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv", "webm", "avi", "flv", "ts", "mpg", "wmv", "gif", "h264"])
def test_each_container_is_read(tmp_path, suffix):
    assert_read_as_drawn(draw_clip(tmp_path / f"clip.{suffix}", [LINE], seconds=2))


@pytest.mark.parametrize(
    "options",
    [
        {"codec": "libsvtav1", "options": {"preset": "12"}},
        {"codec": "libx265", "pix_fmt": "yuv420p10le", "options": {"preset": "ultrafast", "color_trc": "arib-std-b67"}},
        {"pix_fmt": "yuv444p"},
        {"pix_fmt": "gray"},
        {"codec": "mjpeg", "pix_fmt": "yuvj422p"},
        {"options": {"flags": "+ildct+ilme", "x264-params": "tff=1"}},
    ],
    ids=["AV1", "10-bit HDR", "4:4:4", "grey", "full range", "interlaced"],
)
def test_each_coding_is_read(tmp_path, options):
    assert_read_as_drawn(write(tmp_path / "clip.mkv", **options))


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", [0, 1, 2, 3])
def test_the_containers_rotation_and_flip_are_applied(tmp_path, quarters, mirrored):
    def stored(pixels):
        return np.rot90(pixels[:, ::-1] if mirrored else pixels, -quarters)

    path = write(tmp_path / "clip.mp4", stored, lambda s: s.set_display_rotation(90 * quarters, hflip=mirrored))
    assert_read_as_drawn(path)


def test_narrow_pixels_are_stretched(tmp_path):
    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    assert_read_as_drawn(write(tmp_path / "clip.mp4", lambda pixels: cv2.resize(pixels, (320, 360)), prepare))


def test_times_count_from_the_first_frame(tmp_path):
    assert_read_as_drawn(write(tmp_path / "clip.ts", offset=4000))


def test_a_variable_frame_rate_keeps_its_times(tmp_path):
    assert_read_as_drawn(write(tmp_path / "clip.mkv", times=[0, 0.04, 0.56, 0.6, 1.36, 1.4, 1.44, 1.96]))


def test_joined_recordings_of_two_sizes_are_both_read(tmp_path):
    first = draw_clip(tmp_path / "a.ts", [Text(TEXT, 0.4)], seconds=2)
    second = draw_clip(tmp_path / "b.ts", [Text(OTHER, 0.4)], seconds=2, size=(480, 640))
    path = tmp_path / "both.ts"
    path.write_bytes(first.read_bytes() + second.read_bytes())
    _, later = read(path).captions
    assert later.text == OTHER
    assert (later.start, later.end) == pytest.approx((2.4, 4), abs=0.1)
    assert frame_at(path, 3).shape == (640, 480, 3)


def test_4k_is_read(tmp_path):
    path = draw_clip(tmp_path / "clip.mp4", [Text(OTHER, size=60)], seconds=0.2, size=(3840, 2160))
    assert [caption.text for caption in read(path).captions] == [OTHER]


@pytest.mark.parametrize("name", ["广告 截图.png", "100%d.jpg", "concat:x.webp", "-odd.bmp", "no suffix"])
def test_a_still_picture_is_read_whatever_its_name(tmp_path, name):
    [pixels] = draw_frames([Text(OTHER)], [0], (641, 361))
    Image.fromarray(pixels).save(tmp_path / name, None if "." in name else "png")
    reading = read(tmp_path / name)
    assert reading.complete
    assert [caption.text for caption in reading.captions] == [OTHER]


def test_text_on_a_transparent_picture_is_read(tmp_path):
    Text(OTHER, colour=(0, 0, 0), outline=None).sprite().save(tmp_path / "sticker.png")
    assert [caption.text for caption in read(tmp_path / "sticker.png").captions] == [OTHER]


def test_a_second_video_stream_is_read(tmp_path):
    with av.open(str(tmp_path / "clip.mp4"), "w") as container:
        streams = [add_stream(container, size) for size in (SIZE, (320, 240))]
        for stream, text in zip(streams, ("First stream", OTHER), strict=True):
            encode(container, stream, draw_frames([Text(text)], TIMES, (stream.width, stream.height)), TIMES)
    captions = {caption.text: caption for caption in read(tmp_path / "clip.mp4").captions}
    assert captions.keys() == {"First stream", OTHER}
    assert frame_at(tmp_path / "clip.mp4", 1, captions[OTHER].stream).shape == (240, 320, 3)


def with_track(path, track):
    with av.open(str(track)) as source, av.open(str(path), "w") as container:
        video, subtitles = add_stream(container, SIZE), container.add_stream_from_template(source.streams[0], True)
        encode(container, video, draw_frames([], TIMES), TIMES)
        for packet in source.demux():
            if packet.size:
                packet.stream = subtitles
                container.mux(packet)
    return path


def test_a_subtitle_track_is_read(tmp_path):
    (tmp_path / "track.srt").write_text(f"1\n00:00:00,500 --> 00:00:01,250\n<i>{TEXT}</i>\n{OTHER}, 快\n", "utf-8")
    reading = read(with_track(tmp_path / "clip.mkv", tmp_path / "track.srt"))
    assert reading.complete
    assert [(c.text, c.start, c.end, c.subtitle) for c in reading.captions] == [
        (TEXT, 0.5, 1.25, True),
        (f"{OTHER}, 快", 0.5, 1.25, True),
    ]


def with_picture_track(tmp_path, text):
    """The track is in Blu-ray's format: segments of composition, palette, run-length coded picture and end."""

    def words(*values):
        return b"".join(value.to_bytes(2) for value in values)

    def segments(time, *parts):
        stamp = round(time * 90_000).to_bytes(4) + bytes(4)
        return b"".join(b"PG" + stamp + bytes([kind]) + words(len(body)) + body for kind, body in (*parts, (0x80, b"")))

    sprite = np.asarray(text.sprite())
    indices = np.where(sprite[..., 3] < 128, 3, np.where(sprite[..., 0] > 128, 1, 2)).astype(np.uint8)
    bitmap = words(*indices.shape[::-1]) + b"".join(row.tobytes() + bytes(2) for row in indices)
    shown = segments(
        0.5,
        (0x16, words(*SIZE) + bytes([16, 0, 0, 128, 0, 0, 1]) + words(0, 0, 200, 280)),
        (0x14, bytes([0, 0, 1, 235, 128, 128, 255, 2, 16, 128, 128, 255, 3, 16, 128, 128, 0])),
        (0x15, bytes([0, 0, 0, 192]) + len(bitmap).to_bytes(3) + bitmap),
    )
    cleared = segments(1.5, (0x16, words(*SIZE) + bytes([16, 0, 1, 0, 0, 0, 0])))
    (tmp_path / "track.sup").write_bytes(shown + cleared)
    return with_track(tmp_path / "clip.mkv", tmp_path / "track.sup")


def test_an_unknown_script_beside_a_readable_line_of_a_subtitle_picture_is_reported(tmp_path):
    text = Text("Good evening\nЖдёшь больше денег", family="DejaVu Sans:bold", size=28)
    reading = read(with_picture_track(tmp_path, text))
    assert "Good evening" in [caption.text for caption in reading.captions]
    assert reading.reason == "A picture in a subtitle track could not be read."


def test_a_subtitle_track_made_of_pictures_is_read(tmp_path):
    reading = read(with_picture_track(tmp_path, Text(OTHER)))
    assert reading.complete
    assert [(c.text, c.start, c.end, c.subtitle) for c in reading.captions] == [(OTHER, 0.5, 1.5, True)]


@pytest.mark.parametrize(
    ("suffix", "between_frames"), [*product(["mp4", "mkv", "webm", "avi", "flv", "wmv", "gif"], [False, True])]
)
def test_a_cut_file_gives_what_is_there_and_is_incomplete(tmp_path, suffix, between_frames):
    path = draw_clip(tmp_path / f"clip.{suffix}", [Text(OTHER, 0, 1)], seconds=4)
    if suffix == "mp4":
        path = remux_for_streaming(path, tmp_path / "streamed.mp4")
    with av.open(str(path)) as container:
        packet = list(container.demux())[60]
        path.write_bytes(path.read_bytes()[: packet.pos + (0 if between_frames else packet.size // 2 + 16)])
    reading = read(path)
    assert [caption.text for caption in reading.captions] == [OTHER]
    assert "cut short" in reading.reason


@pytest.mark.parametrize("suffix", ["mkv", "avi", "ts"])
def test_a_short_file_is_never_complete_wherever_it_is_cut(tmp_path, suffix):
    path = draw_clip(tmp_path / f"clip.{suffix}", seconds=0.6, size=(96, 64))
    data = path.read_bytes()
    for size in range(len(data) // 2, len(data) - 200, len(data) // 23):
        path.write_bytes(data[: size | 1])
        with contextlib.suppress(VideoError):
            assert not read(path).complete, size


def test_reading_goes_on_past_damage(tmp_path):
    path = draw_clip(tmp_path / "clip.mp4", [Text(OTHER, 3, 4)], seconds=4, options={"g": "25"})
    with av.open(str(path)) as container:
        key = [packet for packet in container.demux() if packet.is_keyframe][1]
    data = bytearray(path.read_bytes())
    data[key.pos + 40 : key.pos + key.size] = np.random.default_rng(1).bytes(key.size - 40)
    path.write_bytes(data)
    reading = read(path)
    assert [caption.text for caption in reading.captions] == [OTHER]
    assert "damaged" in reading.reason


def test_a_stream_that_begins_midway_is_not_passed_over_in_silence(tmp_path):
    first = draw_clip(tmp_path / "first.ts", seconds=12, size=(96, 64))
    with av.open(str(tmp_path / "second.ts"), "w", options={"mpegts_start_pid": "700"}) as container:
        encode(container, add_stream(container, SIZE), draw_frames([LINE], TIMES), [12 + time for time in TIMES])
    around = first.read_bytes() * (2**19 // first.stat().st_size + 1)  # Opening looks at both ends.
    (tmp_path / "both.ts").write_bytes(around + (tmp_path / "second.ts").read_bytes() + around)
    assert "begins midway" in survey(tmp_path / "both.ts").damage


def test_a_wrong_declared_duration_changes_nothing(tmp_path):
    path = write(tmp_path / "clip.mp4")
    data = bytearray(path.read_bytes())
    for atom in (b"mvhd", b"mdhd"):
        place = data.index(atom) + 20
        data[place : place + 4] = (2**30).to_bytes(4)
    path.write_bytes(data)
    assert_read_as_drawn(path)
    assert read(path).duration == pytest.approx(2)


@pytest.mark.parametrize(
    "script",
    ["ffconcat version 1.0\nfile trap.ts\n", "#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\ntrap.ts\n#EXT-X-ENDLIST\n"],
    ids=["concat", "playlist"],
)
def test_a_script_named_mp4_is_refused_and_opens_no_other_file(tmp_path, monkeypatch, script):
    monkeypatch.chdir(tmp_path)
    draw_clip(tmp_path / "trap.ts", [LINE], seconds=1)
    os.utime("trap.ts", (0, 0))
    (tmp_path / "clip.mp4").write_text(script)
    with pytest.raises(VideoError, match="not a video"):
        read("clip.mp4")
    assert (tmp_path / "trap.ts").stat().st_atime == 0


def test_what_is_no_video_is_refused_with_the_cause(tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.mp4").write_text("Nothing to watch here.\n" * 200)
    with av.open(str(tmp_path / "sound.m4a"), "w") as container:
        stream = container.add_stream("aac", 8000)
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        frame.sample_rate = 8000
        container.mux(stream.encode(frame) + stream.encode())
    causes = {
        "empty.mp4": "empty",
        "notes.mp4": "not a video",
        "sound.m4a": "no picture",
        "gone.mp4": "No such file",
        "": "directory",
    }
    for name, cause in causes.items():
        with pytest.raises(VideoError, match=cause):
            probe(tmp_path / name)


@pytest.mark.parametrize("suffix", ["mp4", "ts", "avi", "webm"])
def test_seeking_gives_the_frame_that_decoding_in_order_gives(tmp_path, suffix):
    path = draw_clip(tmp_path / f"clip.{suffix}", seconds=4, size=(160, 120), options={"g": "30"})
    every = list(frames(path))
    for time, pixels in (every[0], every[31], every[77], every[-1]):
        assert np.array_equal(frame_at(path, time), pixels)
    assert np.array_equal(frame_at(path, 99), every[-1][1])


def test_frames_are_skipped_but_none_that_is_a_whole_gap_after_the_last_such(tmp_path):
    options = {"x264-params": "bframes=3:b-adapt=0"}
    with open_stream(draw_clip(tmp_path / "clip.mp4", seconds=2, size=(96, 64), rate=30, options=options)) as decoder:
        numbers = {round(picture.time * 30) for picture in decoder.pictures(0.2)}
    assert set(range(0, 60, 6)) < numbers < set(range(60))
