"""Each kind of caption is read once, whole and at the right time."""

import json
import random
from itertools import pairwise

import cv2
import numpy as np
import pytest

from captions import read
from captions.recognition.recogniser import recognise
from tests.helpers.clips import Text, draw_clip, draw_frames, flat, footage

SIZE = (640, 360)
CHINESE, ENGLISH, KOREAN = "扫码进群领取现金红包", "Double your money overnight", "지금 가입하면 보너스 지급"


@pytest.fixture
def scan(tmp_path):
    def scan(*texts, thorough=False, **options):
        reading = read(draw_clip(tmp_path / "clip.mp4", texts, **options), thorough=thorough)
        assert reading.complete
        return reading.captions

    return scan


def said(captions):
    return [caption.text for caption in captions]


def test_three_languages_in_one_frame_need_no_setting(scan):
    lines = [Text(text, 0.4, 2.0, at=(320, y)) for text, y in ((CHINESE, 60), (KOREAN, 180), (ENGLISH, 300))]
    captions = sorted(scan(*lines), key=lambda caption: caption.box.y)
    assert said(captions) == [CHINESE, KOREAN, ENGLISH]
    for caption, line in zip(captions, lines, strict=True):
        assert (caption.start, caption.end) == pytest.approx((0.4, 2.0), abs=0.07)
        assert caption.box.y + caption.box.height / 2 == pytest.approx(line.at[1], abs=8)
        assert caption.confidence > 0.9


def test_each_character_has_its_own_place(scan):
    [caption] = scan(Text(CHINESE))
    assert "".join(character.text for character in caption.characters) == CHINESE
    for index, character in enumerate(caption.characters):
        assert character.box.x + character.box.width / 2 == pytest.approx(176 + 32 * index, abs=8)
    assert json.loads(json.dumps(caption.to_json()))["characters"][0]["box"] == list(caption.characters[0].box)


@pytest.mark.parametrize(
    "style",
    [
        {"colour": (10, 10, 10), "outline": None, "background": flat(SIZE, (235, 235, 225))},
        {"colour": (150, 150, 150), "outline": None, "background": flat(SIZE, (128, 128, 128))},
        {"colour": (230, 60, 60), "outline": None, "background": flat(SIZE, (0, 160, 150))},
        {"opacity": 0.35, "outline": None},
        {"opacity": lambda time: min(1, time / 0.8, (3 - time) / 0.8)},
        {"angle": 20, "at": (320, 180)},
        {"angle": -35, "at": (320, 180)},
        {"angle": 90, "at": (60, 180), "size": 22},
        {"angle": -90, "at": (60, 180), "size": 22},
        {"angle": 180},
        {"mirrored": True},
        {"background": footage(SIZE, grain=5, contrast=60, speed=90)},
    ],
    ids=[
        "dark on light",
        "faint",
        "equal brightness",
        "half transparent",
        "fading",
        "slanted up",
        "slanted down",
        "sideways upwards",
        "sideways downwards",
        "upside down",
        "mirrored",
        "busy footage",
    ],
)
@pytest.mark.parametrize("text", [CHINESE, ENGLISH, KOREAN], ids=["zh", "en", "ko"])
def test_a_hard_style_is_read_once(scan, text, style):
    style = dict(style)
    background = style.pop("background", None)
    assert said(scan(Text(text, **style), background=background)) == [text]


@pytest.mark.parametrize("text", [CHINESE, "지금가입보너스", "CASINO"], ids=["zh", "ko", "en"])
def test_a_column_is_read_downwards(scan, text):
    [caption] = scan(Text(text, stacked=True, at=(80, 320)), size=(360, 640), seconds=1)
    assert caption.text == text
    assert all(a.box.y < b.box.y for a, b in pairwise(caption.characters))


@pytest.mark.parametrize("size", [(640, 360), (1280, 720), (1920, 1080)])
@pytest.mark.parametrize("text", ["加入会员天天有红包", ENGLISH], ids=["zh", "en"])
def test_text_ten_pixels_tall_is_read(scan, size, text):
    line = Text(text, size=11, outline=None, family="Noto Sans CJK SC")
    assert said(scan(line, size=size, seconds=0.6)) == [text]


@pytest.mark.parametrize(("text", "size"), [("赌场", 420), ("BET", 480), ("토토", 300)])
def test_huge_text_is_read(scan, text, size):
    assert said(scan(Text(text, size=size, at=(640, 340)), size=(1280, 720), seconds=0.6)) == [text]


def test_lines_of_one_to_three_characters_are_read(scan):
    texts = ["赌", "OK", "돈", "加我吧", "7", "대박"]
    assert said(scan(*(Text(text, i * 0.6, i * 0.6 + 0.6) for i, text in enumerate(texts)), seconds=3.6)) == texts


@pytest.mark.parametrize("rate", [24, 25, 30, 60])
def test_a_flash_of_a_fifth_of_a_second_is_read_wherever_it_falls(scan, rate):
    texts = [f"Bonus code {number}" for number in range(21, 28)]
    flashes = [Text(text, i * 0.44, i * 0.44 + 0.2, at=(320, 40 + 45 * i)) for i, text in enumerate(texts)]
    assert said(scan(*flashes, rate=rate, seconds=3.2, options={"bf": "8", "b_strategy": "0"})) == texts


def test_a_thorough_scan_reads_a_single_frame(scan):
    captions = scan(Text(CHINESE, 0.52, 0.56), Text(ENGLISH, 1.08, 1.12), thorough=True, seconds=1.6)
    assert [(c.text, c.start, c.end) for c in captions] == [(CHINESE, 0.52, 0.56), (ENGLISH, 1.08, 1.12)]


def test_the_first_and_last_frames_are_read(scan):
    assert said(scan(Text(CHINESE, 0, 0.04), Text(ENGLISH, 1.96), seconds=2)) == [CHINESE, ENGLISH]


@pytest.mark.parametrize(
    "texts",
    [
        ("办理银行卡业务请来电", "办理银行卡业余请来电"),
        ("他已经到了", "他自经到了", "他目经到了"),
        ("Call 555 0166 today", "Call 555 0186 today"),
        ("Place your best now", "Place your bets now"),
        ("오늘 도착 합니다", "오늘 도박 합니다"),
    ],
)
def test_captions_that_differ_in_one_character_stay_apart(scan, texts):
    captions = scan(*(Text(text, i, i + 1, at=(120, 300), anchor="left") for i, text in enumerate(texts)))
    assert said(captions) == list(texts)
    assert captions[1].start == pytest.approx(1, abs=0.07)


def test_a_second_line_that_comes_later_is_read_and_the_first_is_not_repeated(scan):
    captions = scan(Text(CHINESE, at=(320, 270)), Text("名额有限先到先得", 1, 2, at=(320, 308)))
    assert said(captions) == [CHINESE, "名额有限先到先得"]
    assert captions[0].end == pytest.approx(3)


@pytest.mark.parametrize("text", [CHINESE, ENGLISH], ids=["zh", "en"])
def test_typed_text_ends_as_one_line(scan, text):
    step = 2 / len(text)
    ends = [*(step * count for count in range(1, len(text))), 3]
    steps = [Text(text[: i + 1], step * i, end, at=(80, 300), anchor="left") for i, end in enumerate(ends)]
    [caption] = scan(*steps)
    assert caption.text == text
    assert caption.start < 0.5


def test_text_coloured_in_letter_by_letter_is_one_line(scan):
    place = {"at": (80, 300), "anchor": "left"}
    sung = [Text(CHINESE[:count], count * 0.25, colour=(255, 40, 160), **place) for count in range(1, 11)]
    assert said(scan(Text(CHINESE, **place), *sung)) == [CHINESE]


@pytest.mark.parametrize(
    "items",
    [
        ["今日多云转晴", "高额回报无风险名额有限先到先得请马上联系在线客服领取新人奖励", "地铁延长运营"],
        [
            "Rain clears by noon",
            "Send one coin and get two back within the hour from our trusted team",
            "Trains on time",
        ],
    ],
    ids=["zh", "en"],
)
def test_a_ticker_gives_each_item_once_and_whole(scan, items):
    ticker = Text((" " * 12).join(items), at=(640, 330), anchor="left", size=24, velocity=(-180, 0))
    captions = scan(ticker, seconds=11)
    assert said(captions) == items
    long = captions[1]
    sighting = long.locate(len(long.text) - 4, len(long.text))
    assert 0 < sighting.box.x < sighting.box.right < 640
    assert long.start < sighting.time < long.end


def test_a_ticker_that_passes_behind_a_logo_is_whole(scan):
    words = "Send one coin and get two back within the hour from our trusted team"
    ticker = Text(words, at=(520, 330), anchor="left", size=24, velocity=(-150, 0))
    covers = [Text("█" * 4, at=(x, 330), size=40, colour=(20, 20, 90), outline=None) for x in (60, 590)]
    assert said(scan(ticker, *covers, seconds=7)) == [words]


def test_an_endless_ticker_is_cut_between_words_and_loses_none(scan, monkeypatch):
    monkeypatch.setattr("captions.tracking.assembly.assembling.MAX_CHARACTERS", 60)
    words = [f"{word}{number}" for number in range(2, 9) for word in ("market", "update", "price")]
    captions = scan(Text(" ".join(words), at=(640, 330), anchor="left", size=24, velocity=(-300, 0)), seconds=9)
    assert len(captions) > 1
    assert " ".join(said(captions)).split() == words


@pytest.mark.parametrize(
    "letters", ["的是在不了有和这中大为个国我以要他时来用们生到作地", "가나다라마바사자차카타파하고노도로모보소"]
)
def test_a_wall_of_text_that_shows_briefly_is_read(scan, letters):
    rng, size = random.Random(1), (960, 540)
    rows = ["".join(rng.choices(letters, k=36)) for _ in range(16)]
    style = {"size": 22, "colour": (0, 0, 0), "outline": None}
    page = [Text(row, 0.6, 1, at=(480, 40 + 28 * index), **style) for index, row in enumerate(rows)]
    captions = scan(*page, size=size, background=flat(size, (240, 240, 240)), seconds=1.4)
    assert len(captions) == len(rows)
    assert all(row[12:18] in caption.text.replace(" ", "") for row, caption in zip(rows, captions, strict=True))


def test_a_new_caption_that_shares_a_character_with_the_last_is_not_taken_for_it_moving(scan):
    assert said(scan(Text("我就告诉你", 0, 1), Text("你想要多少钱", 1, 2), seconds=2)) == ["我就告诉你", "你想要多少钱"]


def test_rare_syllables_and_lone_jamo_are_within_reach(scan):
    assert said(scan(Text("똠얌꿍 쀍 ㅋㅋ 도박", size=40), seconds=0.4)) == ["똠얌꿍 쀍 ㅋㅋ 도박"]


def test_a_blurred_line_keeps_the_right_character_among_its_runners_up():
    sharp = next(draw_frames([Text("请到赌场领取筹码", size=32)], [0]))[284:330, 180:460, ::-1]
    readings = [recognise(cv2.GaussianBlur(sharp, (0, 0), sigma / 10)) for sigma in range(20, 40)]
    pairs = [
        pair for text in readings if len(text.text) == 8 for pair in zip("请到赌场领取筹码", text.symbols, strict=True)
    ]
    assert any(right in symbol.runners_up for right, symbol in pairs if symbol.text != right)
    assert not any(symbol.runners_up for symbol in recognise(np.ascontiguousarray(sharp)).symbols)


def test_rolling_credits_come_out_once_each(scan):
    texts = ["Directed by nobody", "联系客服领取奖金", "상담 문의 환영", "Thanks for watching"]
    lines = [Text(text, at=(320, 380 + 44 * row), size=26, velocity=(0, -110)) for row, text in enumerate(texts)]
    assert said(scan(*lines, seconds=5)) == texts


def test_a_drifting_watermark_comes_out_once(scan):
    [caption] = scan(Text("lucky88.example", at=(140, 60), velocity=(70, 45), opacity=0.6, outline=None), seconds=5)
    assert caption.text == "lucky88.example"
    assert (caption.start, caption.end) == pytest.approx((0, 5), abs=0.1)


def test_latin_words_and_digits_survive_in_a_korean_line(scan):
    assert said(scan(Text("VIP 회원 300명 한정"), seconds=0.6)) == ["VIP 회원 300명 한정"]


@pytest.mark.parametrize("text", ["выиграй большие деньги", "اربح المال الآن بسرعة", "הרוויחו כסף עכשיו", "ສະບາຍດີທຸກຄົນ"])
def test_a_script_that_cannot_be_read_is_reported(tmp_path, text):
    reading = read(draw_clip(tmp_path / "clip.mp4", [Text(text, 0.4, 1.2, family="DejaVu Sans")], seconds=1.6))
    [line] = reading.unread
    assert (line.start, line.end) == pytest.approx((0.4, 1.2), abs=0.07)
    assert line.box.y < 306 < line.box.bottom
    assert not reading.captions


def test_a_small_blurry_sign_is_not_reported_as_unread(tmp_path):
    [sign] = draw_frames([Text("Corner bakery", size=13, outline=None)], [0])
    blurred = cv2.GaussianBlur(sign, (0, 0), 1.8)
    assert not read(draw_clip(tmp_path / "clip.mp4", background=lambda time: blurred, seconds=1)).unread


@pytest.mark.parametrize("grain", [2, 6, 20])
def test_busy_footage_invents_nothing(tmp_path, grain):
    reading = read(draw_clip(tmp_path / "clip.mp4", background=footage(SIZE, grain=grain, contrast=70)))
    assert (reading.complete, reading.captions, reading.unread) == (True, [], [])


def test_noise_is_read_to_its_end(scan):
    noise = np.random.default_rng(1)
    assert not scan(background=lambda time: noise.integers(0, 256, (360, 640, 3), np.uint8), seconds=1)


def test_more_text_than_can_be_read_leaves_the_reading_incomplete(tmp_path, monkeypatch):
    monkeypatch.setattr("captions.tracking.tracker.WORK_AT_ONCE", 40)
    page = [Text(f"{ENGLISH} {row}", at=(320, 20 + 30 * row), size=20) for row in range(11)]
    reading = read(draw_clip(tmp_path / "clip.mp4", page, seconds=0.2))
    assert "too much changing text" in reading.reason
    assert reading.captions


def test_progress_rises_and_may_cancel(tmp_path):
    path, shares = draw_clip(tmp_path / "clip.mp4", [Text(CHINESE)]), []
    read(path, progress=shares.append)
    assert shares == sorted(shares)
    assert 0.8 < shares[-1] <= 1

    def cancel(share):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        read(path, progress=cancel)
