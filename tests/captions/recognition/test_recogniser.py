import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from captions import models, read
from captions.recognition import recogniser
from captions.recognition.ctc import Symbol
from captions.recognition.recogniser import recognise
from captions.recognition.scripts import CropClass
from tests.helpers.clips import Text, draw_clip, draw_frames, flat, font

GREY = (110, 120, 130)


def cropped(frame, margin=5):
    """The part of an RGB frame that is not GREY, with a margin, in BGR."""
    x, y, width, height = cv2.boundingRect((np.asarray(frame) != GREY).any(2).astype(np.uint8))
    return np.ascontiguousarray(
        np.asarray(frame)[y - margin : y + height + margin, x - margin : x + width + margin, ::-1]
    )


def line(text, **style):
    [frame] = draw_frames([Text(text, at=(640, 100), **style)], [0], (1280, 200), flat((1280, 200), GREY))
    return cropped(frame)


def lettered(text, tracking, space, stroke=0):
    """A line with these many more pixels after each letter, and a space this wide."""
    frame, face, x = Image.new("RGB", (1280, 200), GREY), font("Noto Sans CJK SC:bold", 40), 30
    places = []
    for letter in text:
        places.append(x)
        x += space if letter == " " else face.getlength(letter) + tracking
    for colour, width in (("black", stroke), ("white", 0)):
        for letter, place in zip(text, places, strict=True):
            ImageDraw.Draw(frame).text((place, 60), letter, colour, face, stroke_width=width)
    return cropped(frame)


def faces(count):
    frame = np.full((200, 1280, 3), GREY, np.uint8)
    for x in range(60, 60 + 46 * count, 46):
        cv2.circle(frame, (x, 100), 20, (255, 205, 50), -1, cv2.LINE_AA)
        for side in (-7, 7):
            cv2.ellipse(frame, (x + side, 94), (2, 4), 0, 0, 360, (70, 40, 10), -1, cv2.LINE_AA)
        cv2.ellipse(frame, (x, 104), (11, 9), 0, 0, 180, (110, 50, 20), -1, cv2.LINE_AA)
    return cropped(frame)


@pytest.fixture
def networks(monkeypatch):
    """The networks that have run."""
    used, session = set(), models.session
    monkeypatch.setattr(models, "session", lambda path: used.add(path) or session(path))
    return used


@pytest.mark.parametrize(
    "text", ["Get free bitcoin in a day", "win a car if you join us now", "Send me a code to get it"]
)
def test_tight_outlined_english_keeps_its_spaces(text):
    assert recognise(lettered(text, tracking=0, space=9, stroke=4)).text == text


def test_wide_letter_spacing_is_not_taken_for_spaces():
    assert recognise(lettered("ONLINE CASINO", tracking=12, space=30)).text == "ONLINE CASINO"


@pytest.mark.parametrize("family", ["DejaVu Sans", "Noto Sans CJK SC:bold"])
def test_vietnamese_goes_to_a_person_and_no_word_loses_its_vowels(tmp_path, family):
    text = "Tham gia casino trực tuyến ngay"
    reading = read(draw_clip(tmp_path / "clip.mp4", [Text(text, family=family)], seconds=1.2))
    assert reading.unread
    assert not {"trc", "tuyn"} & {word for caption in reading.captions for word in caption.text.split()}


@pytest.mark.parametrize("text", ["Un café très sucré", "Mañana será el día", "Schöne Grüße für dich"])
def test_accents_that_the_recogniser_knows_are_read(text):
    reading = recognise(line(text, family="DejaVu Sans"))
    assert reading.text == text
    assert reading.unknown_script < 0.5


@pytest.mark.parametrize("count", [1, 3, 7])
def test_a_row_of_emoji_is_neither_text_nor_an_unknown_script(count):
    reading = recognise(faces(count))
    assert not reading.legible
    assert reading.unknown_script < 0.5


@pytest.mark.parametrize("icon", "☎✔✈⚑")
def test_an_icon_before_korean_is_not_read_as_hangul(icon):
    frame = Image.new("RGB", (640, 200), GREY)
    ImageDraw.Draw(frame).text((30, 68), icon, "white", font("DejaVu Sans", 44))
    ImageDraw.Draw(frame).text((84, 60), "상담 신청", "white", font("Noto Sans CJK SC:bold", 40))
    assert "".join(filter(str.isalnum, recognise(cropped(frame)).text)) == "상담신청"


@pytest.mark.parametrize(
    ("read", "confidence", "expected"),
    [("신 상담", 0.2, " 상담"), ("신 상담", 0.5, "신 상담"), ("신상담", 0.2, "신상담")],
)
def test_a_common_syllable_is_an_icon_only_if_it_is_a_guess_that_stands_apart(read, confidence, expected, monkeypatch):
    monkeypatch.setattr(recogniser, "_classify", lambda _: [float(kind == CropClass.NO_TEXT) for kind in CropClass])
    symbols = [Symbol(letter, index / 4, 0.95 if index else confidence) for index, letter in enumerate(read)]
    assert "".join(symbol.text for symbol in recogniser._without_icons(symbols, np.zeros((1, 1, 1, 40)))) == expected


@pytest.mark.parametrize("text", ["칼슘 갈비 세제", "동등 등록 주식 추석", "가입비 2500원 10000명", "비타민 E 없고"])
def test_near_syllables_and_digits_are_told_apart(text):
    assert recognise(line(text, size=24)).text == text


@pytest.mark.parametrize("text", ["캬지노 바캬라", "추식 리딩빵", "토또 사이뜨", "ㅋㅏ지노"])
def test_a_disguised_spelling_that_is_clearly_shown_stays(text):
    assert recognise(line(text)).text == text


@pytest.mark.parametrize("text", ["六合", "日本", "大王", "TOM"])
def test_symmetric_characters_keep_their_order(text):
    assert recognise(line(text, size=60)).text == text


def test_two_lines_in_one_crop_are_not_an_unknown_script():
    reading = recognise(line("오늘만 특별한 가격\n지금 바로 신청하세요"))
    assert reading.unknown_script < 0.5


def test_what_is_blurred_beyond_reading_is_not_worth_a_second_reading():
    sharp = line("Trusty Food Company")
    reading = recognise(cv2.resize(sharp, None, fx=0.1, fy=0.1, interpolation=cv2.INTER_AREA))
    assert reading.hopeless


def test_plain_chinese_does_not_need_the_hangul_head(networks):
    assert recognise(line("加微信领红包")).text == "加微信领红包"
    assert models.HANGUL not in networks


def test_chinese_inside_a_korean_line_is_read():
    assert recognise(line("지금 微信 추가하세요")).text == "지금 微信 추가하세요"
