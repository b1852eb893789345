"""Lines that are not straight rows of close letters are read whole and in order."""

from itertools import cycle

import pytest

from captions import read
from tests.helpers.clips import Text, draw_clip, flat, in_steps, in_zigzag, on_arc

YELLOW, RED = {"colour": (255, 230, 0)}, {"colour": (220, 20, 20), "outline": (255, 255, 255)}
RAINBOW = [(255, 40, 40), (255, 150, 0), (255, 235, 0), (40, 220, 60), (0, 210, 255), (60, 90, 255), (220, 60, 255)]


def said(tmp_path, letters, **options):
    reading = read(draw_clip(tmp_path / "clip.mp4", letters, seconds=0.6, rate=10, **options))
    assert (reading.complete, reading.unread) == (True, [])
    return [caption.text for caption in reading.captions]


@pytest.mark.parametrize(
    ("text", "degrees", "style"),
    [
        ("扫码进群领取现金红包", 90, YELLOW),
        ("扫码进群领取现金红包", 170, {}),
        ("扫码进群领取红包", -130, RED | {"at": (320, 280)}),
        ("지금가입하면보너스", 120, {}),
        ("DOUBLE YOUR MONEY", 140, YELLOW),
    ],
)
def test_a_line_on_an_arc_is_straightened(tmp_path, text, degrees, style):
    captions = said(tmp_path, on_arc(text, degrees, size=44, **style))
    assert text.replace(" ", "") in [caption.replace(" ", "") for caption in captions]


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("WINNER", (100, 0)),
        ("现金红包", (150, 0)),
        ("WINNER", (60, 50)),
        ("보너스", (60, 60)),
        ("现金红包", (80, -45)),
        ("WINNER", (0, 52)),
    ],
    ids=["spaced", "spaced Chinese", "stairs", "Korean stairs", "stairs upwards", "stacked"],
)
def test_letters_that_stand_apart_become_one_caption(tmp_path, text, step):
    assert [caption.replace(" ", "") for caption in said(tmp_path, in_steps(text, step, size=44))] == [text]


def coloured(letters, colours):
    for letter, colour in zip(letters, cycle(colours)):
        letter.colour = colour
    return letters


@pytest.mark.parametrize("colours", [[(255, 255, 255)], RAINBOW], ids=["white", "many colours"])
@pytest.mark.parametrize(("text", "step"), [("免费办理高额贷款", 48), ("지금가입하면보너스", 46), ("JACKPOT", 36)])
def test_letters_that_alternate_between_two_rows_are_read_in_order(tmp_path, text, step, colours):
    letters = coloured(in_zigzag(text, step, 48, size=42), colours)
    assert text in [caption.replace(" ", "") for caption in said(tmp_path, letters)]


def test_a_circle_is_read_from_its_gap(tmp_path):
    text = "专业代开发票请联系"
    assert text in said(tmp_path, on_arc(text, 310, (320, 80), spacing=1.25, size=40))


def test_letters_of_unlike_colours_are_told_from_the_footage(tmp_path):
    text, colours = "免费办理高额贷款", [(255, 255, 255), (20, 20, 20), (255, 40, 40)]
    letters = coloured(on_arc(text, 280, (320, 80), spacing=1.2, size=44, outline=None), colours)
    assert text in said(tmp_path, letters, background=flat((640, 360), (60, 140, 200)))


@pytest.mark.parametrize(("size", "distance"), [(56, 45), (66, 55)])
def test_two_close_rows_in_one_outline_are_both_read(tmp_path, size, distance):
    rows = {"DOUBLE YOUR": 150, "FREE BITCOIN": 150 + distance}
    texts = [Text(text, at=(320, y), size=size, outline=None) for text, y in rows.items()]
    assert set(rows) <= set(said(tmp_path, texts))


def test_a_wider_gap_between_spaced_letters_is_a_space(tmp_path):
    assert "BIG PRIZE" in said(tmp_path, in_steps("BIG PRIZE", (68, 0), size=36))


def test_two_spaced_rows_are_each_gathered(tmp_path):
    rows = in_steps("扫码进群", (120, 0), (320, 120), size=44) + in_steps("现金红包", (120, 0), (320, 230), size=44)
    assert {text for text in said(tmp_path, rows) if len(text) > 2} == {"扫码进群", "现金红包"}


def test_a_gathered_line_has_its_times_and_the_place_of_each_letter(tmp_path):
    letters = in_steps("WINNER", (60, 50), size=44, start=0.4, end=1.2)
    [caption] = read(draw_clip(tmp_path / "clip.mp4", letters, seconds=1.6)).captions
    assert (caption.start, caption.end) == pytest.approx((0.4, 1.2), abs=0.07)
    for letter, (_, box, *_) in zip(letters, caption.characters, strict=True):
        assert (box.x + box.width / 2, box.y + box.height / 2) == pytest.approx(letter.at, abs=16)


def test_a_short_word_is_not_chained_to_the_line_below_it(tmp_path):
    lines = [Text("你好", at=(200, 250)), Text("扫码进群领取现金红包", at=(320, 300))]
    assert said(tmp_path, lines) == ["你好", "扫码进群领取现金红包"]


def test_stickers_between_letters_are_left_out(tmp_path):
    letters = in_steps("WINNER", (56, 0), size=36, family="DejaVu Sans:bold")
    stickers = in_steps("vvvvv", (56, 0), size=36, family="DejaVu Sans:bold", colour=(230, 20, 40))
    assert "WINNER" in [caption.replace(" ", "") for caption in said(tmp_path, letters + stickers)]


def test_a_word_that_repeats_a_letter_keeps_it(tmp_path):
    assert said(tmp_path, [Text("Bananas from Alabama")]) == ["Bananas from Alabama"]


def test_letters_of_many_colours_are_gathered(tmp_path):
    letters = coloured(
        in_steps("WINNER", (60, 50), size=44, outline=None), [(255, 40, 40), (255, 230, 0), (0, 80, 255)]
    )
    assert "WINNER" in said(tmp_path, letters, background=flat((640, 360), (170, 170, 170)))


def test_steep_stairs_that_rise_are_read_in_both_orders(tmp_path):
    assert {"现金红包", "包红金现"} <= set(said(tmp_path, in_steps("现金红包", (-70, 70), size=44)))


def test_an_arc_inside_another_is_read_too(tmp_path):
    outer, inner = "今天晚上八点开始直播抽奖", "扫码进群领取红包啦"
    letters = on_arc(outer, 110, (320, 70), size=40, **YELLOW) + on_arc(inner, 100, (320, 124), size=40, **YELLOW)
    assert {outer, inner} <= set(said(tmp_path, letters))


def test_a_row_of_short_korean_words_keeps_its_spaces(tmp_path):
    assert said(tmp_path, [Text("오늘 밤 무료 영화 추천", size=18)]) == ["오늘 밤 무료 영화 추천"]


def test_a_flat_arc_is_read_to_its_ends(tmp_path):
    text = "今天晚上八点开始直播抽奖欢迎大家"
    assert text in said(tmp_path, on_arc(text, 60, size=24))


def test_many_small_signs_do_not_use_up_the_work_that_an_arc_needs(tmp_path):
    places = [(80 + 220 * column, y) for column in range(6) for y in (450, 670)]
    signs = [Text("出口", at=place, size=20) for place in places]
    arc = on_arc("扫码进群领取现金红包", 150, (640, 100), size=56, start=0.6, **YELLOW)
    reading = read(draw_clip(tmp_path / "clip.mp4", signs + arc, seconds=1.8, size=(1280, 720), rate=5))
    assert "扫码进群领取现金红包" in [caption.text for caption in reading.captions]
