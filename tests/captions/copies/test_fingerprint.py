import random

import pytest

from captions.copies.fingerprint import Shown, copies_among, fingerprint
from tests.helpers.adverts import ADVERT, CHINESE, KOREAN, RECIPE


def printed(lines, fixed=(), middle=0.5, seconds=2):
    duration = max(seconds * len(lines), 4)
    captions = [Shown(text, seconds * n, seconds * (n + 1), 0.8, 0.05, 0.99) for n, text in enumerate(lines)]
    return fingerprint([*captions, *(Shown(text, 0, duration, middle, 0.05, 0.99) for text in fixed)], duration)


def are_copies(one, other):
    assert one.overlap(other).is_copy == other.overlap(one).is_copy
    return one.overlap(other).is_copy and bool(set(one.keys()[:16]) & set(other.keys()))


@pytest.mark.parametrize("lines", [ADVERT, CHINESE, KOREAN])
@pytest.mark.parametrize(
    "alter",
    [
        lambda lines: lines[:2],
        lambda lines: lines[2:],
        lambda lines: [line[1:-1] for line in lines],
        lambda lines: [line.replace("0", "7").replace("1", "9") for line in lines],
        lambda lines: [line.upper().replace(" ", "") for line in reversed(lines)],
        lambda lines: [*lines, "Harbour Street Bakery"],
    ],
    ids=["start", "end", "cropped", "number", "style", "footage"],
)
def test_an_altered_copy_is_a_copy(lines, alter):
    assert are_copies(printed(lines), printed(alter(lines), fixed=["TikTok @someone_else"]))


@pytest.mark.parametrize("lines", [ADVERT, CHINESE, KOREAN])
def test_misread_letters_do_not_hide_a_copy(lines):
    chance = random.Random(1)
    misread = [["".join("口" if chance.random() < 0.03 else c for c in line) for line in lines] for _ in range(100)]
    assert sum(are_copies(printed(lines), printed(copy)) for copy in misread) >= 97


@pytest.mark.parametrize("own_lines", [1, 5])
def test_a_long_fixed_banner_makes_no_copy(own_lines):
    banner = ["The Morning Kitchen with Aunt Rosemary", "Fresh episodes every Tuesday and Friday at seven"]
    assert not are_copies(printed(ADVERT[:own_lines], banner), printed(RECIPE[:own_lines], banner))
    assert not are_copies(printed([], banner), printed(RECIPE[:own_lines], banner))


def test_a_banner_makes_no_copy_of_videos_with_a_few_words_each():
    banner = ["The Morning Kitchen with Aunt Rosemary"]
    assert not are_copies(printed(["Pancakes"], banner), printed(["Omelette"], banner))


@pytest.mark.parametrize(
    ("fixed", "middle"),
    [
        (["抖音", "抖音号: some_long_account_name_here", "来抖音 发现更多有趣创作者"], 0.5),
        (["TikTok", "@a_rather_long_account", "www.some-long-channel-address.com"], 0.5),
        (["The Morning Kitchen with Aunt Rosemary"], 0.06),
    ],
)
def test_watermarks_alone_identify_nothing(fixed, middle):
    assert not printed([], fixed, middle).is_distinctive


@pytest.mark.parametrize(
    "stock",
    [
        ["Hey guys, welcome back to my channel", "Don't forget to like and subscribe", "Thanks for watching!"],
        ["大家好欢迎来到我的频道", "喜欢的话记得点赞关注", "感谢观看我们下期再见"],
        ["안녕하세요 여러분", "구독과 좋아요 알림설정 부탁드립니다", "시청해 주셔서 감사합니다"],
    ],
)
def test_stock_phrases_make_no_copy(stock):
    assert not printed(stock).is_distinctive
    assert not are_copies(printed([*stock, ADVERT[0]]), printed([*stock, RECIPE[0]]))


def test_a_phrase_that_unrelated_videos_share_makes_no_copy():
    jingle = ["Brought to you by Northwind Mutual", "Northwind keeps your family covered", "Ask an agent in your town"]
    ours, other = printed([*jingle, "Rain at noon"]), printed([*jingle, "Cup final lost"])
    unrelated = {n: printed([jingle[0], jingle[1], *lines]) for n, lines in enumerate([ADVERT, RECIPE, KOREAN])}
    assert copies_among(ours, {9: other})
    assert not copies_among(ours, {9: other} | unrelated)


def test_an_advert_that_never_changes_is_told_by_its_fixed_text():
    assert are_copies(printed([], ADVERT[:2]), printed([], ADVERT[:2], middle=0.9))
    picture = fingerprint([Shown(text, 0, 0, 0.5, 0.05, 0.99) for text in ADVERT[:2]], 0)
    assert are_copies(picture, printed([], ADVERT[:2]))


def test_captions_of_one_word_at_a_time_are_compared_in_order():
    advert = "we can pay you cash for any old gold ring or coin that you own so call us now and ask for Tom"
    words = advert.split()
    assert are_copies(printed(words, seconds=0.4), printed(words[3:], seconds=0.4))
    assert not are_copies(printed(words, seconds=0.4), printed(sorted(words), seconds=0.4))


def test_a_long_video_that_quotes_a_line_is_no_copy():
    assert not are_copies(printed(ADVERT[:1]), printed([ADVERT[0], *RECIPE]))
