import random

import numpy as np
import pytest
import zxingcpp
from PIL import Image

from captions import Box, Caption, Character, Unread, read
from captions.cli.subtitles import render
from captions.detection import codes
from captions.video.decoding import open_stream
from captions.video.seeking import frame_at
from tests.helpers.clips import Text, draw_clip, flat
from tests.helpers.codes import Code, with_codes

LINK = "https://example.test/join?c=77"


def clip(folder, shown, seconds=1.6, size=(640, 360), texts=()):
    return draw_clip(folder / "clip.mp4", texts, seconds, size, with_codes(shown, size))


def watched(path):
    """A code reader that has seen the whole file, without the cost of reading text."""
    reader = codes.CodeReader(0.2)
    with open_stream(path) as decoder:
        for _ in reader.watch(decoder.pictures(0.2)):
            pass
    return reader


def still(folder, shown, size=(640, 360)):
    Image.fromarray(with_codes(shown, size, flat(size, 200))(0)).save(folder / "still.png")
    return folder / "still.png"


def test_a_code_is_one_caption_beside_the_text_and_is_no_subtitle(tmp_path):
    reading = read(clip(tmp_path, [Code(LINK, 0.48, 1.28)], texts=[Text("Scan to join")]))
    line, code = reading.captions
    assert (reading.complete, reading.unread, line.text, line.code) == (True, [], "Scan to join", False)
    assert (code.text, code.code) == (LINK, True)
    assert (code.start, code.end) == pytest.approx((0.48, 1.28), abs=0.05)
    assert "example" not in render(reading.captions, "srt")


@pytest.mark.parametrize(
    "style",
    [
        {"module": 2},
        {"module": 9, "at": (100, 5)},
        {"levels": (255, 0)},
        {"levels": (80, 170)},
        {"mirrored": True},
        {"angle": 30},
        {"velocity": (400, 150)},
    ],
    ids=["small", "large", "inverted", "faint", "mirrored", "turned", "fast"],
)
def test_a_code_shown_for_a_fifth_of_a_second_is_read_and_located(tmp_path, style):
    path = clip(tmp_path, [Code(LINK, 0.52, 0.72, **style)], seconds=1)
    [caption] = watched(path).captions(0)
    seen = caption.locate(8, 20)
    shown = frame_at(path, seen.time)[seen.box.grown(12, 12).slices]
    assert caption.text == zxingcpp.read_barcode(shown).text == LINK


def test_a_code_that_fills_a_large_frame_is_read(tmp_path):
    path = clip(tmp_path, [Code("hello", 0.2, 0.4, (5, 5), module=24)], 0.6, (720, 720))
    assert [caption.text for caption in watched(path).captions(0)] == ["hello"]


def test_a_code_that_fades_in_and_out_is_read(tmp_path):
    steps = [Code(LINK, n / 5, (n + 1) / 5, levels=(128 - d, 128 + d)) for n, d in enumerate([0, 20, 40, 60, 80, 40])]
    path = draw_clip(tmp_path / "clip.mp4", seconds=1.4, background=with_codes(steps, background=flat((640, 360), 128)))
    assert [caption.text for caption in watched(path).captions(0)] == [LINK]


def test_a_drifting_code_is_one_caption_with_its_velocity(tmp_path):
    [caption] = watched(clip(tmp_path, [Code(LINK, velocity=(200, 50))])).captions(0)
    assert (caption.start, caption.end) == pytest.approx((0, 1.6))
    assert caption.velocity == pytest.approx((200, 50), abs=3)


def test_each_appearance_of_each_code_is_a_caption(tmp_path):
    shown = [Code(LINK, 0, 0.4), Code(LINK, 0, 0.4, (400, 60)), Code("next", 0.4, 0.8), Code(LINK, 1.6, 2)]
    found = watched(clip(tmp_path, shown, seconds=2)).captions(0)
    assert sorted((round(c.start, 1), c.box.x > 300, c.text) for c in found) == [
        (0, False, LINK),
        (0, True, LINK),
        (0.4, False, "next"),
        (1.6, False, LINK),
    ]


def test_a_code_that_is_covered_for_a_moment_stays_one_caption(tmp_path):
    [caption] = watched(clip(tmp_path, [Code(LINK, 0, 0.6), Code(LINK, 0.92)])).captions(0)
    assert (caption.start, caption.end) == pytest.approx((0, 1.6))


@pytest.mark.parametrize(
    ("payload", "text"),
    [
        ("加微信 领取资料", "加微信 领取资料"),
        ("加微信领取".encode("gbk"), "加微信领取"),
        ("카지노 가입".encode("euc_kr"), "카지노 가입"),
        ("BEGIN:VCARD\r\nTEL:123\n", "BEGIN:VCARD TEL:123"),
        (b"a\0b\x1b", "a\ufffdb\ufffd"),
        (" ", "\ufffd"),
        ("7" * 5000, "7" * 5000),
    ],
    ids=["UTF-8", "GBK", "EUC-KR", "lines", "control", "blank", "huge"],
)
def test_a_payload_becomes_one_line_of_text(tmp_path, payload, text):
    [caption] = watched(still(tmp_path, [Code(payload, module=3)], (700, 700))).captions(0)
    assert caption.text == "".join(character.text for character in caption.characters) == text


def test_any_bytes_give_text_that_a_database_takes(tmp_path):
    chance = random.Random(1)
    shown = [Code(chance.randbytes(30), at=(x, y), module=3) for x in range(0, 500, 150) for y in (10, 180)]
    found = watched(still(tmp_path, shown)).captions(0)
    assert len(found) == len(shown)
    assert not any(b"\0" in caption.text.encode() for caption in found)


def test_too_many_codes_make_the_reading_incomplete(tmp_path, monkeypatch):
    monkeypatch.setattr(codes, "MAX_CHARACTERS", 10)
    reading = read(clip(tmp_path, [Code(LINK, 0, 0.4), Code("next", 0.4)], seconds=0.8))
    assert [caption.text for caption in reading.captions] == [LINK]
    assert "too much" in reading.reason


def test_the_pattern_is_no_text_but_a_logo_is(tmp_path):
    def line(text, confidence, box):
        return Caption(text, 0, 0.04, box, confidence, (Character(text, box, 0, confidence),))

    reader, inside = watched(still(tmp_path, [Code(LINK)])), Box(130, 90, 60, 20)
    junk = [line("回回", 0.99, inside), line("E7", 0.6, inside), Unread(0, 0.04, 0, Box(105, 55, 145, 90))]
    assert all(map(reader.is_pattern, junk))
    assert not any(map(reader.is_pattern, [line("加微信", 0.98, inside), line("E7", 0.6, inside.moved(300, 0))]))


@pytest.mark.parametrize("size", [(2, 2), (18, 2), (320, 240)])
def test_random_squares_are_no_code(tmp_path, size):
    def squares(time):
        cells = np.random.default_rng(round(time * 25)).integers(0, 2, (60, 80, 1), np.uint8) * 255
        return cells.repeat(4, 0).repeat(4, 1).repeat(3, 2)[: size[1], : size[0]]

    assert watched(draw_clip(tmp_path / "clip.mp4", seconds=1, size=size, background=squares)).captions(0) == []
